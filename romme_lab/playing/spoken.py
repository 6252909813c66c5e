"""Cards as people say them, with a suit or a rank named once: Pik 3 4 5, Karo B-K, Dame Herz."""

import re
import unicodedata
from itertools import groupby, product

from romme_env import CARD_NAMES, InputError
from romme_env.core.notation import RANK_NAMES, SPOKEN_RANKS, SPOKEN_SUITS, read_words

_TOKEN = re.compile(r"\*\w*|\w+|[^\w\s,;\ufe0f]")
_THROUGH = ("-", "–", "BIS")
_GERMAN_JOKER = re.compile(r"\*([bd])(?!\w)", re.IGNORECASE)  # in a set of B or D


def read_spoken(text: str) -> list[str]:
    """As `read_words`, whose reading comes first."""
    text = _GERMAN_JOKER.sub(lambda found: f"*{SPOKEN_RANKS[found[1].upper()]}", text)
    try:
        return read_words(text)
    except InputError:
        for parts in ([text], re.split("[,;]", text)):
            said = [_cards_in(part) for part in parts]
            if all(said):
                return [card for cards in said for card in cards]
        raise


def names_a_card(word: str) -> bool:
    return _kind(word.upper()) != "other"


def _cards_in(text: str) -> list[str]:
    """Each list of suits belongs to the list of ranks beside it. Empty if any is left over."""
    text = unicodedata.normalize("NFC", text).upper().replace("JOKER", "*")
    tokens = _with_ranges(_TOKEN.findall(text))
    parts = [at for at, token in enumerate(tokens) if _kind(token) != "card"]
    lists = [list(places) for _, places in groupby(parts, lambda at: _kind(tokens[at]))]
    if len(lists) % 2 or any(_kind(token) == "other" for token in tokens):
        return []
    cards = {at: [token] for at, token in enumerate(tokens) if _kind(token) == "card"}
    for pair in zip(lists[::2], lists[1::2], strict=True):
        ranks, suits = sorted(pair, key=lambda places: _kind(tokens[places[0]]))
        for rank, suit in product(ranks, suits):  # at the rank's place, among any jokers
            card = SPOKEN_RANKS[tokens[rank]] + SPOKEN_SUITS[tokens[suit]]
            cards.setdefault(rank, []).append(card)
    return [card for at in sorted(cards) for card in cards[at]]


def _with_ranges(tokens: list[str]) -> list[str]:
    """A dash between two ranks becomes the ranks between them. Any other only parts words."""
    spelt = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token not in _THROUGH:
            spelt.append(token)
        elif _kind(before) == _kind(after) == "rank":
            first, last = (RANK_NAMES.index(SPOKEN_RANKS[end]) for end in (before, after))
            # Downwards, 6-3 means four cards. Only K-2 and the like pass the ace.
            upwards = (last - first) % len(RANK_NAMES)
            if 0 < last < first and upwards > len(RANK_NAMES) // 2:
                spelt += RANK_NAMES[last + 1 : first][::-1]
            else:
                spelt += (RANK_NAMES * 2)[first + 1 : first + upwards]
    return spelt


def _kind(token: str) -> str:
    if token in SPOKEN_RANKS:
        return "rank"
    if token in SPOKEN_SUITS:
        return "suit"
    return "card" if token.removeprefix("*") in ("", *CARD_NAMES) else "other"
