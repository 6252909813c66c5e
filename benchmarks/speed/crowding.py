"""Random positions with a crowded table."""

import random
from collections import Counter
from typing import Any

from romme_env import CARD_NAMES, Rules
from romme_env.core.cards import JOKER, PACKS, RANKS, SMALLEST_MELD, SUITS

FEWEST_ON_TABLE, MOST_ON_TABLE = 40, 70
HAND_CARDS = (4, 13)
_TRIES = 2000


def crowded_position(rules: Rules, generator: random.Random, aces: bool = True) -> dict[str, Any]:
    """Two players have opened, and all jokers lie on the table, each in a meld of three."""
    ranks = range(0 if aces else 1, RANKS)
    size = generator.randint(FEWEST_ON_TABLE + SMALLEST_MELD - 1, MOST_ON_TABLE)
    while True:
        left = Counter({card: PACKS for card in range(JOKER) if card % RANKS in ranks})
        melds: list[str] = []
        room = size
        for _ in range(_TRIES):
            has_joker = len(melds) < rules.jokers
            cards = _any_meld(generator, ranks, 3 if has_joker else generator.choice((3, 3, 4, 5)))
            replaced = generator.choice(cards) if has_joker else None
            naturals = [card for card in cards if card != replaced]
            if len(cards) <= room and all(left[card] for card in naturals):
                left.subtract(naturals)
                room -= len(cards)
                melds.append(
                    " ".join(("*" if c == replaced else "") + CARD_NAMES[c] for c in cards)
                )
            if room < SMALLEST_MELD:
                return _position(rules, melds, list(left.elements()), generator)


def _any_meld(generator: random.Random, ranks: range, length: int) -> list[int]:
    if length <= SUITS and generator.random() < 0.5:
        rank = generator.choice(ranks)
        return [suit * RANKS + rank for suit in generator.sample(range(SUITS), length)]
    first = generator.randrange(SUITS) * RANKS + generator.choice(ranks[: 1 - length])
    return list(range(first, first + length))


def _position(
    rules: Rules, melds: list[str], left: list[int], generator: random.Random
) -> dict[str, Any]:
    names = [CARD_NAMES[card] for card in generator.sample(left, len(left))]
    stock, pile, other, *rest = names
    return {
        "rules": rules.preset,
        "options": rules.overrides(),
        "hands": [" ".join(rest[: generator.randint(*HAND_CARDS)]), other],
        "table": [{"owner": index % 2, "cards": cards} for index, cards in enumerate(melds)],
        "pile": "" if rules.pickup == "none" else pile,
        "stock": stock,
        "turn": 20,
    }
