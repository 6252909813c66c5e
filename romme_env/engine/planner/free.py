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
    copy_counts,
    total,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int16, Int64, Record, assign
from romme_env.engine.melds import Table, count_table, is_same, meld_points
from romme_env.engine.options import FinalDiscard, Options, TableRule
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.planner import goals, search
from romme_env.engine.planner.fixed import write_marks
from romme_env.engine.planner.mover import (
    Choices,
    Mover,
    Restraint,
    barred_discards,
    can_end,
    discardable,
    is_restrained,
    most_jokers,
)
from romme_env.engine.planner.plan import CARD_VALUE, NO_VALUE, Plan
from romme_env.engine.planner.shapes import gather


class Ending(Record):
    """Cards that stay off the table."""

    discard: Int8
    second: Int8  # for a player who may not go out
    nothing_else: Flag
    # What it allows if no opening is owed, or more.
    play: Int64
    take: Int64
    gain: Int64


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
    played: Counts  # the best marks so far
    taken: Counts
    best_gain: Int64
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
    up, down = _add_for_opening(work, rules, mover, choices, up, down)
    if up | down and not mover.opened:
        up, down = _reach_of_endings(work, rules, mover, up, down)
        while up | down and _next_opening(work, plan, rules, mover):
            up, down = _add_for_opening(work, rules, mover, choices, up, down)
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
    limit, work.best_gain = -NO_VALUE, beat
    if not mover.opened or work.ending_count > 1:
        if not partition.best(work.solver, rules, work.floor, work.ceiling, work.found):
            return beat
        limit = _gain(work, rules, work.found)
    _improve_for_opening(work, rules, mover, limit)
    if work.best_gain < limit and not mover.opened:
        _improve_for_other_openings(work, plan, rules, mover, table)
    if work.best_gain > beat:
        copy_counts(work.played, played)
        copy_counts(work.taken, taken)
    return work.best_gain


@compiled
def marks_fit(work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table) -> bool:
    _count(work, mover, table)
    if not (mover.opened or _first_opening(work, plan, rules, mover, table, work.marked)):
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
def _add_for_opening(
    work: Rebuild, rules: Options, mover: Mover, choices: Choices, up: int, down: int
) -> tuple[int, int]:
    """Gives the cards that are still in doubt."""
    for index in range(work.ending_count):
        play, take = up & work.endings[index].play, down & work.endings[index].take
        if play | take and _narrow(work, rules, mover, index):
            play, take = partition.reach(
                work.solver, rules, work.low, work.high, work.marked, play, take
            )
            choices.play |= play
            choices.take |= take
            up, down = up & ~play, down & ~take
    return up, down


@compiled
def _reach_of_endings(
    work: Rebuild, rules: Options, mover: Mover, up: int, down: int
) -> tuple[int, int]:
    """Openings can be countless, so first strike off what fails even without one."""
    clear_counts(work.opening)
    all_play = all_take = 0
    for index in range(work.ending_count):
        ending = work.endings[index]
        ending.play = ending.take = 0
        if _narrow(work, rules, mover, index):
            ending.play, ending.take = partition.reach(
                work.solver, rules, work.low, work.high, work.marked, up, down
            )
        all_play, all_take = all_play | ending.play, all_take | ending.take
    return all_play, all_take


@compiled
def _improve_for_opening(work: Rebuild, rules: Options, mover: Mover, limit: int) -> None:
    for index in range(work.ending_count):
        can_gain = work.best_gain < min(limit, work.endings[index].gain)
        if can_gain and _best_gain(work, rules, mover, index) > work.best_gain:
            _keep_marks(work, rules, work.found)


@compiled
def _improve_for_other_openings(
    work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table
) -> None:
    """No opening adds to what an ending gains without one, which cuts the openings short.

    Where openings abound, the best table of an ending is likely to hold one.
    """
    limit = NO_VALUE
    for index in range(work.ending_count):
        clear_counts(work.opening)
        gain = work.endings[index].gain = _best_gain(work, rules, mover, index)
        limit = max(limit, gain)
        if gain > work.best_gain:
            copy_counts(work.found, work.high)
            if _first_opening(work, plan, rules, mover, table, work.high):
                _keep_marks(work, rules, work.high)
    if work.best_gain < limit:
        _first_opening(work, plan, rules, mover, table, work.ceiling)
    while work.best_gain < limit and _next_opening(work, plan, rules, mover):
        _improve_for_opening(work, rules, mover, limit)


@compiled
def _best_gain(work: Rebuild, rules: Options, mover: Mover, ending: int) -> int:
    """With the present opening. `work.found` is then the table."""
    fits = _narrow(work, rules, mover, ending)
    if fits and partition.best(work.solver, rules, work.low, work.high, work.found):
        return _gain(work, rules, work.found)
    return NO_VALUE


@compiled
def _keep_marks(work: Rebuild, rules: Options, cards: Array) -> None:
    work.best_gain = _gain(work, rules, cards)
    for card in range(KINDS):
        change = cards[card] - work.on_table[card]
        work.played[card], work.taken[card] = max(change, 0), max(-change, 0)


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
        work.floor[card] = 0 if may_take else work.marked[card]
        work.ceiling[card] = work.marked[card]
        if mover.taken[card] == 0:
            work.ceiling[card] = work.on_table[card] + mover.hand[card]
        work.opening[card] = 0
    work.ceiling[JOKER] = work.on_table[JOKER] + most_jokers(mover)
    if is_restrained(mover, Restraint.NO_SWAPS):
        work.floor[JOKER] = work.marked[JOKER]
    if mover.must_use:
        picked = mover.picked
        work.floor[picked] = max(work.floor[picked], work.on_table[picked] + 1)
        if work.floor[picked] > work.ceiling[picked]:
            return False
    if not (mover.opened or _first_opening(work, plan, rules, mover, table, work.ceiling)):
        return False
    _list_endings(work, rules, mover)
    return True


@compiled
def _first_opening(
    work: Rebuild, plan: Plan, rules: Options, mover: Mover, table: Table, most: Array
) -> bool:
    """Begins on the openings from the hand whose cards fit on a table that holds at most `most`."""
    for card in range(KINDS):
        room = most[card] - (0 if rules.table == TableRule.ROB else work.on_table[card])
        work.found[card] = min(mover.hand[card], room)
    goals.aim_within(plan.goal, mover, work.found)
    plan.goal.beat = 0  # laying nothing is no opening
    gather(plan, rules, mover, table, True)
    search.begin(plan, rules, mover)
    return _next_opening(work, plan, rules, mover)


@compiled
def _next_opening(work: Rebuild, plan: Plan, rules: Options, mover: Mover) -> bool:
    if not search.advance(plan, rules, mover):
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
    ending.play, ending.take, ending.gain = -1, -1, -NO_VALUE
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
