"""Cards, melds and actions as text."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from romme_env.core.errors import LONGEST_QUOTE, IllegalAction, InputError, quoted, whole_number
from romme_env.core.language import tr
from romme_env.core.rules import Rules, engine_options
from romme_env.engine import actions
from romme_env.engine.cards import JOKER, KINDS, NO_CARD, RANKS, SUITS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import (
    MAX_MELDS,
    SMALLEST_MELD,
    card_at,
    card_in,
    is_valid,
    within_joker_limit,
)

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_NAMES, SUIT_SYMBOLS = "CSHD", "♣♠♥♦"
LONGEST_TEXT = 10_000
CARD_NAMES = (*(rank + suit for suit in SUIT_NAMES for rank in RANK_NAMES), "*")
ACTION_NAMES = (
    *("draw", "pickup", "knock", "pass", "super-romme"),
    *(f"{verb} {card}" for verb in ("play", "take") for card in CARD_NAMES),
    "play-best",
    *(f"discard {card}" for card in CARD_NAMES),
    "end",
)

_CARD_VERBS = ("play", "take", "discard")
_ACTION_FORMS = (
    "draw, pickup, knock, pass, super-romme, play CARD, take CARD, play-best, discard CARD, end"
)

_GERMAN_SUITS = {"KREUZ": "C", "PIK": "S", "HERZ": "H", "KARO": "D"}
_GERMAN_RANKS = {
    **{"ASS": "A", "AS": "A", "BUBE": "J", "B": "J", "DAME": "Q", "D": "Q"},
    **{"KÖNIG": "K", "KOENIG": "K", "ZWEI": "2", "DREI": "3", "VIER": "4", "FÜNF": "5"},
    **{"FUENF": "5", "SECHS": "6", "SIEBEN": "7", "ACHT": "8", "NEUN": "9", "ZEHN": "10"},
}
_ENGLISH_SUITS = {"CLUBS": "C", "SPADES": "S", "HEARTS": "H", "DIAMONDS": "D"}
_ENGLISH_RANKS = {
    **{"ACE": "A", "JACK": "J", "QUEEN": "Q", "KING": "K", "TWO": "2", "THREE": "3", "FOUR": "4"},
    **{"FIVE": "5", "SIX": "6", "SEVEN": "7", "EIGHT": "8", "NINE": "9", "TEN": "10"},
}
_SYMBOLS = f"{SUIT_SYMBOLS}♧♤♡♢"
SPOKEN_SUITS = _GERMAN_SUITS | _ENGLISH_SUITS | dict(zip(_SYMBOLS, SUIT_NAMES * 2, strict=True))
SPOKEN_RANKS = _GERMAN_RANKS | _ENGLISH_RANKS | {rank: rank for rank in RANK_NAMES}
_SUIT, _RANK = "|".join(SPOKEN_SUITS), "|".join(SPOKEN_RANKS)
_SUIT_AFTER = f"[{_SYMBOLS}]|(?<= )(?:{'|'.join(_ENGLISH_SUITS)})"
# A suit comes before or after its rank. Reading from the left tells 7♥ 8♠ from ♥7 ♠8.
_SPELT_CARD = re.compile(
    rf"(?<!\w)(?:({_SUIT})[ -]*({_RANK})(?!\w)|({_RANK})(?: OF )?({_SUIT_AFTER}))"
)
# Two cards of one suit, and no more, around a hyphen.
_SEEMING_RANGE = re.compile(
    r"(?<![\w*-])(?<!- )(10|[2-9AJQK])([CSHD]) ?- ?(10|[2-9AJQK])\2(?!\w| ?-)"
)
# Phones add U+FE0F to a suit symbol, to show it as an emoji.
_PLAIN = str.maketrans(",;🃏", "  *", "\ufe0f\ufeff\u200b")
_CARD_IDS = {name: card for card, name in enumerate(CARD_NAMES)}
_ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}


class Meld(NamedTuple):
    """The fields of `romme_env.engine.melds.Meld`, in its order."""

    places: int
    wild: int
    is_run: bool
    line: int
    owner: int = 0


class _Slot(NamedTuple):
    is_joker: bool
    rank: int | None
    suit: int | None


def action_name(action: int) -> str:
    """The name of an action's number, such as "discard 7H"."""
    return ACTION_NAMES[whole_number("an action", action, 0, actions.END)]


def action_id(name: str) -> int:
    """The number of an action's name. Cards may be written in any way that people write them."""
    if not isinstance(name, str):
        raise IllegalAction(f"an action's name must be text, not {quoted(name)}")
    if name not in _ACTION_IDS:
        verb, _, card = " ".join(name.lower().split()).partition(" ")
        if verb in _CARD_VERBS and card and card != "best":
            name = f"{verb} {CARD_NAMES[read_card(card)]}"
        else:
            name = "-".join(name.lower().replace("é", "e").replace("_", " ").split())
    if name not in _ACTION_IDS:
        raise _not_an_action(name)
    return _ACTION_IDS[name]


def read_card(text: str) -> int:
    cards = read_cards(text)
    if len(cards) != 1:
        raise InputError(f"{quoted(text)} is not one card")
    return cards[0]


def read_discard(text: str | None) -> int:
    """None or an empty text stands for no discard."""
    return NO_CARD if text is None or (isinstance(text, str) and not text) else read_card(text)


def read_cards(text: str) -> list[int]:
    try:
        return [_CARD_IDS[word] for word in words_of(text)]
    except KeyError as error:
        raise _not_a_card(error.args[0]) from None


def read_words(text: str) -> list[str]:
    """Cards by their plain names. A joker may say what it stands for, as on the table."""
    words = words_of(text)
    for word in words:
        _read_slot(word)
    return words


def write_cards(cards: Iterable[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)


def cards_in(counts: Array) -> list[int]:
    return np.repeat(np.arange(KINDS), counts).tolist()


def counts_of(cards: Iterable[int]) -> Array:
    return np.bincount(np.fromiter(cards, np.int64), minlength=KINDS)


def meld_cards(meld: Any) -> list[int]:
    return [card_in(meld, place) for place in _places(meld.places)]


def write_meld(meld: Any, rules: Rules) -> str:
    """A run from first card to last; a set by suit, then its jokers."""
    words = []
    for place in _places(meld.places):
        name = CARD_NAMES[card_at(meld, place)]
        if bits.has(meld.wild, place):
            name = "*" + (name if meld.is_run or rules.set_joker == "declared" else name[:-1])
        words.append(name)
    if not meld.is_run:
        words.sort(key=lambda word: (word[0] == "*", SUIT_NAMES.find(word[-1])))
    return " ".join(words)


def read_table(table: Any, rules: Rules) -> list[Meld]:
    if isinstance(table, str) or not isinstance(table, Sequence) or len(table) > MAX_MELDS:
        raise InputError('the table is a list of all its melds, such as ["7H 8H 9H", "KC KS *K"]')
    texts = [meld.get("cards") if isinstance(meld, Mapping) else meld for meld in table]
    return [read_meld(text, rules) for text in texts]  # type: ignore[arg-type]


def read_meld(text: str, rules: Rules) -> Meld:
    """A bare joker is accepted where it can stand for one thing only."""
    slots = [_read_slot(word) for word in words_of(text)]
    if len(slots) > RANKS:
        raise _no_meld(text, tr("a meld has at most {count} cards", count=RANKS))
    shapes = [*_runs(slots), *_sets(slots, rules)] if any(not s.is_joker for s in slots) else []
    options = _plain_options(rules)
    valid = [meld for meld in shapes if is_valid(options, meld.is_run, meld.places, meld.wild)]
    readings = {write_meld(meld, rules): meld for meld in reversed(valid)}
    if len(readings) > 1:
        examples = tr(" or ").join(map(repr, sorted(readings)[:2]))
        raise InputError(
            tr(
                "{cards} can be read in several ways; write {examples}",
                cards=quoted(text),
                examples=examples,
            )
        )
    if not readings:
        raise _no_meld(text, _flaw(slots, shapes, rules))
    return valid[0]


@lru_cache(maxsize=256)
def _plain_options(rules: Rules) -> Any:
    options = engine_options(rules)
    return SimpleNamespace(**dict(zip(options.dtype.names or (), options.item(), strict=True)))


def _places(places: int) -> list[int]:
    return [place for place in range(places.bit_length()) if bits.has(places, place)]


def words_of(text: str) -> list[str]:
    """In upper case, with each card by its plain name."""
    if not isinstance(text, str):
        raise InputError(f'cards are written as text, such as "7H 10S *", not as {quoted(text)}')
    if len(text) > LONGEST_TEXT:
        raise InputError(f"{quoted(text)} is longer than the limit of {LONGEST_TEXT:,} characters")
    text = unicodedata.normalize("NFC", text).upper().replace("JOKER", "*").translate(_PLAIN)
    text = _SPELT_CARD.sub(_plain_card, " ".join(text.split()))
    for first, suit, last in _SEEMING_RANGE.findall(text) if "-" in text else ():
        _warn_of_range(first, suit, last)
    return text.replace("-", " ").split()


def _warn_of_range(first: str, suit: str, last: str) -> None:
    """A hyphen has always only parted cards, and stored files rely on that."""
    low, high = RANK_NAMES.index(first), RANK_NAMES.index(last) or RANKS
    if high - low > 1 and first != last:
        run = " ".join(RANK_NAMES[rank % RANKS] + suit for rank in range(low, high + 1))
        pair = f"{first}{suit}-{last}{suit}"
        warnings.warn(
            tr("{pair} is read as two cards; for a run, write {run}", pair=pair, run=run),
            stacklevel=1,
        )


def _plain_card(spelt: re.Match[str]) -> str:
    suit, rank = spelt[1] or spelt[4], spelt[2] or spelt[3]
    return f"{SPOKEN_RANKS[rank]}{SPOKEN_SUITS[suit]} "


def _not_an_action(name: str) -> IllegalAction:
    nearest = difflib.get_close_matches(name[:LONGEST_QUOTE], ACTION_NAMES, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {_ACTION_FORMS}"
    if name in _CARD_VERBS:
        hint = f"name a card, as in '{name} 7H'"
    return IllegalAction(f"unknown action {name!r:.40}; {hint}")


def _not_a_card(word: str) -> InputError:
    return InputError(
        tr(
            "{word} is not a card; write a rank (A, 2 to 10, J, Q, K) "
            "and a suit (C, S, H, D), or * for a joker",
            word=quoted(word),
        )
    )


def _no_meld(text: str, flaw: str) -> InputError:
    return InputError(tr("{cards} is no meld: {flaw}", cards=quoted(text), flaw=flaw))


def _read_slot(word: str) -> _Slot:
    is_joker, face = word.startswith("*"), word.removeprefix("*")
    if is_joker and not face:
        return _Slot(True, None, None)
    if is_joker and face in RANK_NAMES:
        return _Slot(True, RANK_NAMES.index(face), None)
    if _CARD_IDS.get(face, JOKER) == JOKER:
        raise _not_a_card(word)
    return _Slot(is_joker, _CARD_IDS[face] % RANKS, _CARD_IDS[face] // RANKS)


def _runs(slots: list[_Slot]) -> Iterator[Meld]:
    suits = {slot.suit for slot in slots if slot.suit is not None}
    firsts = {(slot.rank - at) % RANKS for at, slot in enumerate(slots) if slot.rank is not None}
    if len(suits) == len(firsts) == 1:
        first = firsts.pop()
        wild = sum(1 << first + at for at, slot in enumerate(slots) if slot.is_joker)
        yield Meld(bits.span(first, len(slots)), wild, True, suits.pop())


def _sets(slots: list[_Slot], rules: Rules) -> Iterator[Meld]:
    ranks = {slot.rank for slot in slots if slot.rank is not None}
    if len(ranks) != 1:
        return
    free = list(range(2 * SUITS if rules.set_twins else SUITS))
    places = wild = 0
    named = sorted((slot for slot in slots if slot.suit is not None), key=lambda s: s.is_joker)
    for slot in named:
        place = next((place for place in free if place % SUITS == slot.suit), None)
        if place is None:
            return
        free.remove(place)
        places |= 1 << place
        wild |= slot.is_joker << place
    for chosen in combinations(free, len(slots) - len(named)):
        bare = sum(1 << place for place in chosen)
        yield Meld(places | bare, wild | bare, False, min(ranks))


def _flaw(slots: list[_Slot], shapes: list[Meld], rules: Rules) -> str:
    jokers = sum(slot.is_joker for slot in slots)
    if len(slots) < SMALLEST_MELD:
        return tr("a meld has at least {count} cards", count=SMALLEST_MELD)
    if jokers == len(slots):
        return tr("a meld holds at least one natural card")
    if not shapes:
        suits = tr("each suit at most twice") if rules.set_twins else tr("each suit once")
        return tr(
            "neither a set (one rank, {suits}) nor a run (one suit, written from low to high)",
            suits=suits,
        )
    if not within_joker_limit(_plain_options(rules), len(slots) - jokers, jokers):
        return tr("too many jokers for joker_limit = {limit}", limit=rules.joker_limit)
    if not rules.adjacent_jokers and shapes[0].wild & shapes[0].wild >> 1:
        return tr("two jokers may not lie side by side (adjacent_jokers = false)")
    return tr("a run may not pass the ace (wrap = false)")
