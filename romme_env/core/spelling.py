"""The one reader of cards: from any way that people write them to their plain names."""

import re
import unicodedata
import warnings
from itertools import groupby, product

from romme_env.core.cards import CARD_NAMES, RANK_NAMES, RANKS, SUIT_NAMES, SUIT_SYMBOLS
from romme_env.core.errors import InputError, quoted
from romme_env.core.language import tr

LONGEST_TEXT = 10_000

_GERMAN_SUITS = {"KREUZ": "C", "PIK": "S", "HERZ": "H", "KARO": "D"}
_GERMAN_RANKS = {
    **{"ASS": "A", "AS": "A", "BUBE": "J", "B": "J", "DAME": "Q", "D": "Q"},
    **{"KÖNIG": "K", "KOENIG": "K", "ZWEI": "2", "DREI": "3", "VIER": "4", "FÜNF": "5"},
    **{"FUENF": "5", "SECHS": "6", "SIEBEN": "7", "ACHT": "8", "NEUN": "9", "ZEHN": "10"},
}
_ENGLISH_SUITS = {"CLUBS": "C", "SPADES": "S", "HEARTS": "H", "DIAMONDS": "D"}
_ENGLISH_RANKS = {
    **{"ACE": "A", "JACK": "J", "QUEEN": "Q", "KING": "K", "TWO": "2", "THREE": "3", "FOUR": "4"},
    **{"FIVE": "5", "SIX": "6", "SEVEN": "7", "EIGHT": "8", "NINE": "9", "TEN": "10", "T": "10"},
}
_SYMBOLS = f"{SUIT_SYMBOLS}♧♤♡♢"
_SUITS = _GERMAN_SUITS | _ENGLISH_SUITS | dict(zip(_SYMBOLS, SUIT_NAMES * 2, strict=True))
_RANKS = _GERMAN_RANKS | _ENGLISH_RANKS | {rank: rank for rank in RANK_NAMES}
_WORDS = {*CARD_NAMES, *(f"*{face}" for face in (*CARD_NAMES[:-1], *RANK_NAMES))}

# Phones add U+FE0F to a suit symbol, to show it as an emoji.
_PLAIN = str.maketrans("🃏", "*", "\ufe0f\ufeff\u200b")
_SHORT_TEN = re.compile(rf"(?<!\w)T([{SUIT_NAMES}])(?!\w)")
_JOKER_IN_A_SET = re.compile(r"\*([BDT])(?!\w)")
_PAUSE = re.compile(r"[,;&]|\b(?:AND|UND)\b")
_THROUGH = re.compile(r"–|\bBIS\b")
_SUIT_AFTER = f"[{_SYMBOLS}]|(?<= )(?:{'|'.join(_ENGLISH_SUITS)})"
# A suit comes before or after its rank. Reading from the left tells 7♥ 8♠ from ♥7 ♠8.
_SPELT_CARD = re.compile(
    r"(?<!\w)(?:({suit})[ -]*({rank})(?!\w)|({rank})(?: OF )?({after}))".format(
        suit="|".join(_SUITS), rank="|".join(_RANKS), after=_SUIT_AFTER
    )
)
# Two cards of one suit, and no more, around a dash.
_RANGE = re.compile(r"(?<![\w*-])(?<!- )(10|[2-9AJQK])([CSHD]) ?([-–]) ?(10|[2-9AJQK])\2(?!\w| ?-)")
_TOKEN = re.compile(r"\*\w*|\w+|[^\w\s]")


def read_words(text: str, is_typed: bool = False) -> list[str]:
    """Cards by their plain names. A joker may say what it stands for, as on the table.

    In typed text `5H-8H` is a range. Stored files rely on a hyphen that only parts two cards.
    """
    check_length(text)
    if _WORDS.issuperset(words := text.split()):
        return words
    text = unicodedata.normalize("NFC", text).upper().replace("JOKER", "*").translate(_PLAIN)
    text = _SHORT_TEN.sub(r"10\1", _THROUGH.sub("–", " ".join(text.split())))
    text = _JOKER_IN_A_SET.sub(lambda found: f"*{_RANKS[found[1]]}", text)
    words = _card_by_card(_PAUSE.sub(" ", text), is_typed)
    if _WORDS.issuperset(words):
        return words
    for parts in ([_PAUSE.sub(" ", text)], _PAUSE.split(text)):
        said = [_with_shared_suits(part) for part in parts if part.strip()]
        if all(said):
            return [card for cards in said for card in cards]
    raise not_a_card(next(word for word in words if word not in _WORDS))


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f'cards are written as text, such as "7H 10S *", not as {quoted(text)}')
    if len(text) > LONGEST_TEXT:
        raise InputError(f"{quoted(text)} is longer than the limit of {LONGEST_TEXT:,} characters")


def is_about_cards(word: str) -> bool:
    """Whether it names a card, a rank or a suit."""
    return word.upper() == "JOKER" or _kind(_SHORT_TEN.sub(r"10\1", word.upper())) != "other"


def not_a_card(word: str) -> InputError:
    return InputError(
        tr(
            "{word} is not a card; write a rank (A, 2 to 10, J, Q, K) "
            "and a suit (C, S, H, D), or * for a joker",
            word=quoted(word),
        )
    )


def _card_by_card(text: str, is_typed: bool) -> list[str]:
    """Each card has a suit of its own: 7h 8h, Herz 7 Herz 8."""

    def plain(spelt: re.Match[str]) -> str:
        return f"{_RANKS[spelt[2] or spelt[3]]}{_SUITS[spelt[1] or spelt[4]]} "

    def spelt_out(found: re.Match[str]) -> str:
        first, suit, dash, last = found.groups()
        between = _ranks_between(first, last)
        run = " ".join(rank + suit for rank in (first, *between, last))
        if is_typed or dash != "-" or not between:
            return run
        pair = f"{first}{suit}-{last}{suit}"
        message = tr("{pair} is read as two cards; for a run, write {run}", pair=pair, run=run)
        warnings.warn(message, stacklevel=1)
        return pair

    text = " ".join(_SPELT_CARD.sub(plain, " ".join(text.split())).split())
    return _RANGE.sub(spelt_out, text).replace("-", " ").split()


def _with_shared_suits(text: str) -> list[str]:
    """A suit or a rank is named once: Pik 3 4 5, Karo B-K, Dame Herz Pik.

    Each list of suits belongs to the list of ranks beside it. Empty if any is left over.
    """
    tokens = _with_ranges([token for token in _TOKEN.findall(text) if token != "OF"])
    parts = [at for at, token in enumerate(tokens) if _kind(token) != "card"]
    lists = [list(places) for _, places in groupby(parts, lambda at: _kind(tokens[at]))]
    if len(lists) % 2 or any(_kind(token) == "other" for token in tokens):
        return []
    cards = {at: [token] for at, token in enumerate(tokens) if _kind(token) == "card"}
    for pair in zip(lists[::2], lists[1::2], strict=True):
        ranks, suits = sorted(pair, key=lambda places: _kind(tokens[places[0]]))
        for rank, suit in product(ranks, suits):  # at the rank's place, among any jokers
            cards.setdefault(rank, []).append(_RANKS[tokens[rank]] + _SUITS[tokens[suit]])
    return [card for at in sorted(cards) for card in cards[at]]


def _with_ranges(tokens: list[str]) -> list[str]:
    """A dash between two ranks becomes the ranks between them. Any other only parts words."""
    spelt = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token not in ("-", "–"):
            spelt.append(token)
        elif _kind(before) == _kind(after) == "rank":
            spelt += _ranks_between(_RANKS[before], _RANKS[after])
    return spelt


def _ranks_between(first_rank: str, last_rank: str) -> list[str]:
    """Downwards, 6-3 means four cards. Only K-2 and the like pass the ace."""
    first, last = RANK_NAMES.index(first_rank), RANK_NAMES.index(last_rank)
    upwards = (last - first) % RANKS
    if 0 < last < first and upwards > RANKS // 2:
        return list(RANK_NAMES[last + 1 : first][::-1])
    return list((RANK_NAMES * 2)[first + 1 : first + upwards])


def _kind(token: str) -> str:
    if token in _RANKS:
        return "rank"
    if token in _SUITS:
        return "suit"
    return "card" if token in _WORDS else "other"
