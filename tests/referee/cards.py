"""Cards as numbers, and bags of cards as sorted tuples."""

from collections.abc import Iterable
from itertools import combinations

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("C", "S", "H", "D")
NAMES = (*(rank + suit for suit in SUITS for rank in RANKS), "*")
JOKER = NAMES.index("*")
ACE = RANKS.index("A")

Cards = tuple[int, ...]


def natural(rank: int, suit: int) -> int:
    return suit * len(RANKS) + rank


def rank_of(card: int) -> int:
    return card % len(RANKS)


def suit_of(card: int) -> int:
    return card // len(RANKS)


def rank_points(rank: int) -> int:
    return 11 if rank == ACE else min(rank + 1, 10)


def bag(cards: Iterable[int]) -> Cards:
    return tuple(sorted(cards))


def read_cards(text: str) -> list[int]:
    return [NAMES.index(name) for name in text.split()]


def write_cards(cards: Cards) -> str:
    return " ".join(NAMES[card] for card in cards)


def without(items: tuple, removed: Iterable) -> tuple:
    """Remove one copy for each of `removed`, where there is one."""
    rest = list(items)
    for item in removed:
        if item in rest:
            rest.remove(item)
    return tuple(rest)


def holds(cards: Cards, part: Cards) -> bool:
    return all(cards.count(card) >= part.count(card) for card in part)


def subsets(items: tuple) -> set[tuple]:
    return {part for size in range(len(items) + 1) for part in combinations(items, size)}
