"""Which single cards the table has a place for."""

from romme_env.engine.cards import JOKER, RANKS, SUITS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.melds import Meld, Table, card_at, in_reach, is_valid, jokers_stay, set_places
from romme_env.engine.options import Options, SetJoker, SetSwap


@compiled
def lay_offs_and_swaps(rules: Options, table: Table, seat: int) -> tuple[int, int]:
    """The cards that this seat, once opened, could lay off, and those that would free a joker."""
    lay_offs = swaps = 0
    for index in range(table.size):
        meld = table.melds[index]
        if in_reach(rules, meld, seat):
            lay_offs |= _run_lay_offs(rules, meld) if meld.is_run else _set_lay_offs(rules, meld)
            swaps |= _swaps(rules, meld) if meld.wild and not jokers_stay(rules) else 0
    return lay_offs, swaps


@compiled
def _run_lay_offs(rules: Options, meld: Meld) -> int:
    shift = RANKS if rules.wrap else 0  # makes room below the ace
    places, wild = meld.places << shift, meld.wild << shift
    ends = (places << 1 | places >> 1) & ~places
    cards = 0
    while ends:
        end = ends & -ends
        if is_valid(rules, True, places | end, wild):
            cards |= 1 << card_at(meld, bits.lowest(end))
        if is_valid(rules, True, places | end, wild | end):
            cards |= 1 << JOKER
        ends &= ends - 1
    return cards


@compiled
def _set_lay_offs(rules: Options, meld: Meld) -> int:
    free = set_places(rules) & ~meld.places
    if not free:
        return 0
    cards = _cards_at(meld, free | (meld.wild if rules.set_joker == SetJoker.OPEN else 0))
    place = free & -free
    if is_valid(rules, False, meld.places | place, meld.wild | place):
        cards |= 1 << JOKER
    return cards


@compiled
def _swaps(rules: Options, meld: Meld) -> int:
    if meld.is_run:
        return _cards_at(meld, meld.wild)
    if rules.set_swap == SetSwap.FOUR_CARDS and bits.count(meld.places) < SUITS:
        return 0
    free = set_places(rules) & ~meld.places if rules.set_joker == SetJoker.OPEN else 0
    return _cards_at(meld, meld.wild | free)


@compiled
def _cards_at(meld: Meld, places: int) -> int:
    cards = 0
    while places:
        cards |= 1 << card_at(meld, bits.lowest(places))
        places &= places - 1
    return cards
