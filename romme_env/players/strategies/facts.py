"""The facts that a condition may name. Each is one function here, and its docstring is its meaning.

A fact gives a whole number or a flag for each view, and one of a card gives it for every card.
They are made from views, so they hold only what the seat can know.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self, TypeAlias

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.errors import InputError, unknown
from romme_env.core.rules import Rules, engine_options
from romme_env.core.views import Views
from romme_env.engine.cards import JOKER, KINDS, MAX_SEATS, RANKS
from romme_env.engine.hand.patterns import neighbours
from romme_env.engine.penalties import card_penalty
from romme_env.engine.scoring import melded_points
from romme_env.engine.state import NEVER
from romme_env.players.strategies.outlooks import Outlooks, unpacked

Reading: TypeAlias = Callable[[Outlooks], Array]

FACTS: dict[str, str] = {}  # the meaning of each name
CARD_FACTS: set[str] = set()  # those of the card in question
_READINGS: dict[str, Reading] = {}
_NEXT = 1
_CARDS = np.arange(KINDS)


class Facts:
    """The facts of some cases by name, as arrays. Each is worked out when it is first asked for.

    A case is one of the views, and for a move with a card also that card.
    """

    def __init__(self, at: Outlooks, rows: Array | None = None, cards: Array | None = None) -> None:
        self._at, self._cards = at.before_marks(), cards
        self._rows = np.arange(len(at)) if rows is None else rows
        self._found: dict[str, Array] = {}

    @classmethod
    def of(cls, views: Views) -> Self:
        """Those that concern no card, with a case for each view."""
        return cls(Outlooks.of(views))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, name: str) -> Array:
        if name not in self._found:
            check_fact(name, self._cards is not None)
            cases: Any = (self._rows, self._cards) if name in CARD_FACTS else self._rows
            values = _READINGS[name](self._at)[cases]
            self._found[name] = values if values.dtype == bool else values.astype(np.int64)
        return self._found[name]


def check_fact(name: str, has_card: bool, others: tuple[str, ...] = ()) -> None:
    """`others` are further names that may have been meant."""
    if name not in FACTS:
        raise unknown("fact", name, [*FACTS, *others])
    if name in CARD_FACTS and not has_card:
        raise InputError(f"{name!r} is a fact of a card, which only pickup, knock and discard have")


def fact(reading: Reading) -> Reading:
    name = reading.__name__
    FACTS[name], _READINGS[name] = " ".join((inspect.getdoc(reading) or "").split()), reading
    return reading


def card_fact(reading: Reading) -> Reading:
    CARD_FACTS.add(reading.__name__)
    return fact(reading)


@fact
def turn(at: Outlooks) -> Array:
    """the number of your own turn in this round, from 1; at a knock, that of your next turn"""
    seats = at.records["seats"]
    return (at.records["turn"] + -at.records["on_turn"] % seats) // seats + 1


@fact
def players(at: Outlooks) -> Array:
    """how many play this round, without a dealer who sits out"""
    return at.records["seats"]


@fact
def stock(at: Outlooks) -> Array:
    """the cards in the stock"""
    return at.records["stock_size"]


@fact
def pile(at: Outlooks) -> Array:
    """the cards in the discard pile"""
    return at.records["pile_size"]


@fact
def opened(at: Outlooks) -> Array:
    """whether you opened in an earlier turn"""
    return at.mover["opened_earlier"]


@fact
def can_open(at: Outlooks) -> Array:
    """whether you have not opened, and could do so with the cards that you hold"""
    return ~at.mover["opened"] & at.played_best().laid().mover["opened"]


@fact
def can_open_without_joker(at: Outlooks) -> Array:
    """whether you have not opened, and could do so and keep all your jokers"""
    return can_open(at.keeping_jokers())


@fact
def opponents_opened(at: Outlooks) -> Array:
    """how many other players have opened"""
    return np.sum(at.records["opened_in"] != NEVER, axis=1, where=_others(at.records["seats"]))


@fact
def next_opened(at: Outlooks) -> Array:
    """whether the player after you has opened"""
    return at.records["opened_in"][:, _NEXT] != NEVER


@fact
def cards(at: Outlooks) -> Array:
    """the cards that you held before this turn's draw; an extra card at the deal is a draw"""
    return at.mover["hand"].sum(axis=1) - at.has_drawn - at.mover["pile_gain"]


@fact
def points(at: Outlooks) -> Array:
    """the penalty points of your hand now, with the drawn card"""
    return at.mover["hand"] @ _penalties(at.rules)


@fact
def jokers(at: Outlooks) -> Array:
    """the jokers in your hand now, with the drawn card"""
    return at.mover["hand"][:, JOKER]


@fact
def meld_points(at: Outlooks) -> Array:
    """what the new melds that take the most cards from your hand would count on the table"""
    return at.records["melded_points"]


@fact
def cards_left(at: Outlooks) -> Array:
    """the cards that you would have left after laying all that you can and discarding; 0 is going
    out. Before the draw, the card to come is taken to be the discard"""
    return at.cards_left


@fact
def points_laid(at: Outlooks) -> Array:
    """the penalty points that you would shed by laying all that you can, without the discard"""
    return points(at) - at.left_by_best @ _penalties(at.rules)


@fact
def distance(at: Outlooks) -> Array:
    """the cards that you must still exchange before you can go out, after your best discard. It
    is 0 exactly where `cards_left` is, and otherwise a quick estimate of at most `cards_left`"""
    return np.minimum(np.maximum(at.distances(), 1), at.cards_left)


@fact
def table_jokers(at: Outlooks) -> Array:
    """the jokers on the table"""
    return at.records["on_table"][:, JOKER]


@fact
def shortest_hand(at: Outlooks) -> Array:
    """the fewest cards that another player holds"""
    sizes = at.records["hand_sizes"]
    return sizes.min(axis=1, where=_others(at.records["seats"]), initial=2**31 - 1)


@fact
def next_hand(at: Outlooks) -> Array:
    """the cards that the player after you holds"""
    return at.records["hand_sizes"][:, _NEXT]


@fact
def lead(at: Outlooks) -> Array:
    """your total in the match less the best other total; negative if you trail, 0 in a lone
    round"""
    totals, others = at.records["totals"].astype(np.int64), _others(at.records["people"])
    ahead = totals[:, 0] - totals.max(axis=1, where=others, initial=-(2**31))
    return np.where(at.records["is_match"], ahead, 0)


@fact
def rounds_played(at: Outlooks) -> Array:
    """the rounds of the match before this one"""
    return at.records["rounds"]


@card_fact
def card_points(at: Outlooks) -> Array:
    """the card's penalty points"""
    return np.broadcast_to(_penalties(at.rules), (len(at), KINDS))


@card_fact
def card_rank(at: Outlooks) -> Array:
    """the card's rank, from 1 for an ace to 13 for a king; 0 for a joker"""
    return np.broadcast_to(np.where(_CARDS == JOKER, 0, _CARDS % RANKS + 1), (len(at), KINDS))


@card_fact
def card_is_joker(at: Outlooks) -> Array:
    """whether the card is a joker"""
    return np.broadcast_to(_CARDS == JOKER, (len(at), KINDS))


@card_fact
def card_melds(at: Outlooks) -> Array:
    """whether the card lies, or would lie, in the new melds that take the most cards from your
    hand; a spare twin does not"""
    held = _holding_the_card(at)
    return held.records["melded"] >= held.mover["hand"]


@card_fact
def card_partners(at: Outlooks) -> Array:
    """how many different cards in your hand have the card's rank in another suit, or lie within
    two ranks of it in its suit"""
    return (at.mover["hand"] > 0) @ _neighbours(at.rules)


@card_fact
def card_copies(at: Outlooks) -> Array:
    """how many copies of the card you hold, or would hold with it"""
    return at.mover["hand"] + ~at.has_drawn[:, None]


@card_fact
def card_lays_off(at: Outlooks) -> Array:
    """whether the card could be added to a meld that lay on the table before this turn, by you
    once you have opened"""
    return at.fits()[0]


@card_fact
def card_frees_joker(at: Outlooks) -> Array:
    """whether the card could be swapped for a joker in such a meld"""
    return at.fits()[1]


@card_fact
def card_feeds_next(at: Outlooks) -> Array:
    """whether the player after you has opened, and could add the card to such a meld or swap it
    for a joker there"""
    return np.logical_or(*at.fits(_NEXT)) & next_opened(at)[:, None]


@card_fact
def card_is_unwanted(at: Outlooks) -> Array:
    """whether the player after you has discarded such a card in this round, or left it lying"""
    return (at.records["discards"][:, _NEXT] > 0) | (at.records["refusals"][:, _NEXT] > 0)


@card_fact
def card_was_picked_up(at: Outlooks) -> Array:
    """whether you took the card from the pile in this turn"""
    return at.mover["picked"][:, None] == _CARDS


def _others(counts: Array) -> Array:
    return (np.arange(MAX_SEATS) > 0) & (np.arange(MAX_SEATS) < counts[:, None])


def _holding_the_card(at: Outlooks) -> Outlooks:
    """The cases of one move are all before the draw, or all after it."""
    return at if at.has_drawn.all() else at.picked_up()


@lru_cache
def _penalties(rules: Rules) -> Array:
    if rules.scoring == "melded":
        return np.array([melded_points(card) for card in range(KINDS)], np.int64)
    options = engine_options(rules).view(np.recarray)[0]
    return np.array([card_penalty(options, card) for card in range(KINDS)], np.int64)


@lru_cache
def _neighbours(rules: Rules) -> Array:
    options = engine_options(rules).view(np.recarray)[0]
    naturals = [neighbours(options, 1 << card) for card in range(JOKER)]
    return unpacked(np.array([*naturals, 0])).astype(np.int64)
