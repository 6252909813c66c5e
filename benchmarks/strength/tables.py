"""Other tables that the cards of a turn could have made."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, product

from romme_env import CARD_NAMES, InputError, Rules
from romme_env.core.cards import JOKER, RANKS, SMALLEST_MELD, SUITS
from romme_env.core.notation import meld_cards, read_meld, write_meld

Melds = tuple[str, ...]


def regroupings(rules: Rules, old: list[str], new: list[str]) -> set[Melds]:
    """All that regroup a meld which the turn made or changed, with at most one other meld.

    Each of their melds is valid. Whether the turn may make them is for `play_turn` to say.
    """
    changed = [index for index, meld in enumerate(new) if meld not in old[index : index + 1]]
    groups = {frozenset(pair) for pair in product(changed, range(len(new)))}
    found = set()
    for group in groups:
        cards = [card for index in group for card in meld_cards(read_meld(new[index], rules))]
        others = [meld for index, meld in enumerate(new) if index not in group]
        for melds in _partitions(rules, tuple(sorted(cards))):
            found.add(tuple(sorted([*others, *melds])))
    return found - {tuple(sorted(new))}


@lru_cache(maxsize=100_000)
def _partitions(rules: Rules, cards: tuple[int, ...]) -> list[Melds]:
    if not cards or cards[0] == JOKER:
        return [] if cards else [()]
    found = []
    for meld, used in _melds_with_first(rules, cards).items():
        rest = tuple(sorted((Counter(cards) - Counter(used)).elements()))
        found += [(meld, *others) for others in _partitions(rules, rest)]
    return found


def _melds_with_first(rules: Rules, cards: tuple[int, ...]) -> dict[str, list[int]]:
    melds, first, jokers = {}, cards[0], cards.count(JOKER)
    for shape in _shapes(rules, first):
        missing = [card for card in shape if card not in cards]
        spare = [card for card in shape if card in cards and card != first]
        for count in range(jokers - len(missing) + 1):
            for replaced in combinations(spare, count):
                wild = (*missing, *replaced)
                text = " ".join(("*" if card in wild else "") + CARD_NAMES[card] for card in shape)
                with suppress(InputError):
                    meld = read_meld(text, rules)
                    melds[write_meld(meld, rules)] = meld_cards(meld)
    return melds


def _shapes(rules: Rules, card: int) -> Iterator[list[int]]:
    """The runs and sets around a card. Sets with twins are left out."""
    suit, rank = divmod(card, RANKS)
    for size in range(SMALLEST_MELD, SUITS + 1):
        for suits in combinations(range(SUITS), size):
            if suit in suits:
                yield [one * RANKS + rank for one in suits]
    for size in range(SMALLEST_MELD, RANKS + 1):
        for start in range(rank - size + 1, rank + 1):
            if rules.wrap or start % RANKS + size <= RANKS + 1:
                yield [suit * RANKS + (start + step) % RANKS for step in range(size)]
