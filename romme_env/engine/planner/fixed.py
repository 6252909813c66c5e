"""Turns in which old melds only grow or give up jokers."""

from romme_env.engine.cards import (
    ACE,
    ACE_POINTS,
    JOKER,
    NO_CARD,
    RANKS,
    hand_points,
    naturals_with,
    total,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.melds import Table
from romme_env.engine.options import OpeningJokers, OpeningMelds, Options, TableRule
from romme_env.engine.planner import answers, goals, search
from romme_env.engine.planner.mover import Choices, Mover, goes_out
from romme_env.engine.planner.plan import NO_SLOT, NO_VALUE, Fault, Plan, Tally
from romme_env.engine.planner.shapes import gather
from romme_env.engine.planner.tally import add, joker_value, judge, net_jokers, value_of


@compiled
def add_choices(plan: Plan, rules: Options, mover: Mover, choices: Choices) -> None:
    """Adds the marks of every turn that meets the goal, among the gathered pieces."""
    goal = plan.goal
    is_doubtful = goal.beat > NO_VALUE or (goal.opening and goal.must_open)
    if is_doubtful and not _witness(plan, rules, mover, choices):
        return
    playable = 0
    for index in range(plan.size):
        playable |= plan.pieces[index].tally.once
    need_once, need_twice = goal.need_once, goal.need_twice
    marked_once, marked_twice = _marked(mover)
    candidates = playable & ((goal.have_once & ~marked_once) | (goal.have_twice & ~marked_twice))
    while candidates & ~choices.play:
        card = 1 << bits.lowest(candidates & ~choices.play)
        candidates &= ~card
        goal.need_once, goal.need_twice = need_once | card, need_twice | (marked_once & card)
        if not _witness(plan, rules, mover, choices):
            # No turn plays another copy, which spares the later searches all pieces with it.
            goal.have_twice &= ~card
            goal.have_once &= ~card | marked_once
    goal.need_once, goal.need_twice = need_once, need_twice

    least, most = goal.least_jokers, goal.most_jokers
    marked = mover.played[JOKER] - mover.taken[JOKER]
    if 0 <= marked < most and not bits.has(choices.play, JOKER):
        goal.least_jokers = max(least, marked + 1)
        _witness(plan, rules, mover, choices)
        goal.least_jokers = least
    if max(least, -plan.freeable) < marked <= 0 and not choices.take:
        goal.most_jokers = min(most, marked - 1)
        _witness(plan, rules, mover, choices)
        goal.most_jokers = most

    if choices.play and not choices.can_improve:
        goal.beat = max(goal.beat, value_of_marks(rules, mover))
        _witness(plan, rules, mover, choices)


@compiled
def improve(plan: Plan, rules: Options, mover: Mover, played: Array, taken: Array) -> bool:
    """Writes the marks of the best turn that meets the goal, and raises the goal to its value."""
    improved = answers.find_best(plan, rules, mover)
    if improved:
        write_marks(plan.best.tally, played, taken)
    return improved


@compiled
def write_marks(tally: Tally, played: Array, taken: Array) -> None:
    for card in range(JOKER):
        played[card] = ((tally.once >> card) & 1) + ((tally.twice >> card) & 1)
        taken[card] = 0
    played[JOKER], taken[JOKER] = max(net_jokers(tally), 0), max(-net_jokers(tally), 0)


@compiled
def value_of_marks(rules: Options, mover: Mover) -> int:
    once, twice = _marked(mover)
    jokers = mover.played[JOKER] - mover.taken[JOKER]
    return value_of(rules, once) + value_of(rules, twice) + jokers * joker_value(rules)


@compiled
def may_be_waived(rules: Options, mover: Mover) -> bool:
    return rules.hand_romme_waives_opening and not mover.opened and total(mover.taken) == 0


@compiled
def needs_waiver(rules: Options, mover: Mover) -> bool:
    """False also where any pure Hand-Rommé would be an opening, which saves a search."""
    if not may_be_waived(rules, mover):
        return False
    if (
        rules.opening_clean_run
        or rules.opening_melds == OpeningMelds.SINGLE
        or rules.opening_jokers == OpeningJokers.FORBIDDEN
    ):
        return True
    points = hand_points(mover.hand, 0) - ACE_POINTS  # the discard
    for ace in range(ACE, JOKER, RANKS):
        points -= mover.hand[ace] * (ACE_POINTS - rules.low_ace_points)
    if mover.picked != NO_CARD and not rules.opening_pickup_counts:
        points -= ACE_POINTS
    return points < rules.opening_points


@compiled
def lay(plan: Plan, rules: Options, mover: Mover, table: Table, pure: bool) -> bool:
    """Lays the marks, if they are a turn.

    Whether they are can hang on an unmarked joker or twin. The search assumes as few of those
    as it can, so that the table betrays no more of the hand than the marks do.
    """
    goal = plan.goal
    # On a free table, whatever made the opening may have been rebuilt since.
    is_rebuilt = rules.table != TableRule.FIXED and mover.may_lay_off
    is_waived = pure and (is_rebuilt or may_be_waived(rules, mover)) and goes_out(rules, mover)
    twin = 0
    if mover.picked != NO_CARD and mover.picked != JOKER and mover.played[mover.picked] == 1:
        twin = mover.hand[mover.picked] - 1
    for assumed_twin in range(twin + 1):
        for jokers in range(mover.played[JOKER], mover.hand[JOKER] + 1):
            goals.aim_at_marks(goal, mover)
            goal.pure, goal.own_jokers = pure, jokers
            if mover.picked == JOKER:
                goal.countable_picked = max(jokers - 1, 0)
            elif twin:
                goal.countable_picked = assumed_twin
            if is_waived:
                goals.waive_opening(goal)
            gather(plan, rules, mover, table, False)
            if answers.find_any(plan, rules, mover):
                put_down(plan, table)
                return True
    return False


@compiled
def put_down(plan: Plan, table: Table) -> None:
    for depth in range(plan.depth):
        piece = plan.pieces[plan.frames[depth].piece]
        assign(table.melds[table.size if piece.slot == NO_SLOT else piece.slot], piece.meld)
        if piece.slot == NO_SLOT:
            table.size += 1


@compiled
def _marked(mover: Mover) -> tuple[int, int]:
    return naturals_with(mover.played, 1), naturals_with(mover.played, 2)


@compiled
def _witness(plan: Plan, rules: Options, mover: Mover, choices: Choices) -> bool:
    """Searches for one turn, which then answers for all of its cards."""
    if not answers.find_any(plan, rules, mover):
        return False
    _note(rules, mover, search.found(plan), choices)
    # One piece more is usually legal too, and is cheaper to judge than to search for.
    frame, longer = plan.frames[plan.depth], plan.frames[plan.depth + 1].tally
    for position in range(frame.live):
        piece = plan.pieces[plan.live[position]].tally
        if piece.once & ~choices.play:
            add(rules, frame.tally, piece, longer)
            if (
                longer.value > plan.goal.beat
                and judge(rules, mover, plan.goal, longer) == Fault.NONE
            ):
                _note(rules, mover, longer, choices)
    return True


@compiled
def _note(rules: Options, mover: Mover, turn: Tally, choices: Choices) -> None:
    once, twice = _marked(mover)
    choices.play |= (turn.once & ~once) | (turn.twice & ~twice)
    if net_jokers(turn) > mover.played[JOKER]:
        choices.play |= 1 << JOKER
    if -net_jokers(turn) > mover.taken[JOKER]:
        choices.take = 1 << JOKER
    choices.can_improve = choices.can_improve or turn.value > value_of_marks(rules, mover)
