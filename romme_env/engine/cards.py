"""Cards as numbers: suit × 13 + rank (ace first), and 52 for a joker."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numba.extending import overload

from romme_env.engine.compiler import bits, vectors
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array

RANKS = 13
SUITS = 4
PACKS = 2
JOKER = RANKS * SUITS
KINDS = vectors.LENGTH
NO_CARD = -1
MAX_JOKERS = 6
MAX_CARDS = PACKS * JOKER + MAX_JOKERS
MAX_SEATS = 6
NOBODY = -1

ACE = 0
ACE_POINTS = 11
QUEEN_OF_SPADES = RANKS + 11
ACES = sum(1 << ace for ace in range(ACE, JOKER, RANKS))
ALL_RANKS = (1 << RANKS) - 1
NATURALS = (1 << JOKER) - 1

# How many copies there are of each kind of card.
Counts: TypeAlias = Annotated[Array, np.int8, KINDS]


@compiled
def rank_points(rank: int) -> int:
    return ACE_POINTS if rank == ACE else min(rank + 1, 10)


# The cards whose points have each binary digit.
_POINT_PLANES = tuple(
    (weight, sum(1 << card for card in range(JOKER) if rank_points(card % RANKS) & weight))
    for weight in (1, 2, 4, 8)
)


@compiled
def card_points(card: int, joker_penalty: int) -> int:
    """With an ace at 11. `penalties` has what a card costs under the rules."""
    return joker_penalty if card == JOKER else rank_points(card % RANKS)


@compiled
def points_of(naturals: int) -> int:
    """The points of one copy of each of these cards."""
    points = 0
    for weight, cards in _POINT_PLANES:
        points += weight * bits.count(naturals & cards)
    return points


@compiled
def hand_points(hand: Array, joker_penalty: int) -> int:
    naturals = points_of(naturals_with(hand, 1)) + points_of(naturals_with(hand, 2))
    return naturals + hand[JOKER] * joker_penalty


def total(counts: Array) -> int:
    return int(counts.sum())


@overload(total, strict=False)
def _native_total(counts: Any) -> Any:
    return lambda counts: vectors.add_up(counts)


@compiled
def naturals_with(counts: Array, copies: int) -> int:
    """A bit for each natural card of which there are at least so many copies."""
    return vectors.at_least(counts, copies) & NATURALS


@compiled
def suit_ranks(cards: int, suit: int) -> int:
    return (cards >> (suit * RANKS)) & ALL_RANKS


@compiled
def rank_suits(cards: int, rank: int) -> int:
    suits = 0
    for suit in range(SUITS):
        suits |= ((cards >> (suit * RANKS + rank)) & 1) << suit
    return suits


@compiled
def copy_counts(source: Array, target: Array) -> None:
    vectors.copy_row(source, target)


@compiled
def clear_counts(counts: Array) -> None:
    for card in range(KINDS):
        counts[card] = 0
