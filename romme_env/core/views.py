"""What a seat may know, as players receive it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import InputError, whole_number
from romme_env.core.features import Decisions, Features
from romme_env.core.history import Event, SeenEvents, from_tokens, named, read_events
from romme_env.core.notation import Meld, cards_in, write_meld
from romme_env.core.observations import FEATURES, PLAIN, as_records, rule_inputs
from romme_env.core.render.text import render_text
from romme_env.core.rules import Rules
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import NO_CARD, NOBODY
from romme_env.engine.compiler.record import Array, taken
from romme_env.engine.observe.plain import Observation
from romme_env.engine.state import EVENTS_KEPT, NEVER, Phase

# From a view, a count, a seed and a player to so many games. Games and players are built on views,
# so whoever hands out a view supplies this.
Sampler: TypeAlias = Callable[["View", int, int | None, Any], list[Any]]


class View:
    """One seat's knowledge, with cards by name. Seats count clockwise from the observer, 0."""

    def __init__(
        self, rules: Rules, record: np.void, seen: SeenEvents, sampler: Sampler, row: int = 0
    ) -> None:
        self.rules = rules
        self._record, self._seen, self._sampler, self._row = record, seen, sampler, row

    @property
    def seat(self) -> int:
        """The observer's own number in the round, in which seat 0 moves first."""
        return int(self._record["seat"])

    @property
    def phase(self) -> str:
        """One of "draw", "knock", "play" and "over"."""
        return Phase(self._record["phase"]).name.lower()

    @property
    def turn(self) -> int:
        """How many turns are finished."""
        return int(self._record["turn"])

    @property
    def to_move(self) -> int:
        """Who decides now; 0 is the observer."""
        return int(self._record["to_move"])

    @property
    def winner(self) -> int | None:
        """Who went out, if anyone has."""
        return None if self._record["winner"] == NOBODY else int(self._record["winner"])

    @property
    def noise(self) -> int:
        """A seed that is new at each decision, and the same whenever the deal is replayed."""
        return int(self._record["noise"])

    @property
    def hand(self) -> list[str]:
        """The observer's cards. Marked ones are still among them."""
        return _names(self._record["mover"]["hand"])

    @property
    def played(self) -> list[str]:
        """The cards that the observer has marked to go to the table."""
        return _names(self._record["mover"]["played"])

    @property
    def taken(self) -> list[str]:
        """The cards that the observer has marked to come from the table."""
        return _names(self._record["mover"]["taken"])

    @property
    def table(self) -> list[str]:
        """The melds, such as "7H 8H *9H"."""
        return [write_meld(meld, self.rules) for meld in melds_of(self._record["table"])]

    @property
    def owners(self) -> list[int]:
        """Who laid each meld."""
        return [meld.owner for meld in melds_of(self._record["table"])]

    @property
    def pile(self) -> list[str]:
        """The discard pile, from bottom to top."""
        return [CARD_NAMES[card] for card in self._record["pile"][: self._record["pile_size"]]]

    @property
    def picked(self) -> str | None:
        """The card that the player on turn has picked up."""
        return None if self._record["picked"] == NO_CARD else CARD_NAMES[self._record["picked"]]

    @property
    def owes_first_meld(self) -> bool:
        """Whether the observer has still to lay the meld that takes a whole pile."""
        return bool(self._record["mover"]["owes_first_meld"])

    @property
    def stock_size(self) -> int:
        """How many cards are left to draw."""
        return int(self._record["stock_size"])

    @property
    def stock(self) -> list[str]:
        """Top first, if it is the pile turned over. Otherwise nothing is known of its order."""
        size = self.stock_size if self._record["stock_is_known"] else 0
        return [CARD_NAMES[card] for card in self._record["stock"][:size][::-1]]

    @property
    def hand_sizes(self) -> list[int]:
        """The number of cards in each hand."""
        return self._by_seat("hand_sizes").tolist()

    @property
    def opened(self) -> list[bool]:
        """Whether each seat has opened."""
        return (self._by_seat("opened_in") != NEVER).tolist()

    @property
    def known(self) -> list[list[str]]:
        """Cards that are sure to be in each hand; for the observer, those that all know of."""
        return [_names(counts) for counts in self._by_seat("known")]

    @property
    def discards(self) -> list[list[str]]:
        """The cards that each seat has discarded."""
        return [_names(counts) for counts in self._by_seat("discards")]

    @property
    def refusals(self) -> list[list[str]]:
        """The cards that each seat left on the pile."""
        return [_names(counts) for counts in self._by_seat("refusals")]

    @property
    def unseen(self) -> list[str]:
        """Cards that may be in the stock or in another hand."""
        return _names(self._record["unseen"])

    @property
    def totals(self) -> list[int]:
        """The match so far. A dealer who sits out comes last."""
        return self._record["totals"][: self._record["people"]].tolist()

    @property
    def history(self) -> list[Event]:
        """As `game.history(seat)` gives it, so here seats have their numbers in the round."""
        return [named(event) for event in read_events(self._events.tobytes())]

    def sample(self, seed: int | None = None, player: Any = None) -> Any:
        """A `Game` that looks the same to this seat, with all that it has not seen dealt anew.

        `seed` decides that deal. The hidden hands are uniform, or else look as if `player` had
        played with them. Raises `InputError` once the round is over.
        """
        return self.samples(1, seed, player)[0]

    def samples(self, count: int, seed: int | None = None, player: Any = None) -> list[Any]:
        """A list of `count` games as `sample(seed, player)` gives them, and much faster."""
        return self._sampler(self, count, seed, player)

    def __repr__(self) -> str:
        return render_text(self)

    def _repr_png_(self) -> bytes:
        from romme_env.core.render.painting import as_png  # Pillow is slow to import

        return as_png(self)

    @cached_property
    def _events(self) -> Array:
        return from_tokens(self._seen.tokens(self._row), self.seat, int(self._record["seats"]))

    def _by_seat(self, field: str) -> Array:
        return self._record[field][: self._record["seats"]]


class Views:
    """The views of all seats that one player has to decide for."""

    def __init__(
        self, rules: Rules, records: Array, slots: Array, seen: SeenEvents, sampler: Sampler
    ) -> None:
        self.rules = rules
        self.slots = slots  # a number for each seat of each game, to keep state by
        self._records, self._seen, self._sampler = records, seen, sampler

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: int) -> View:
        row = index % max(len(self), 1)
        return View(self.rules, self._records[index], self._seen, self._sampler, row)

    def __iter__(self) -> Iterator[View]:
        return (self[index] for index in range(len(self)))

    def select(self, rows: Array | list[int]) -> "Views":
        """Only these `rows`, given as indices or as flags."""
        records, seen = taken(self._records, rows), self._seen.select(rows)
        return Views(self.rules, records, self.slots[rows], seen, self._sampler)

    @property
    def turn(self) -> Array:
        """For each view, how many turns are finished."""
        return self._records["turn"].astype(np.int64)

    @property
    def noise(self) -> Array:
        """`View.noise` of each view."""
        return self._records["noise"].copy()

    @property
    def hand_sizes(self) -> Array:
        """By view and seat, clockwise from the observer."""
        return self._by_seat("hand_sizes").astype(np.int64)

    @property
    def opened(self) -> Array:
        """Who has opened: by view and seat, clockwise from the observer."""
        return self._by_seat("opened_in") != NEVER

    @cached_property
    def observations(self) -> Array:
        """The plain observation of each view."""
        plain = PLAIN.blank(len(self))
        calls.observe(self._records, rule_inputs(self.rules), as_records(plain, Observation))
        return plain

    def histories(self, count: int) -> Array:
        """What an environment shows with a `history` of `count` events."""
        return self._seen.padded(whole_number("history", count, 1, EVENTS_KEPT)).astype(np.int64)

    def features(self, masks: Array) -> Array:
        """What `observation="features"` would show with these `masks`."""
        return packed_features(self, masks).spread(FEATURES.blank(len(self)))

    def _by_seat(self, field: str) -> Array:
        return self._records[field][:, : self._records["seats"].max(initial=2)]


def packed_features(views: Views, masks: Array) -> Features:
    masks = np.ascontiguousarray(np.asarray(masks) != 0).view(np.int8)
    if masks.shape != (len(views), ACTIONS):
        raise InputError(f"features need a mask of {ACTIONS} for each of {len(views)} views")
    return Features.of(Decisions.under(views.rules, views._records, masks))


def as_lone_rounds(views: Views) -> Views:
    """A copy that shows no match."""
    lone = views.select(np.arange(len(views)))
    lone._records["is_match"] = False
    return lone


def melds_of(table: np.void) -> list[Meld]:
    return [Meld(*fields) for fields in table["melds"][: table["size"]].tolist()]


def _names(counts: Array) -> list[str]:
    return [CARD_NAMES[card] for card in cards_in(counts)]
