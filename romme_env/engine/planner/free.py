"""Turns that may rebuild the table, where only the cards on it matter and not its melds.

The finished table is any multiset that splits into melds and lies within bounds. The marks give
the bounds; an opening raises the lower one, and the card kept to discard lowers the upper one.
"""

from typing import Annotated

from romme_env.engine import partition
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    NO_CARD,
    Counts,
    clear_counts,
    total,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int16, Record, assign
from romme_env.engine.melds import Table, count_table, is_same, meld_points
from romme_env.engine.options import FinalDiscard, Options, TableRule
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.planner import goals, search
from romme_env.engine.planner.fixed import write_marks
from romme_env.engine.planner.mover import (
    Choices,
    Mover,
    barred_discards,
    can_end,
    discardable,
)
from romme_env.engine.planner.plan import CARD_VALUE, NO_VALUE, Plan
from romme_env.engine.planner.shapes import gather


class Ending(Record):
    """Cards that stay off the table."""

    discard: Int8
    second: Int8  # for a player who may not go out
    nothing_else: Flag


class Rebuild(Record):
    on_table: Counts
    marked: Counts  # the table with the marks laid
    floor: Counts  # the bounds that the marks give
    ceiling: Counts
    low: Counts  # the bounds for one opening and one ending
    high: Counts
    found: Counts
    opening: Counts
    before: Table
    endings: Annotated[Array, Ending, KINDS * KINDS + 2]
    ending_count: Int16
    solver: partition.Solver


@compiled
def add_choices(
    work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table, choices: Choices
) -> None:
    if not _prepare(work, plan, rules, mover, table):
        return
    up = down = 0
    for card in range(KINDS):
        if work.marked[card] < work.ceiling[card]:
            up |= 1 << card
        if work.marked[card] > work.floor[card]:
            down |= 1 << card
    if not mover.opened or work.ending_count > 1:
        # What fails within the widest bounds need not be tried for every opening and ending.
        up, down = partition.reach(
            work.solver, rules, work.floor, work.ceiling, work.marked, up, down
        )
    while up | down:
        for ending in range(work.ending_count):
            if up | down and _narrow(work, rules, mover, ending):
                play, take = partition.reach(
                    work.solver, rules, work.low, work.high, work.marked, up, down
                )
                choices.play |= play
                choices.take |= take
                up, down = up & ~play, down & ~take
        if not _next_opening(work, plan, rules, mover):
            break
    choices.can_improve = choices.play != 0


@compiled
def improve(
    work: Rebuild,
    plan: Plan,
    rules: Options,
    mover: Mover,
    table: Table,
    beat: int,
    played: Array,
    taken: Array,
) -> int:
    """Writes the marks of the best turn whose value is above `beat`, and gives that value."""
    if not _prepare(work, plan, rules, mover, table):
        return beat
    limit = -NO_VALUE
    if not mover.opened or work.ending_count > 1:
        if not partition.best(work.solver, rules, work.floor, work.ceiling, work.found):
            return beat
        limit = _gain(work, rules, work.found)
    while beat < limit:
        for ending in range(work.ending_count):
            if (
                beat < limit
                and _narrow(work, rules, mover, ending)
                and partition.best(work.solver, rules, work.low, work.high, work.found)
                and _gain(work, rules, work.found) > beat
            ):
                beat = _gain(work, rules, work.found)
                for card in range(KINDS):
                    change = work.found[card] - work.on_table[card]
                    played[card], taken[card] = max(change, 0), max(-change, 0)
        if not _next_opening(work, plan, rules, mover):
            break
    return beat


@compiled
def marks_fit(work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table) -> bool:
    _count(work, mover, table)
    if not mover.opened:
        _begin_openings(work, plan, rules, mover, table, work.marked)
        if not _next_opening(work, plan, rules, mover):
            return False
    return partition.find(work.solver, rules, work.marked, work.marked, work.found)


@compiled
def lay(work: Rebuild, rules: Options, mover: Mover, table: Table) -> None:
    _count(work, mover, table)
    assign(work.before, table)
    partition.arrange(work.solver, rules, work.marked, table)
    for index in range(table.size):
        meld = table.melds[index]
        meld.owner = mover.seat
        for old in range(work.before.size):
            if is_same(work.before.melds[old], meld):
                meld.owner = work.before.melds[old].owner


@compiled
def best_melds(work: Rebuild, rules: Options, hand: Array, melded: Array) -> int:
    """As `turns.best_melds`, by the solver."""
    clear_counts(work.low)
    partition.best(work.solver, rules, work.low, hand, melded)
    table, points = work.solver.search.table, 0
    for index in range(table.size):
        points += meld_points(rules, table.melds[index])
    return points


@compiled
def _count(work: Rebuild, mover: Mover, table: Table) -> None:
    count_table(table, work.on_table)
    for card in range(KINDS):
        work.marked[card] = work.on_table[card] + mover.played[card] - mover.taken[card]


@compiled
def _gain(work: Rebuild, rules: Options, cards: Array) -> int:
    points = hand_penalty(rules, cards) - hand_penalty(rules, work.on_table)
    return (total(cards) - total(work.on_table)) * CARD_VALUE + points


@compiled
def _prepare(work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table) -> bool:
    """Sets the bounds, the endings and the first opening. False if no turn is possible."""
    _count(work, mover, table)
    for card in range(KINDS):
        may_take = rules.table == TableRule.ROB and mover.played[card] == 0
        may_play = mover.taken[card] == 0 and not (card == JOKER and mover.keeps_jokers)
        work.floor[card] = 0 if may_take else work.marked[card]
        work.ceiling[card] = work.marked[card]
        if may_play:
            work.ceiling[card] = work.on_table[card] + mover.hand[card]
        work.opening[card] = 0
    if mover.must_use:
        picked = mover.picked
        work.floor[picked] = max(work.floor[picked], work.on_table[picked] + 1)
        if work.floor[picked] > work.ceiling[picked]:
            return False
    if not mover.opened:
        _begin_openings(work, plan, rules, mover, table, work.ceiling)
        if not _next_opening(work, plan, rules, mover):
            return False
    _list_endings(work, rules, mover)
    return True


@compiled
def _begin_openings(
    work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table, most: Array
) -> None:
    """Openings from the hand whose cards fit on a table that holds at most `most`."""
    for card in range(KINDS):
        room = most[card] - (0 if rules.table == TableRule.ROB else work.on_table[card])
        work.found[card] = min(mover.hand[card], room)
    goals.aim_within(plan.goal, mover, work.found)
    plan.goal.beat = 0  # laying nothing is no opening
    gather(plan, rules, mover, table, True)
    search.begin(plan, rules, mover)


@compiled
def _next_opening(work: Rebuild, plan: Plan, rules: Options, mover: Mover) -> bool:
    if mover.opened or not search.advance(plan, rules, mover):
        return False
    write_marks(search.found(plan), work.opening, work.found)
    search.skip_supersets(plan)
    return True


@compiled
def _list_endings(work: Rebuild, rules: Options, mover: Mover) -> None:
    work.ending_count = 0
    if _any_table_can_end(work, rules, mover):
        _add_ending(work, NO_CARD, NO_CARD, False)
        return
    if can_end(rules, mover, 0, 0):
        _add_ending(work, NO_CARD, NO_CARD, True)
    if can_end(rules, mover, 1 << JOKER, 1):
        _add_ending(work, JOKER, NO_CARD, True)
    spare = 0
    for card in range(KINDS):
        if work.on_table[card] + mover.hand[card] > work.floor[card]:
            spare |= 1 << card
    for discard in range(KINDS):
        if not bits.has(discardable(rules, mover, spare, 2), discard):
            continue
        if mover.may_go_out:
            _add_ending(work, discard, NO_CARD, False)
            continue
        for second in range(KINDS):
            if bits.has(spare, second):
                _add_ending(work, discard, second, False)


@compiled
def _any_table_can_end(work: Rebuild, rules: Options, mover: Mover) -> bool:
    """Whether no table within the bounds leaves the hand without a legal ending."""
    if not mover.may_go_out:
        return False
    barred = barred_discards(rules, mover, False)
    if rules.final_discard == FinalDiscard.NONE:
        return True
    if rules.final_discard == FinalDiscard.OPTIONAL and not barred:
        return True
    for card in range(KINDS):
        everything = work.on_table[card] + mover.hand[card]
        work.low[card] = work.floor[card] if bits.has(barred, card) else everything
        if work.low[card] > work.ceiling[card]:
            return True
    return not partition.find(work.solver, rules, work.low, work.ceiling, work.found)


@compiled
def _add_ending(work: Rebuild, discard: int, second: int, nothing_else: bool) -> None:
    ending = work.endings[work.ending_count]
    ending.discard, ending.second, ending.nothing_else = discard, second, nothing_else
    work.ending_count += 1


@compiled
def _narrow(work: Rebuild, rules: Options, mover: Mover, index: int) -> bool:
    ending = work.endings[index]
    for card in range(KINDS):
        kept = (1 if card == ending.discard else 0) + (1 if card == ending.second else 0)
        most = work.on_table[card] + mover.hand[card] - kept
        opening = work.opening[card] + (0 if rules.table == TableRule.ROB else work.on_table[card])
        work.low[card] = max(work.floor[card], opening, most if ending.nothing_else else 0)
        work.high[card] = min(work.ceiling[card], most)
        if work.low[card] > work.high[card]:
            return False
    return True
