"""The equations of a partition.

For each kind of card, the copies in melds and the copies left out add up to the supply. So do
all cards together: that adds no information, but gives the search a total to branch on.
The unknowns, or columns, are the copies left out for each equation, then the copies of each meld.
"""

from typing import Annotated, TypeAlias

import numpy as np

from romme_env.engine import bits
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    PACKS,
    RANKS,
    SUITS,
    Counts,
    card_points,
    copy_counts,
    naturals_with,
    rank_suits,
    suit_ranks,
)
from romme_env.engine.jit import compiled
from romme_env.engine.melds import MAX_MELDS
from romme_env.engine.partition.catalogue import MAX_RUN_SHAPES, MAX_SET_SHAPES, Catalogue
from romme_env.engine.record import Array, Int32, Record

TOTAL = KINDS
ROWS = TOTAL + 1
PLACEHOLDER = ROWS  # a column that is always 0
FIRST_MELD = PLACEHOLDER + 1
MAX_COLUMNS = FIRST_MELD + SUITS * MAX_RUN_SHAPES + RANKS * MAX_SET_SHAPES

# More than the points of a whole deck, so that one card outweighs any points.
CARD_COST = 8192
# Melds cost less than one point in all. A price on jokers steers the simplex method to natural
# melds first, and a different trifle for each meld breaks the ties on which it could cycle.
JOKER_COST = 0.1
MAX_TRIFLE = 0.002
_TRIFLES = np.random.default_rng(0).uniform(MAX_TRIFLE / 2, MAX_TRIFLE, 1024)

Reals: TypeAlias = Annotated[Array, np.float64, MAX_COLUMNS]
Integers: TypeAlias = Annotated[Array, np.int16, MAX_COLUMNS]


class Program(Record):
    supply: Counts
    columns: Int32
    # What one unit of a column adds to the equations.
    cards: Annotated[Array, np.int64, MAX_COLUMNS]  # a bit for each natural card
    twins: Annotated[Array, np.int64, MAX_COLUMNS]  # those that it holds twice
    jokers: Reals
    size: Reals
    # The same by natural card: its columns, once for each copy in them.
    users: Annotated[Array, np.uint16, JOKER, MAX_RUN_SHAPES + 2 * MAX_SET_SHAPES]
    user_count: Annotated[Array, np.int32, JOKER]
    cost: Reals
    lower: Integers
    upper: Integers
    # Which meld a column is.
    is_run: Integers
    line: Integers
    shape: Integers


@compiled
def state_program(program: Program, catalogue: Catalogue, supply: Array) -> None:
    """Any cards may be left out, and at no cost."""
    copy_counts(supply, program.supply)
    program.columns = 0
    cards = supply[JOKER]
    for card in range(JOKER):
        program.user_count[card] = 0
        _add_column(program, 1 << card, 0, 0, 0, supply[card])
        cards += supply[card]
    _add_column(program, 0, 0, 1, 0, supply[JOKER])
    _add_column(program, 0, 0, 0, 1, cards)
    _add_column(program, 0, 0, 0, 0, 0)

    once, twice = naturals_with(supply, 1), naturals_with(supply, PACKS)
    for suit in range(SUITS):
        _add_runs(program, catalogue, suit, once, twice)
    for rank in range(RANKS):
        _add_sets(program, catalogue, rank, once, twice)


@compiled
def charge_for_leftovers(program: Program, joker_penalty: int) -> None:
    for card in range(KINDS):
        program.cost[card] = CARD_COST + card_points(card, joker_penalty)


@compiled
def most_meld_cost(program: Program) -> float:
    return JOKER_COST * program.supply[JOKER] + MAX_TRIFLE * MAX_MELDS


@compiled
def _add_runs(program: Program, catalogue: Catalogue, suit: int, once: int, twice: int) -> None:
    missing = ~suit_ranks(once, suit)
    for index in range(catalogue.run_count):
        shape = catalogue.runs[index]
        if shape.jokers > program.supply[JOKER]:
            break
        if shape.naturals & missing == 0:
            cards = np.int64(shape.naturals) << (suit * RANKS)
            column = _add_meld(program, cards, 0, shape.jokers, twice)
            program.is_run[column], program.line[column], program.shape[column] = True, suit, index


@compiled
def _add_sets(program: Program, catalogue: Catalogue, rank: int, once: int, twice: int) -> None:
    missing = ~(rank_suits(once, rank) | rank_suits(twice, rank) << SUITS)
    for index in range(catalogue.set_count):
        shape = catalogue.sets[index]
        if shape.jokers > program.supply[JOKER]:
            break
        if shape.naturals & missing == 0:
            cards, twins = _aces(shape.naturals) << rank, _aces(shape.naturals >> SUITS) << rank
            column = _add_meld(program, cards, twins, shape.jokers, twice)
            program.is_run[column], program.line[column], program.shape[column] = False, rank, index


@compiled
def _aces(suits: int) -> int:
    cards = 0
    for suit in range(SUITS):
        cards |= ((suits >> suit) & 1) << (suit * RANKS)
    return cards


@compiled
def _add_meld(program: Program, cards: int, twins: int, jokers: int, twice: int) -> int:
    column = program.columns
    size = bits.count(cards) + bits.count(twins) + jokers
    fits_twice = cards & ~twice == 0 and twins == 0 and PACKS * jokers <= program.supply[JOKER]
    _add_column(program, cards, twins, np.int64(jokers), size, PACKS if fits_twice else 1)
    program.cost[column] = JOKER_COST * jokers + _TRIFLES[column % len(_TRIFLES)]
    return column


@compiled
def _add_column(
    program: Program, cards: int, twins: int, jokers: int, size: int, upper: int
) -> None:
    column = program.columns
    program.columns += 1
    program.cards[column], program.twins[column] = cards, twins
    program.jokers[column], program.size[column] = jokers, size
    program.lower[column], program.upper[column] = 0, upper
    program.cost[column] = 0
    while cards:
        card = bits.lowest(cards)
        for _ in range(1 + bits.has(twins, card)):
            program.users[card, program.user_count[card]] = column
            program.user_count[card] += 1
        cards &= cards - 1
