"""From a line that a person types to orders."""

import re
from typing import NamedTuple

from romme_env import CARD_NAMES, InputError
from romme_env.core.errors import unknown
from romme_env.core.notation import read_words, words_of

# Each verb, with its other spellings.
VERBS = {
    "draw": ("take the tax", "ziehen"),
    "pickup": ("pick up", "aufnehmen"),
    "knock": ("knock for", "klopfen"),
    "pass": ("passen",),
    "super-romme": ("super romme", "super-rommé", "super rommé"),
    "meld": ("auslegen",),
    "add": ("lay off", "anlegen"),
    "swap": ("tauschen",),
    "take": ("nehmen",),
    "break up": ("break",),
    "keep": (),
    "discard": ("abwerfen",),
    "end": (),
    "undo": ("zurück",),
    "hint": ("tipp",),
    "sort": (),
    "show": (),
    "score": (),
    "help": ("hilfe",),
    "quit": ("exit",),
}
SHORTCUTS = {"d": "draw", "p": "pickup", "u": "undo", "h": "hint", "q": "quit", "?": "help"}
WITH_CARDS = ("meld", "add", "swap", "take", "keep", "discard")

HELP = {
    "draw, pickup": "take from the stock, or from the pile (d, p)",
    "meld 7h 8h 9h": "lay a new meld; * or joker is a joker, and *10h says what it stands for",
    "add 10h to 2": "lay off on meld 2; where the card fits one meld only, add 10h will do",
    "swap 6h in 2": "give a card for the joker that stands for it",
    "take 7h from 2, break up 2": "where the rules let you rebuild the table",
    "discard qh, Herz Dame": "end the turn with this discard",
    "end": "end the turn without one",
    "knock, pass, super-romme": "where the rules have them",
    "undo": "take back the last step since the draw (u)",
    "hint": "ask what the agent would do (h)",
    "sort, show, score": "sort by rank or by suit, show the table, show the score sheet",
    "quit": "save and stop (q)",
}

_MEANINGS = {spelling: verb for verb, others in VERBS.items() for spelling in (verb, *others)}
_VERB = re.compile(rf"(?<![\w-])({'|'.join(sorted(_MEANINGS, key=len, reverse=True))})(?![\w-])")
_PLACE = re.compile(r"\b(?:to|on|in|from|an|aus)\b(?: meld)?")
_AND = re.compile(r"/|\b(?:and|und|then)\b")


class Order(NamedTuple):
    verb: str
    words: list[str]  # cards
    place: str = ""  # a meld's number, or cards of it


def read_orders(line: str) -> list[Order]:
    """A line may hold several, as in: meld 7h 8h 9h and kc ks kd, discard 2s."""
    words_of(line)  # refuses an overlong line
    line = " ".join(line.lower().split())
    line = _PLACE.sub("@", SHORTCUTS.get(line, line))
    start, *rest = _VERB.split(line)
    orders = [_without_verb(part) for part in _parts(start)]
    for spelling, text in zip(rest[::2], rest[1::2], strict=True):
        verb = _MEANINGS[spelling]
        if verb in WITH_CARDS or verb == "break up":
            orders += [_order(verb, part) for part in _parts(text) or [""]]
        else:  # what follows only repeats what the table shows, as in: pick up 7h
            orders.append(Order(verb, []))
    return orders


def _parts(text: str) -> list[str]:
    return [part for raw in _AND.split(text) if (part := raw.strip(" ,;."))]


def _without_verb(text: str) -> Order:
    """One card is a discard, and more are a meld or, with a place, a lay-off."""
    if text.replace(" ", "").isalpha() and words_of(text)[0] not in CARD_NAMES:
        raise InputError(f"{unknown('move', text.split()[0], VERBS)} (help lists them)")
    verb = "add" if "@" in text else "discard" if len(words_of(text)) == 1 else "meld"
    return _order(verb, text)


def _order(verb: str, text: str) -> Order:
    cards, _, place = text.partition("@")
    if verb == "break up":
        return Order(verb, [], text.replace("@", "").strip())
    words = read_words(cards)
    if not words:
        raise InputError(f"name {'a card' if verb != 'meld' else 'the cards'} after {verb}")
    if verb == "discard" and len(words) > 1:
        raise InputError("a discard is one card")
    return Order(verb, words, place.strip())
