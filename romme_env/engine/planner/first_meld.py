"""The one new meld that a player lays to take the whole pile."""

from romme_env.engine.cards import JOKER, naturals_with, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.melds import Table
from romme_env.engine.options import Options
from romme_env.engine.planner import goals
from romme_env.engine.planner.fixed import value_of_marks, write_marks
from romme_env.engine.planner.mover import Choices, Mover
from romme_env.engine.planner.plan import NO_VALUE, Plan
from romme_env.engine.planner.shapes import gather


@compiled
def add_choices(plan: Plan, rules: Options, mover: Mover, table: Table, choices: Choices) -> None:
    _gather(plan, rules, mover, table)
    once, twice = naturals_with(mover.played, 1), naturals_with(mover.played, 2)
    marked = total(mover.played)
    for index in range(plan.size):
        tally = plan.pieces[index].tally
        choices.play |= (tally.once & ~once) | (tally.twice & ~twice)
        if tally.placed > mover.played[JOKER]:
            choices.play |= 1 << JOKER
        if bits.count(plan.pieces[index].meld.places) == marked:
            choices.complete = True
    choices.can_improve = choices.play != 0


@compiled
def mark_best(plan: Plan, rules: Options, mover: Mover, table: Table) -> bool:
    _gather(plan, rules, mover, table)
    best = NO_VALUE
    for index in range(plan.size):
        tally = plan.pieces[index].tally
        if tally.value > best:
            best = tally.value
            write_marks(tally, mover.played, mover.taken)
    return best > NO_VALUE


@compiled
def lay(plan: Plan, rules: Options, mover: Mover, table: Table) -> None:
    _gather(plan, rules, mover, table)
    for index in range(plan.size):
        if plan.pieces[index].tally.value == value_of_marks(rules, mover):
            assign(table.melds[table.size], plan.pieces[index].meld)
            table.size += 1
            return


@compiled
def _gather(plan: Plan, rules: Options, mover: Mover, table: Table) -> None:
    """Keeps the melds that hold the top card and the marks, and leave a card to discard."""
    goal = plan.goal
    goals.aim_beyond_marks(goal, mover)
    goals.waive_opening(goal)
    gather(plan, rules, mover, table, False)
    largest = total(mover.hand) + mover.cards_to_come - 1
    must_be_clean_run = rules.opening_clean_run and not mover.opened
    kept = 0
    for index in range(plan.size):
        piece = plan.pieces[index]
        tally = piece.tally
        lacking = (goal.need_once & ~tally.once) | (goal.need_twice & ~tally.twice)
        fits = tally.placed >= goal.least_jokers and bits.count(piece.meld.places) <= largest
        is_clean_run = piece.meld.is_run and piece.meld.wild == 0
        if fits and not lacking and (is_clean_run or not must_be_clean_run):
            assign(plan.pieces[kept], piece)
            kept += 1
    plan.size = kept
