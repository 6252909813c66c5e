"""The numbers and names of cards, and the number of seats."""

from romme_env.engine.cards import JOKER, KINDS, MAX_SEATS, PACKS, RANKS, SUITS
from romme_env.engine.melds import SMALLEST_MELD

__all__ = ["JOKER", "KINDS", "MAX_SEATS", "PACKS", "RANKS", "SMALLEST_MELD", "SUITS"]

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_NAMES, SUIT_SYMBOLS = "CSHD", "♣♠♥♦"
CARD_NAMES = (*(rank + suit for suit in SUIT_NAMES for rank in RANK_NAMES), "*")
