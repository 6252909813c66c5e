"""Which piece the search tries next, and when a branch is hopeless.

A card is *hard* if every piece with it needs a joker. Jokers are few, so the piece that covers
the most hard cards per joker bounds what a branch can still gain.
"""

from romme_env.engine.cards import ACE_POINTS, ACES, RANKS, points_of
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.options import FinalDiscard, Options, SwapFrom
from romme_env.engine.penalties import ace_penalty
from romme_env.engine.planner import tally as tallies
from romme_env.engine.planner.plan import CARD_VALUE, NO_VALUE, Fault, Frame, Goal, Plan, Tally

NO_PIECE = -1
# With so many kinds of card, nearly all can be laid, in countless ways. The bound must then allow
# for the discard, and going rank by rank lets the memo catch more repeats.
CROWDED_HAND = 24


@compiled
def choose(plan: Plan, rules: Options, frame: Frame) -> int:
    goal, tally = plan.goal, frame.tally
    if frame.live == 0:
        return NO_PIECE
    in_one = in_two = in_three = easy = frees = 0
    for position in range(frame.live):
        piece = plan.pieces[plan.live[position]].tally
        in_three |= in_two & piece.once
        in_two |= in_one & piece.once
        in_one |= piece.once
        easy |= piece.once if piece.placed == 0 else 0
        frees |= piece.freed

    needed = tallies.unused(goal.need_once, goal.need_twice, tally)
    unplaced = goal.most_jokers - tallies.net_jokers(tally)
    jokers = unplaced + (plan.freeable - tally.freed if frees else 0)
    if needed & ~in_one or jokers < 0:
        return NO_PIECE
    hard, twins = in_one & ~easy, goal.have_twice & ~tally.once

    owes_points = goal.opening and tally.points < rules.opening_points
    if goal.must_end and owes_points and (tally.needs_opening or goal.must_open):
        if not _may_reach_threshold(plan, rules, frame, jokers):
            return NO_PIECE
        if frame.fault == Fault.TOO_MANY_JOKERS or frame.fault == Fault.TOO_FEW_JOKERS:
            return _best_for(plan, frame, bits.wide(0), Fault.OPENING_TOO_LOW.value)

    is_crowded = bits.count(goal.have_once) >= CROWDED_HAND
    if goal.beat > NO_VALUE:
        must_discard = goal.must_end and rules.final_discard == FinalDiscard.REQUIRED
        if is_crowded and must_discard and _all_but_a_discard(goal, rules, tally) <= goal.beat:
            return NO_PIECE
        lacking = goal.beat - tally.value - unplaced * tallies.joker_value(rules)
        lacking -= tallies.value_of(rules, easy) + tallies.value_of(rules, easy & twins)
        hard_value = tallies.value_of(rules, hard) + tallies.value_of(rules, hard & twins)
        if hard_value <= lacking:
            return NO_PIECE
        if hard:
            richest, gain = _richest(plan, rules, frame, hard)
            if jokers * gain <= lacking:
                return NO_PIECE
            if jokers * gain < hard_value and frame.fault != Fault.TOO_MANY_JOKERS and not needed:
                return richest

    # Where a card must be decided, take the one with the fewest ways.
    cards = 0
    if frame.fault == Fault.MARKS_UNPLAYED:
        cards = needed
    elif frame.fault == Fault.NONE or frame.fault == Fault.NO_DISCARD:
        cards = in_one
    if cards and is_crowded:
        cards = (cards & ~in_two) or (cards & hard) or _of_lowest_rank(cards)
    else:
        cards = (cards & ~in_two) or (cards & hard) or (cards & ~in_three) or cards
    return _best_for(plan, frame, cards & -cards, bits.wide(frame.fault))


@compiled
def _all_but_a_discard(goal: Goal, rules: Options, tally: Tally) -> int:
    """The value of the whole hand, less the cheapest card that this branch could still keep."""
    spare = goal.hand_once & ~(tally.once | goal.need_once)
    spare |= goal.hand_twice & ~(tally.twice | goal.need_twice)
    cheapest = tallies.joker_value(rules)
    while spare:
        cheapest = min(cheapest, tallies.value_of(rules, spare & -spare))
        spare &= spare - 1
    naturals = tallies.value_of(rules, goal.hand_once) + tallies.value_of(rules, goal.hand_twice)
    return naturals + goal.own_jokers * tallies.joker_value(rules) - cheapest


@compiled
def _of_lowest_rank(cards: int) -> int:
    ranks = cards | cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS
    return cards & ACES << bits.lowest(ranks)


@compiled
def _best_for(plan: Plan, frame: Frame, card: int, fault: int) -> int:
    """Among the pieces with the card's bit, or if that is 0, those that repair the fault."""
    chosen, priority = NO_PIECE, NO_VALUE
    for position in range(frame.live):
        index = plan.live[position]
        piece = plan.pieces[index]
        helps = piece.tally.once & card != 0 if card else tallies.repairs(piece.tally, fault)
        if helps and piece.priority > priority:
            chosen, priority = bits.wide(index), piece.priority
    return chosen


@compiled
def _richest(plan: Plan, rules: Options, frame: Frame, hard: int) -> tuple[int, int]:
    """The piece with the most value in hard cards per joker, and that value rounded up."""
    richest, value, jokers = NO_PIECE, 0, 1
    dearest = CARD_VALUE + max(ace_penalty(rules), ACE_POINTS)
    for position in range(frame.live):
        piece = plan.pieces[plan.live[position]].tally
        cards = bits.count(piece.once & hard) + bits.count(piece.twice & hard)
        if cards * dearest * jokers <= value * piece.placed:
            continue
        gain = tallies.value_of(rules, piece.once & hard)
        if piece.twice:
            gain += tallies.value_of(rules, piece.twice & hard)
        if gain * jokers > value * piece.placed:
            richest, value, jokers = bits.wide(plan.live[position]), gain, piece.placed
    return richest, (value + jokers - 1) // jokers


@compiled
def _may_reach_threshold(plan: Plan, rules: Options, frame: Frame, jokers: int) -> bool:
    """Counts all cards that can score without a joker, and the most that each joker can add."""
    goal, tally = plan.goal, frame.tally
    swaps_last = rules.swap_from == SwapFrom.AFTER_OPENING
    if swaps_last:
        jokers = goal.own_jokers - tally.early
    easy = 0
    for position in range(frame.live):
        piece = plan.pieces[plan.live[position]].tally
        if piece.points and not (piece.early if swaps_last else piece.placed):
            easy |= piece.once
    twins = goal.have_twice & ~tally.once
    lacking = rules.opening_points - tally.points - points_of(easy) - points_of(easy & twins)
    if lacking <= 0 or jokers == 0:
        return lacking <= 0
    for position in range(frame.live):
        piece = plan.pieces[plan.live[position]].tally
        used = piece.early if swaps_last else piece.placed
        if used and piece.points * jokers >= lacking * used:
            hard = points_of(piece.once & ~easy) + points_of(piece.twice & ~easy)
            if (hard + ACE_POINTS * used) * jokers >= lacking * used:
                return True
    return False
