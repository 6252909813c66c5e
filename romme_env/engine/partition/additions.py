"""What a solution's melds can take without being rebuilt, which spares many a search."""

from romme_env.engine.cards import RANKS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.melds import Meld, Table, card_at, is_valid, set_places
from romme_env.engine.options import Options


@compiled
def add_joker(rules: Options, table: Table) -> bool:
    """Lay a joker off on the first meld that has room for it."""
    for index in range(table.size):
        meld = table.melds[index]
        places, wild, free = _room(rules, meld)
        while free:
            place = free & -free
            if _is_meld(rules, meld, places | place, wild | place):
                shift = _turn_back(meld, places | place)
                meld.places, meld.wild = (places | place) >> shift, (wild | place) >> shift
                return True
            free ^= place
    return False


@compiled
def lay_offs(rules: Options, table: Table) -> int:
    """A bit for each natural card that some meld has room for."""
    cards = 0
    for index in range(table.size):
        meld = table.melds[index]
        places, wild, free = _room(rules, meld)
        while free:
            place = free & -free
            if _is_meld(rules, meld, places | place, wild):
                cards |= 1 << card_at(meld, bits.lowest(place))
            free ^= place
    return cards


@compiled
def _room(rules: Options, meld: Meld) -> tuple[int, int, int]:
    """The meld's places, its wild places and the free ones beside them.

    A run is moved up by 13 places, so that there is one below its first card.
    """
    if not meld.is_run:
        return meld.places, meld.wild, set_places(rules) & ~meld.places
    places = meld.places << RANKS
    return places, meld.wild << RANKS, (places << 1 | places >> 1) & ~places


@compiled
def _turn_back(meld: Meld, places: int) -> int:
    return RANKS if meld.is_run and bits.lowest(places) >= RANKS else 0


@compiled
def _is_meld(rules: Options, meld: Meld, places: int, wild: int) -> bool:
    shift = _turn_back(meld, places)
    return is_valid(rules, meld.is_run, places >> shift, wild >> shift)
