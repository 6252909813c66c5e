"""From a line that a person types to orders."""

import difflib
import re
import unicodedata

from romme_env import InputError
from romme_env.core.cards import SMALLEST_MELD
from romme_env.core.errors import LONGEST_QUOTE, quoted
from romme_env.core.language import tr, tr_later
from romme_env.core.spelling import check_length, is_about_cards, read_words
from romme_lab.turns.own_turn import FIRST_ACTIONS, Order

# Each verb with its other spellings in English, and then in German.
VERBS = {
    "draw": (("take the tax",), ("ziehen", "ziehe", "steuer nehmen")),
    "pickup": (("pick up",), ("aufnehmen", "ganzen stapel aufnehmen")),
    "knock": (("knock for",), ("klopfen", "klopfe")),
    "pass": ((), ("passen", "passe")),
    "super-romme": (("super romme", "super-rommé", "super rommé"), ()),
    "meld": ((), ("auslegen", "melden")),
    "add": (("lay off",), ("anlegen",)),
    "swap": ((), ("tauschen", "austauschen")),
    "take": ((), ("nehmen",)),
    "rob": ((), ("rauben",)),
    "break up": (("break",), ("auflösen",)),
    "keep": ((), ("behalten",)),
    "discard": ((), ("abwerfen",)),
    "put down": ((), ("ablegen", "legen")),  # a discard or a meld, by the number of cards
    "end": ((), ("zug beenden", "beenden", "fertig")),
    "undo all": ((), ("alles zurück", "alles zurueck")),
    "undo": ((), ("zurück", "zurueck", "rückgängig")),
    "hint": ((), ("tipp",)),
    "sort": ((), ("sortieren",)),
    "show": ((), ("zeigen", "tisch")),
    "score": ((), ("punkte",)),
    "help": ((), ()),
    "hilfe": ((), ()),
    "quit": (("exit",), ("aufhören", "schluss")),
}
SHORTCUTS = {"d": "draw", "p": "pickup", "u": "undo", "h": "hint", "q": "quit", "?": "help"}
WITH_CARDS = ("meld", "add", "swap", "take", "rob", "break up", "keep", "discard", "put down")

HELP = {
    tr_later("draw, pickup"): tr_later("take from the stock, or from the pile (d, p)"),
    tr_later("meld 7h 8h 9h"): tr_later(
        "lay a new meld; * or joker is a joker, and *10h says what it stands for"
    ),
    tr_later("add 10h to 2"): tr_later(
        "lay off on meld 2; where the card fits one meld only, add 10h will do"
    ),
    tr_later("swap 6h in 2"): tr_later("give a card for the joker that stands for it"),
    tr_later("take 7h from 2, break up 2, rob 7h"): tr_later(
        "where the rules let you rebuild or rob the table"
    ),
    tr_later("discard qh, Herz Dame"): tr_later("end the turn with this discard"),
    tr_later("end"): tr_later("end the turn without one"),
    tr_later("knock, pass, super-romme"): tr_later("where the rules have them"),
    tr_later("undo, undo all"): tr_later("take back the last step (u), or all since the draw"),
    tr_later("hint"): tr_later("ask for the best turns, and their reasons (h)"),
    tr_later("sort, show, score"): tr_later(
        "sort by rank or by suit, show the table, show the score sheet"
    ),
    tr_later("hilfe"): tr_later("list the German words"),
    tr_later("quit"): tr_later("save and stop (q)"),
}

_MEANINGS = {
    spelling: verb
    for verb, (english, german) in VERBS.items()
    for spelling in (verb, *english, *german)
}
_MAY_COME_LAST = {spelling for verb in (*FIRST_ACTIONS, *WITH_CARDS) for spelling in VERBS[verb][1]}
_VERB = re.compile(rf"(?<![\w-])({'|'.join(sorted(_MEANINGS, key=len, reverse=True))})(?![\w-])")
_PLACE = re.compile(r"\b(?:to|on|in|from|an|aus|von|bei)\b(?: meldung| meld\b)?")
_AND = re.compile(r"/|\b(?:and|und|then|dann)\b")
_PAUSE = re.compile(rf"[,;.]|{_AND.pattern}")


def read_orders(line: str) -> list[Order]:
    """A line may hold several, as in: meld 7h 8h 9h and kc ks kd, discard 2s."""
    check_length(line)
    line = " ".join(unicodedata.normalize("NFC", line).lower().split())
    orders: list[Order] = []
    for verb, text in _clauses(_PLACE.sub("@", SHORTCUTS.get(line, line))):
        if verb is None:
            _check_for_typos(text)
            orders += _orders("put down", _parts(text))
        elif verb in WITH_CARDS:
            orders += _orders(verb, _parts(text) or [""])
        else:  # the text only repeats what the table shows, as in: pick up 7h
            orders.append(Order(verb, []))
    return orders


def _clauses(line: str) -> list[tuple[str | None, str]]:
    """Each verb with its text. A German verb with nothing after it takes the text before it."""
    pieces, clauses = _VERB.split(line), list[tuple[str | None, str]]()
    texts, spellings = pieces[::2], pieces[1::2]
    for at, spelling in reversed(list(enumerate(spellings))):
        verb, before, after = _MEANINGS[spelling], texts[at], texts[at + 1]
        if spelling not in _MAY_COME_LAST or _PAUSE.split(after)[0].strip() or not _parts(before):
            clauses.append((verb, after))
            continue
        # The verb before keeps its share, unless it has its cards on its other side.
        is_shared = (
            at and _MEANINGS[spellings[at - 1]] in WITH_CARDS and _PAUSE.split(before)[0].strip()
        )
        start = (
            max((pause.end() for pause in _PAUSE.finditer(before)), default=0) if is_shared else 0
        )
        texts[at] = before[:start]
        clauses += [(None, after), (verb, before[start:])]
    return [(None, texts[0]), *reversed(clauses)]


def _parts(text: str) -> list[str]:
    return [part for raw in _AND.split(text) if (part := raw.strip(" ,;."))]


def _check_for_typos(text: str) -> None:
    for part in _parts(text):
        first = part.split()[0]
        if part.replace(" ", "").isalpha() and not is_about_cards(first) and not _are_cards(part):
            refusal = tr("unknown move {word}", word=quoted(first))
            if nearest := difflib.get_close_matches(first[:LONGEST_QUOTE], _MEANINGS, n=1):
                refusal += tr("; did you mean {word}?", word=repr(nearest[0]))
            raise InputError(refusal + tr(" (help lists them)"))


def _are_cards(text: str) -> bool:
    try:
        return bool(read_words(text, is_typed=True))
    except InputError:
        return False


def _orders(verb: str, parts: list[str]) -> list[Order]:
    """An "and" may part two melds, or the cards of one. A place ends what belongs together."""
    orders, start = list[Order](), 0
    for end, part in enumerate(parts, 1):
        if "@" in part or end == len(parts):
            orders += _joined(verb, parts[start:end])
            start = end
    return orders


def _joined(verb: str, parts: list[str]) -> list[Order]:
    if len(parts) == 1 or verb in ("break up", "discard"):
        return [_order(verb, part) for part in parts]
    try:
        apart = [_order(verb, part) for part in parts]
    except InputError:  # as in: Pik 3, 4 und 5
        return [_order(verb, ", ".join(parts))]
    if all(one.verb == "meld" and len(one.words) >= SMALLEST_MELD for one in apart):
        return apart
    words, last = [word for one in apart for word in one.words], apart[-1]
    joint_verb = "meld" if last.verb == "discard" else last.verb
    return [Order(joint_verb, words, last.place, tuple(apart))]


def _order(verb: str, text: str) -> Order:
    cards, _, place = text.partition("@")
    if verb == "break up":
        return Order(verb, [], _place(text.replace("@", "")))
    words = read_words(cards, is_typed=True)
    if verb == "put down":
        verb = "add" if place else "discard" if len(words) == 1 else "meld"
    if not words and verb != "take":  # which at the draw means the pile
        raise InputError(tr("name the cards") if verb == "meld" else tr("name a card"))
    if verb == "discard" and len(words) > 1:
        raise InputError(tr("a discard is one card"))
    return Order(verb, words, _place(place))


def _place(text: str) -> str:
    return text.strip() if text.strip().isdigit() else " ".join(read_words(text, is_typed=True))
