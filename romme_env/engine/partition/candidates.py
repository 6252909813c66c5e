"""The melds of the catalogue that a supply of cards can form."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import (
    JOKER,
    PACKS,
    RANKS,
    SUITS,
    naturals_with,
    rank_suits,
    suit_ranks,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int32, Int64, Record
from romme_env.engine.partition.catalogue import MAX_RUN_SHAPES, MAX_SET_SHAPES, Catalogue, Shape

MAX_CATALOGUED = SUITS * MAX_RUN_SHAPES + RANKS * MAX_SET_SHAPES
MAX_CANDIDATES = 1 << 18  # for a caller that lists its own
MAX_CONDITIONS = 48


class Candidate(Record):
    cards: Int64  # a bit for each natural card
    twins: Int64  # those that it holds twice
    conditions: Int64  # a bit for each one in which it has a merit
    origin: Int32  # the caller's number for it
    places: Int32
    wild: Int32
    jokers: Int8
    is_run: Flag
    line: Int8
    is_column: Flag  # the program has taken it up


class Candidates(Record):
    size: Int64
    melds: Annotated[Array, Candidate, MAX_CANDIDATES]
    merits: Annotated[Array, np.int8, MAX_CANDIDATES, MAX_CONDITIONS]


@compiled
def list_candidates(candidates: Candidates, catalogue: Catalogue, supply: Array) -> None:
    once, twice = naturals_with(supply, 1), naturals_with(supply, PACKS)
    candidates.size = 0
    for suit in range(SUITS):
        shapes = catalogue.runs[: catalogue.runs_within[supply[JOKER]]]
        _list_line(candidates, shapes, True, suit, suit_ranks(once, suit))
    for rank in range(RANKS):
        shapes = catalogue.sets[: catalogue.sets_within[supply[JOKER]]]
        held = rank_suits(once, rank) | rank_suits(twice, rank) << SUITS
        _list_line(candidates, shapes, False, rank, held)


@compiled
def _list_line(candidates: Candidates, shapes: Array, is_run: bool, line: int, held: int) -> None:
    for index in range(len(shapes)):
        shape: Shape = shapes[index]
        if shape.naturals & ~held:
            continue
        meld = candidates.melds[candidates.size]
        candidates.size += 1
        naturals = bits.wide(shape.naturals)
        if is_run:
            meld.cards, meld.twins = naturals << (line * RANKS), 0
        else:
            meld.cards, meld.twins = _aces(naturals) << line, _aces(naturals >> SUITS) << line
        meld.places, meld.wild, meld.jokers = shape.places, shape.wild, shape.jokers
        meld.is_run, meld.line, meld.is_column, meld.conditions = is_run, line, False, 0


@compiled
def _aces(suits: int) -> int:
    cards = 0
    for suit in range(SUITS):
        cards |= ((suits >> suit) & 1) << (suit * RANKS)
    return cards
