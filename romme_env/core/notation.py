"""Cards, melds and actions as text."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from romme_env.core.cards import CARD_NAMES, RANK_NAMES, SUIT_NAMES
from romme_env.core.errors import LONGEST_QUOTE, IllegalAction, InputError, quoted, whole_number
from romme_env.core.language import tr, tr_later
from romme_env.core.rules import Rules, engine_options
from romme_env.core.spelling import not_a_card, read_words
from romme_env.engine import actions
from romme_env.engine.cards import KINDS, NO_CARD, RANKS, SUITS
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

JOKER_LIMITS = {
    "any": tr_later("a meld may hold any number of jokers"),
    "two_naturals": tr_later("a meld needs at least two cards that are no jokers"),
    "half": tr_later("at most half of a meld may be jokers"),
    "minority": tr_later("a meld needs more real cards than jokers"),
    "one": tr_later("a meld may hold only one joker"),
    "two_with_three": tr_later("a meld may hold one joker, or two beside three real cards"),
}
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
    """The name of an `action`, such as "discard 7H". Raises `InputError` outside 0 to 165."""
    return ACTION_NAMES[whole_number("an action", action, 0, actions.END)]


def action_id(name: str) -> int:
    """The number of the action with this `name`, such as "discard 7h".

    Raises `IllegalAction` for an unknown one.
    """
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
        return [_CARD_IDS[word] for word in read_words(text)]
    except KeyError as error:  # a joker that says what it stands for
        raise not_a_card(error.args[0]) from None


def write_cards(cards: Iterable[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)


def cards_of(melds: Iterable[str]) -> list[str]:
    """The cards of written melds as they would lie in a hand, where a joker stands for nothing."""
    return ["*" if word[0] == "*" else word for meld in melds for word in meld.split()]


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
    slots = [_read_slot(word) for word in read_words(text)]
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


def _not_an_action(name: str) -> IllegalAction:
    nearest = difflib.get_close_matches(name[:LONGEST_QUOTE], ACTION_NAMES, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {_ACTION_FORMS}"
    if name in _CARD_VERBS:
        hint = f"name a card, as in '{name} 7H'"
    return IllegalAction(f"unknown action {name!r:.40}; {hint}")


def _no_meld(text: str, flaw: str) -> InputError:
    return InputError(tr("{cards} is no meld: {flaw}", cards=quoted(text), flaw=flaw))


def _read_slot(word: str) -> _Slot:
    is_joker, face = word.startswith("*"), word.removeprefix("*")
    if is_joker and not face:
        return _Slot(True, None, None)
    if is_joker and face in RANK_NAMES:
        return _Slot(True, RANK_NAMES.index(face), None)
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
        return tr(JOKER_LIMITS[rules.joker_limit])
    if not rules.adjacent_jokers and shapes[0].wild & shapes[0].wild >> 1:
        return tr("two jokers may not lie side by side")
    return tr("a run may not go round the ace")
