"""From a line that a person types to orders."""

import difflib
import re
import unicodedata

from romme_env import InputError
from romme_env.core.errors import LONGEST_QUOTE, quoted
from romme_env.core.language import tr, tr_later
from romme_env.core.notation import words_of
from romme_lab.playing.own_turn import FIRST_ACTIONS, Order
from romme_lab.playing.spoken import names_a_card, read_spoken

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
    tr_later("undo"): tr_later("take back the last step since the draw (u)"),
    tr_later("hint"): tr_later("ask what the agent would do (h)"),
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
    words_of(line)  # refuses an overlong line
    line = " ".join(unicodedata.normalize("NFC", line).lower().split())
    orders: list[Order] = []
    for verb, text in _clauses(_PLACE.sub("@", SHORTCUTS.get(line, line))):
        if verb is None:
            orders += map(_without_verb, _parts(text))
        elif verb in WITH_CARDS:
            orders += [_order(verb, part) for part in _parts(text) or [""]]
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


def _without_verb(text: str) -> Order:
    first = text.split()[0]
    if text.replace(" ", "").isalpha() and not names_a_card(words_of(first)[0]):
        refusal = tr("unknown move {word}", word=quoted(first))
        for nearest in difflib.get_close_matches(first[:LONGEST_QUOTE], _MEANINGS, n=1):
            refusal += tr("; did you mean {word}?", word=repr(nearest))
        raise InputError(refusal + tr(" (help lists them)"))
    return _order("put down", text)


def _order(verb: str, text: str) -> Order:
    cards, _, place = text.partition("@")
    if verb == "break up":
        return Order(verb, [], _place(text.replace("@", "")))
    words = read_spoken(cards)
    if verb == "put down":
        verb = "add" if place else "discard" if len(words) == 1 else "meld"
    if not words and verb != "take":  # which at the draw means the pile
        raise InputError(tr("name the cards") if verb == "meld" else tr("name a card"))
    if verb == "discard" and len(words) > 1:
        raise InputError(tr("a discard is one card"))
    return Order(verb, words, _place(place))


def _place(text: str) -> str:
    return text.strip() if text.strip().isdigit() else " ".join(read_spoken(text))
