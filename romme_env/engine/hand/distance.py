"""How far a hand is from going out, estimated in well under a microsecond.

The natural cards are split into melds of three, cards that extend those or the table, pairs and
single cards. The distance is the number of cards that must still be exchanged, less the jokers.
Joker limits and the opening are left out. Saved agents read these figures, so they must not change.
"""

from typing import Annotated

from romme_env.engine.cards import JOKER, MAX_CARDS, NATURALS, naturals_with, points_of
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int64, Record, assign
from romme_env.engine.hand.patterns import (
    above,
    below,
    completing,
    middles,
    neighbours,
    neighbours_of,
    paired,
    partners,
)
from romme_env.engine.melds import SMALLEST_MELD
from romme_env.engine.options import FinalDiscard, Options

# Only a hand of twenty cards or more has so many, and its estimate may be rough.
MOST_TRIPLES = 48
MOST_SPLITS = 96
ANY_DISTANCE = MAX_CARDS


class Split(Record):
    """Each field but the last two holds a bit for each natural card."""

    once: Int64  # the cards outside melds
    twice: Int64
    tops: Int64  # the cards that would go on top of a run
    bottoms: Int64
    fourths: Int64  # those that would join a set
    next_triple: Int64
    number: Int64  # in the order in which the splits were made


class Triple(Record):
    cards: Int64
    twin: Int64  # a card that it holds twice
    is_run: Flag


class Outlook(Record):
    distance: Int64
    melded: Int64  # natural cards in melds, or that extend one
    once: Int64  # the other, loose ones
    twice: Int64
    outs: Int64  # unseen cards that complete a meld with two loose ones
    ends: Int64  # unseen cards that extend a meld
    near: Int64  # unseen cards that pair with a loose one
    jokers: Int64  # with those that could be swapped for
    split: Int64  # its number


class Appraisal(Record):
    """The caller sets what lies around the hand, and may then appraise several hands."""

    tops: Int64
    bottoms: Int64
    fourths: Int64
    swaps: Int64
    unseen_once: Int64
    unseen_twice: Int64
    outlook: Outlook
    trial: Outlook
    triple_count: Int64
    triples: Annotated[Array, Triple, MOST_TRIPLES]
    splits: Annotated[Array, Split, MOST_SPLITS + 1]


@compiled
def appraise(work: Appraisal, rules: Options, once: int, twice: int, jokers: int) -> Outlook:
    """The split with the least distance, and among those the most outs."""
    return appraise_within(work, rules, once, twice, jokers, bits.wide(ANY_DISTANCE))


@compiled
def appraise_within(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int, furthest: int
) -> Outlook:
    """Of a hand that is further from going out, the outlook tells only that."""
    jokers += bits.count(once & work.swaps)
    once, twice = without(once, twice, work.swaps)
    naturals = bits.count(once) + bits.count(twice)
    _list_triples(work, rules, once, twice)
    root = work.splits[0]
    root.once, root.twice, root.next_triple, root.number = once, twice, 0, 0
    root.tops, root.bottoms, root.fourths = work.tops, work.bottoms, work.fourths
    work.outlook.distance, work.outlook.melded = furthest + 1, MAX_CARDS

    depth = splits = 0
    while depth >= 0:
        split = work.splits[depth]
        if split.next_triple == work.triple_count or splits == MOST_SPLITS:
            # After the splits with more melds, which usually spare it the counting of pairs.
            _judge(work, rules, split, naturals, jokers)
            depth -= 1
            continue
        triple = work.triples[split.next_triple]
        if not (triple.cards & ~split.once or triple.twin & ~split.twice):
            depth, splits = depth + 1, splits + 1
            _lay(rules, split, triple, work.splits[depth])
            work.splits[depth].number = splits
        split.next_triple += 1
    return work.outlook


@compiled
def as_sets(hand: Array) -> tuple[int, int, int]:
    """The natural cards held once and twice, and the number of jokers."""
    return naturals_with(hand, 1), naturals_with(hand, 2), bits.wide(hand[JOKER])


@compiled
def without(once: int, twice: int, cards: int) -> tuple[int, int]:
    """A hand less one copy of each of these cards."""
    return (once & ~cards) | twice, twice & ~cards


@compiled
def including(once: int, twice: int, cards: int) -> tuple[int, int]:
    """A hand with one more copy of each of these cards."""
    return once | cards, twice | (once & cards)


@compiled
def with_card(once: int, twice: int, jokers: int, card: int) -> tuple[int, int, int]:
    once, twice = including(once, twice, 1 << card & NATURALS)
    return once, twice, jokers + (card == JOKER)


@compiled
def live(work: Appraisal, cards: int) -> int:
    """How many copies of these cards may still come."""
    return bits.count(cards & work.unseen_once) + bits.count(cards & work.unseen_twice)


@compiled
def loose_points(outlook: Outlook) -> int:
    return points_of(outlook.once) + points_of(outlook.twice)


@compiled
def _rank(outlook: Outlook) -> tuple[int, int, int, int, int]:
    chances = 3 * outlook.melded + (outlook.outs + outlook.ends) // 4
    return -outlook.distance, chances, outlook.outs + outlook.ends, outlook.near, -outlook.split


@compiled
def _list_triples(work: Appraisal, rules: Options, once: int, twice: int) -> None:
    work.triple_count = 0
    centres = once & above(once) & below(once) & middles(rules)
    while centres:
        centre = centres & -centres
        _add_triple(work, centre | above(centre) | below(centre), bits.wide(0), True)
        centres ^= centre
    rest = once
    while rest:
        first = rest & -rest
        rank = once & (first | partners(first))
        rest &= ~rank
        if bits.count(rank) == SMALLEST_MELD:
            _add_triple(work, rank, bits.wide(0), False)
        others = rank if bits.count(rank) > SMALLEST_MELD else 0
        while others:
            _add_triple(work, rank ^ (others & -others), bits.wide(0), False)
            others &= others - 1
        twins = twice & rank if rules.set_twins else 0
        if twins and bits.count(rank) > 1:
            twin = twins & -twins
            _add_triple(work, twin | bits.lowest_few(rank ^ twin, 1), twin, False)


@compiled
def _add_triple(work: Appraisal, cards: int, twin: int, is_run: bool) -> None:
    if work.triple_count < MOST_TRIPLES:
        triple = work.triples[work.triple_count]
        triple.cards, triple.twin, triple.is_run = cards, twin, is_run
        work.triple_count += 1


@compiled
def _lay(rules: Options, split: Split, triple: Triple, longer: Split) -> None:
    assign(longer, split)
    cards = triple.cards
    once, twice = without(split.once, split.twice, cards)
    longer.once, longer.twice = without(once, twice, triple.twin)
    if triple.is_run:
        longer.tops |= above(cards & middles(rules)) & ~cards
        longer.bottoms |= below(cards & middles(rules)) & ~cards
    else:
        longer.fourths |= partners(cards) | (cards if rules.set_twins else 0)


@compiled
def _judge(work: Appraisal, rules: Options, split: Split, naturals: int, jokers: int) -> None:
    """Keeps the split's outlook if it is the best so far."""
    once, twice, tops, bottoms = split.once, split.twice, split.tops, split.bottoms
    while once & (tops | bottoms):
        upper = once & tops
        lower = once & bottoms & ~upper
        once, twice = without(once, twice, upper | lower)
        tops = (tops & ~upper) | above(upper & middles(rules))
        bottoms = (bottoms & ~lower) | below(lower & middles(rules))
    fourths = split.fourths if rules.set_twins else split.fourths & ~once
    once, twice = without(once, twice, split.fourths)
    if rules.set_twins:
        once &= ~fourths

    loose = bits.count(once) + bits.count(twice)
    slots, outlook = loose + jokers, work.trial
    twins = twice if rules.set_twins else 0
    pairing = once & paired(rules, once) | twins
    most_pairs = (bits.count(pairing) + bits.count(pairing & twice)) // 2
    outlook.distance = _exchanges(rules, slots, most_pairs) - jokers
    if outlook.distance > work.outlook.distance:
        return
    outlook.melded, outlook.split = naturals - loose, split.number
    outlook.once, outlook.twice, outlook.jokers = once, twice, jokers
    outlook.ends = live(work, tops | bottoms | fourths)
    has_room = slots + (rules.final_discard != FinalDiscard.REQUIRED) >= SMALLEST_MELD
    outs = completing(rules, once) | partners(twins)
    outlook.outs = live(work, outs & ~(tops | bottoms | fourths)) if has_room else 0
    outlook.near = live(work, neighbours(rules, once) & ~outs)
    if _rank(outlook) < _rank(work.outlook):
        return
    enough = min(most_pairs, (slots + 1) // SMALLEST_MELD)
    pairs = _count_pairs(work, rules, pairing, twice & pairing, jokers, enough)
    outlook.distance = _exchanges(rules, slots, pairs) - jokers
    if _rank(outlook) > _rank(work.outlook):
        assign(work.outlook, outlook)


@compiled
def _exchanges(rules: Options, slots: int, pairs: int) -> int:
    if rules.final_discard == FinalDiscard.REQUIRED:
        return _gaps(slots, pairs)
    return min(_gaps(slots, pairs), _gaps(slots + 1, pairs))


@compiled
def _gaps(slots: int, pairs: int) -> int:
    """Each new meld keeps a pair or a single card. Slots left over need cards that extend one."""
    melds = slots // SMALLEST_MELD
    return slots - melds - min(pairs, melds)


@compiled
def _count_pairs(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int, enough: int
) -> int:
    """Pairs that can still be completed. Cards with only one partner choose first."""
    pairs = 0
    if rules.set_twins:
        pairs, once, twice = bits.count(twice), once & ~twice, 0
    rest, most_partners = once, 1
    while rest and pairs < enough:
        card, skipped = rest & -rest, 0
        while card and pairs < enough:
            others = neighbours_of(rules, bits.lowest(card)) & once
            if bits.count(others) > most_partners:
                skipped |= card
                others = 0
            while others:
                pair = card | (others & -others)
                if jokers or completing(rules, pair) & work.unseen_once:
                    once, twice = without(once, twice, pair)
                    pairs += 1
                    break
                others &= others - 1
            rest &= once & ~card
            card = rest & -rest
        rest, most_partners = skipped & once, most_partners + 1
    return pairs
