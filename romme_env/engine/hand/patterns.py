"""How natural cards relate to each other, as sets of bits."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from romme_env.engine.cards import ACES, JOKER, RANKS, SUITS, suit_ranks
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.options import Options

KINGS = ACES << RANKS - 1


@compiled
def above(cards: int) -> int:
    """The next higher card of each; the ace follows the king."""
    return (cards & ~KINGS) << 1 | (cards & KINGS) >> RANKS - 1


@compiled
def below(cards: int) -> int:
    return (cards & ~ACES) >> 1 | (cards & ACES) << RANKS - 1


@compiled
def steps_away(rules: Options, cards: int, steps: int) -> int:
    """The cards one or two steps up or down in the same suit."""
    if steps == 1:
        return above(cards) | below(cards)
    inner = middles(rules)
    return above(above(cards) & inner) | below(below(cards) & inner)


@compiled
def partners(cards: int) -> int:
    """The other cards of the same ranks."""
    ranks = 0
    for suit in range(SUITS):
        ranks |= suit_ranks(cards, suit)
    return ranks * ACES & ~cards


@compiled
def neighbours(rules: Options, cards: int) -> int:
    return steps_away(rules, cards, 1) | steps_away(rules, cards, 2) | partners(cards)


@compiled
def neighbours_of(rules: Options, card: int) -> int:
    return _NEIGHBOURS[np.uint8(rules.wrap), np.uint8(card)]


@compiled
def paired(rules: Options, cards: int) -> int:
    """Among others, each of these cards that is the neighbour of another of them."""
    return steps_away(rules, cards, 1) | steps_away(rules, cards, 2) | shared_ranks(cards)[0]


@compiled
def completing_runs(rules: Options, cards: int) -> int:
    """The cards that would form a run with two of these."""
    inner = middles(rules)
    runs = above(above(cards) & cards & inner) | below(below(cards) & cards & inner)
    return runs | (above(cards) & below(cards) & inner)


@compiled
def completing(rules: Options, cards: int) -> int:
    """The cards that would form a meld with two of these."""
    return completing_runs(rules, cards) | (shared_ranks(cards)[0] & ~cards)


@compiled
def shared_ranks(cards: int) -> tuple[int, int]:
    """All cards of the ranks that these hold in two suits or more, and in three or more."""
    once = twice = thrice = 0
    for suit in range(SUITS):
        ranks = suit_ranks(cards, suit)
        once, twice, thrice = once | ranks, twice | (once & ranks), thrice | (twice & ranks)
    return twice * ACES, thrice * ACES


@compiled
def completing_any_pair(rules: Options, cards: int) -> int:
    """As `completing`, but also a card among these whose twin would make a set with two others."""
    return completing(rules, cards) | shared_ranks(cards)[1]


@compiled
def middles(rules: Options) -> int:
    """The cards that may lie inside a run."""
    return -1 if rules.wrap else ~ACES


_BY_WRAP: list[Any] = [SimpleNamespace(wrap=wrap) for wrap in (False, True)]
_NEIGHBOURS = np.array([[neighbours(one, 1 << card) for card in range(JOKER)] for one in _BY_WRAP])
