"""What a meld is, and the table that holds them.

A meld is a row of places. In a run, place p holds rank p % 13 and the first card lies below
place 13, so Q-K-A fills places 11 to 13. In a set, place p holds suit p % 4, and places 4 to 7
are for twins. An open joker in a set lies in any place that no natural card fills.
"""

from typing import Annotated

from romme_env.engine.cards import ACE, JOKER, MAX_CARDS, RANKS, SUITS, clear_counts, rank_points
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int32, Record
from romme_env.engine.options import (
    JokerLimit,
    LayOffOn,
    OpeningJokers,
    Options,
    SwapFrom,
    TableRule,
)

SMALLEST_MELD = 3
MAX_MELDS = MAX_CARDS // SMALLEST_MELD


class Meld(Record):
    places: Int32  # a bit for each filled place
    wild: Int32  # those of them that jokers fill
    is_run: Flag
    line: Int8  # a run's suit, or a set's rank
    owner: Int8


class Table(Record):
    melds: Annotated[Array, Meld, MAX_MELDS]
    size: Int8


@compiled
def within_joker_limit(rules: Options, naturals: int, jokers: int) -> bool:
    limit = rules.joker_limit
    if limit == JokerLimit.TWO_NATURALS:
        return naturals >= 2
    if limit == JokerLimit.HALF:
        return jokers <= naturals
    if limit == JokerLimit.MINORITY:
        return jokers < naturals
    if limit == JokerLimit.ONE:
        return jokers <= 1
    if limit == JokerLimit.TWO_WITH_THREE:
        return jokers <= 1 or (jokers == 2 and naturals >= 3)
    return naturals >= 1


@compiled
def is_valid(rules: Options, is_run: bool, places: int, wild: int) -> bool:
    """Whether cards in these places are a meld. A run's places must have no gap."""
    size, jokers = bits.count(places), bits.count(wild)
    if size < SMALLEST_MELD or not within_joker_limit(rules, size - jokers, jokers):
        return False
    if not is_run:
        return places & ~set_places(rules) == 0
    if not rules.adjacent_jokers and wild & (wild >> 1):
        return False
    return size <= RANKS and (rules.wrap or places >> (RANKS + 1) == 0)


@compiled
def set_places(rules: Options) -> int:
    return bits.span(0, 2 * SUITS if rules.set_twins else SUITS)


@compiled
def card_at(meld: Meld, place: int) -> int:
    """The natural card that belongs in the place."""
    if meld.is_run:
        return meld.line * RANKS + place % RANKS
    return (place % SUITS) * RANKS + meld.line


@compiled
def card_in(meld: Meld, place: int) -> int:
    return JOKER if bits.has(meld.wild, place) else card_at(meld, place)


@compiled
def points_at(rules: Options, meld: Meld, place: int, laid: int) -> int:
    """What the place adds to an opening when the places `laid` lie on the table."""
    if not meld.is_run:
        return rank_points(meld.line)
    if place % RANKS == ACE and place == bits.lowest(laid):
        return rules.low_ace_points
    return rank_points(place % RANKS)


@compiled
def meld_points(rules: Options, meld: Meld) -> int:
    """What the whole meld adds to an opening."""
    if meld.wild and rules.opening_jokers == OpeningJokers.FORBIDDEN:
        return 0
    places = meld.places & ~(meld.wild if rules.opening_jokers == OpeningJokers.ZERO else 0)
    points = 0
    while places:
        points += points_at(rules, meld, bits.lowest(places), meld.places)
        places &= places - 1
    return points


@compiled
def in_reach(rules: Options, meld: Meld, seat: int) -> bool:
    return rules.lay_off_on == LayOffOn.ANY or meld.owner == seat


@compiled
def jokers_stay(rules: Options) -> bool:
    return rules.swap_from == SwapFrom.NEVER and rules.table == TableRule.FIXED


@compiled
def is_same(first: Meld, second: Meld) -> bool:
    same_line = first.is_run == second.is_run and first.line == second.line
    return same_line and first.places == second.places and first.wild == second.wild


@compiled
def keeps_melds(before: Table, after: Table, melds: int) -> bool:
    """Whether the first so many melds are untouched."""
    untouched = after.size >= melds
    for index in range(melds):
        untouched = untouched and is_same(before.melds[index], after.melds[index])
    return untouched


@compiled
def count_table(table: Table, counts: Array) -> None:
    clear_counts(counts)
    for index in range(table.size):
        meld = table.melds[index]
        counts[JOKER] += bits.count(meld.wild)
        naturals = meld.places & ~meld.wild
        while naturals:
            counts[card_at(meld, bits.lowest(naturals))] += 1
            naturals &= naturals - 1
