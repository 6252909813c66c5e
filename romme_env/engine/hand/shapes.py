"""Shapes: natural cards that wild ones would make a meld of. A table lists them by lowest card."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from operator import or_

import numpy as np

from romme_env.engine.cards import JOKER, PACKS, RANKS, SUITS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import SMALLEST_MELD
from romme_env.engine.options import Options

LONGEST = 2 * SMALLEST_MELD - 1  # a longer meld is two
# The columns of the table. Up to `BRIDGED`, each holds a bit for each natural card.
CARDS = 0
TWINS = 1  # those among them that it holds twice
GAPS = 2  # the cards that could stand for a wild one
ENDS = 3  # those that would make it longer
BRIDGED = 4  # those that would with a further wild card
NATURAL_COUNT, WILD_COUNT = 5, 6

Shape = tuple[int, ...]


def _bits(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


def _runs(wrap: bool) -> Iterator[Shape]:
    """The high ace has place 13. Wild cards lie at an end only to make up three."""

    def cards_at(suit: int, places: Iterable[int]) -> int:
        return _bits(suit * RANKS + one % RANKS for one in places if wrap or 0 <= one <= RANKS)

    for suit, first, size in product(range(SUITS), range(RANKS), range(SMALLEST_MELD, LONGEST + 1)):
        places = range(first, first + size)
        for count in range(1, size + 1) if wrap or places[-1] <= RANKS else ():
            for held in combinations(places, count):
                if size == SMALLEST_MELD or (held[0], held[-1]) == (first, places[-1]):
                    gaps, ends, bridged = (
                        cards_at(suit, some)
                        for some in (
                            set(places) - set(held),
                            (first - 1, first + size),
                            (first - 2, first + size + 1),
                        )
                    )
                    yield cards_at(suit, held), 0, gaps, ends, bridged, count, size - count


def _sets(has_twins: bool) -> Iterator[Shape]:
    most = PACKS if has_twins else 1
    for rank, copies in product(range(RANKS), product(range(most + 1), repeat=SUITS)):
        if 0 < (count := sum(copies)) <= LONGEST:
            cards, twins, full = (
                _bits(suit * RANKS + rank for suit in range(SUITS) if copies[suit] >= least)
                for least in (1, 2, most)
            )
            free = _bits(range(rank, JOKER, RANKS)) & ~full
            wild = max(SMALLEST_MELD - count, 0)
            yield cards, twins, free if wild else 0, free, 0, count, wild


def _table() -> tuple[Array, Array]:
    """The shapes, and where those of each `wrap`, `set_twins` and lowest card begin.

    Among those, the ones with fewer wild cards come first.
    """
    merged: dict[tuple[int, ...], Shape] = {}
    runs, sets = ([list(kind(flag)) for flag in (False, True)] for kind in (_runs, _sets))
    for variant, (some_runs, some_sets) in enumerate(product(runs, sets)):
        for shape in some_runs + some_sets:
            group = variant * JOKER + bits.lowest(shape[CARDS])
            key = group, shape[WILD_COUNT], shape[CARDS], shape[TWINS]
            merged[key] = tuple(map(or_, merged[key], shape)) if key in merged else shape
    keys = sorted(merged)
    starts = np.searchsorted([key[0] for key in keys], np.arange(len(runs) * len(sets) * JOKER + 1))
    return np.array([merged[key] for key in keys], np.int64), starts


SHAPES, _STARTS = _table()


@compiled
def rows_of(rules: Options, lowest_card: int) -> tuple[int, int]:
    group = (2 * rules.wrap + rules.set_twins) * JOKER + lowest_card
    return _STARTS[group], _STARTS[group + 1]
