"""Adding pieces up, and judging the sum."""

from romme_env.engine.cards import JOKER
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.options import FreedJoker, Options, SwapFrom
from romme_env.engine.penalties import penalty_of
from romme_env.engine.planner.mover import Mover, can_end
from romme_env.engine.planner.plan import CARD_VALUE, Fault, Goal, Tally


@compiled
def clear(tally: Tally) -> None:
    tally.once = tally.twice = tally.slots = tally.value = tally.points = 0
    tally.placed = tally.freed = tally.replayed = tally.early = 0
    tally.picked_melded = tally.picked_counted = 0
    tally.has_opening_meld = tally.has_clean_run = tally.needs_opening = False


@compiled
def add(rules: Options, first: Tally, second: Tally, both: Tally) -> None:
    both.once = first.once | second.once
    both.twice = first.twice | second.twice | (first.once & second.once)
    both.slots = first.slots | second.slots
    both.value = first.value + second.value
    both.points = min(first.points + second.points, rules.opening_points)
    both.placed = first.placed + second.placed
    both.freed = first.freed + second.freed
    both.replayed = first.replayed + second.replayed
    both.early = first.early + second.early
    both.has_opening_meld = first.has_opening_meld or second.has_opening_meld
    both.has_clean_run = first.has_clean_run or second.has_clean_run
    both.needs_opening = first.needs_opening or second.needs_opening
    both.picked_melded = first.picked_melded + second.picked_melded
    both.picked_counted = first.picked_counted + second.picked_counted


@compiled
def same(first: Tally, second: Tally) -> bool:
    return (
        first.once == second.once
        and first.twice == second.twice
        and first.slots == second.slots
        and first.points == second.points
        and first.placed == second.placed
        and first.freed == second.freed
        and first.replayed == second.replayed
        and first.early == second.early
        and first.has_opening_meld == second.has_opening_meld
        and first.has_clean_run == second.has_clean_run
        and first.needs_opening == second.needs_opening
        and first.picked_melded == second.picked_melded
        and first.picked_counted == second.picked_counted
    )


@compiled
def unused(once: int, twice: int, tally: Tally) -> int:
    """The natural cards of which a copy remains beside the tally."""
    return (once & ~tally.once) | (twice & ~tally.twice)


@compiled
def net_jokers(tally: Tally) -> int:
    return tally.placed - tally.freed


@compiled
def value_of(rules: Options, naturals: int) -> int:
    return bits.count(naturals) * CARD_VALUE + penalty_of(rules, naturals)


@compiled
def joker_value(rules: Options) -> int:
    return CARD_VALUE + rules.joker_penalty


@compiled
def judge(rules: Options, mover: Mover, goal: Goal, tally: Tally) -> int:
    """The first reason why these pieces are not a turn that meets the goal."""
    if net_jokers(tally) > goal.most_jokers:
        return Fault.TOO_MANY_JOKERS.value
    if unused(goal.need_once, goal.need_twice, tally):
        return Fault.MARKS_UNPLAYED.value
    if net_jokers(tally) < goal.least_jokers:
        return Fault.TOO_FEW_JOKERS.value
    if goal.opening and (tally.needs_opening or goal.must_open):
        fault = _judge_opening(rules, mover, goal, tally)
        if fault != Fault.NONE:
            return fault
    if rules.freed_joker != FreedJoker.KEEP and tally.freed > tally.replayed:
        return Fault.FREED_JOKER_KEPT.value
    if goal.must_end and not _leaves_an_ending(rules, mover, goal, tally):
        return Fault.NO_DISCARD.value
    return Fault.NONE.value


@compiled
def repairs(tally: Tally, fault: int) -> bool:
    """Whether a piece with this tally brings a turn with the fault nearer to being legal."""
    if fault == Fault.TOO_MANY_JOKERS:
        return net_jokers(tally) < 0
    if fault == Fault.TOO_FEW_JOKERS:
        return net_jokers(tally) > 0
    if fault == Fault.NO_OPENING:
        return tally.has_opening_meld
    if fault == Fault.NO_CLEAN_RUN:
        return tally.has_clean_run
    if fault == Fault.OPENING_TOO_LOW:
        return tally.points > 0
    if fault == Fault.PICKUP_COUNTED:
        return tally.freed > 0
    if fault == Fault.PICKUP_NOT_MELDED:
        return tally.picked_melded > 0
    if fault == Fault.FREED_JOKER_KEPT:
        return tally.replayed > tally.freed
    return fault != Fault.SWAP_BEFORE_OPENING


@compiled
def _judge_opening(rules: Options, mover: Mover, goal: Goal, tally: Tally) -> int:
    picked_joker = mover.picked == JOKER
    countable = goal.countable_picked
    if picked_joker and rules.swap_from != SwapFrom.AFTER_OPENING:
        countable += tally.freed
    owed = 1
    if picked_joker and rules.freed_joker == FreedJoker.NEW_MELD:
        owed += tally.freed

    if tally.early > goal.own_jokers:
        return Fault.SWAP_BEFORE_OPENING.value
    if tally.picked_counted > countable:
        return Fault.PICKUP_COUNTED.value
    if mover.must_use and tally.picked_melded < owed:
        return Fault.PICKUP_NOT_MELDED.value
    if not tally.has_opening_meld:
        return Fault.NO_OPENING.value
    if rules.opening_clean_run and not tally.has_clean_run:
        return Fault.NO_CLEAN_RUN.value
    if tally.points < rules.opening_points:
        return Fault.OPENING_TOO_LOW.value
    return Fault.NONE.value


@compiled
def _leaves_an_ending(rules: Options, mover: Mover, goal: Goal, tally: Tally) -> bool:
    kinds = unused(goal.hand_once, goal.hand_twice, tally)
    jokers = goal.own_jokers - net_jokers(tally)
    cards = bits.count(kinds) + bits.count(goal.hand_twice & ~tally.once) + jokers
    return can_end(rules, mover, kinds | (1 << JOKER if jokers else 0), cards)
