"""The numbers of cards and seats, for code outside this package."""

from romme_env.engine.cards import JOKER, KINDS, MAX_SEATS, PACKS, RANKS, SUITS
from romme_env.engine.melds import SMALLEST_MELD

__all__ = ["JOKER", "KINDS", "MAX_SEATS", "PACKS", "RANKS", "SMALLEST_MELD", "SUITS"]
