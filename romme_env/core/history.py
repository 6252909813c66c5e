"""What happened in a round: every action, each table, and the events that the seats saw."""

import copy
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from romme_env.core.cards import CARD_NAMES
from romme_env.engine import actions, calls, state
from romme_env.engine.cards import MAX_SEATS, NO_CARD
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.seat_view import seen_card
from romme_env.engine.state import EVENTS_KEPT, EventKind

EVENT_KINDS = tuple(kind.name.lower() for kind in EventKind)


class Event(NamedTuple):
    kind: str  # one of EVENT_KINDS
    seat: int
    card: str | None  # None if there was none, or if the observer did not see it


class RawEvent(NamedTuple):
    kind: int
    seat: int
    card: int
    seen_by: int


class Laying(NamedTuple):
    """A turn, or the part of it that takes a whole pile, with what it left behind."""

    actions: tuple[int, ...]
    events: bytes
    table: bytes
    stock: bytes  # top last


class Log:
    def __init__(self, games: Array, earlier: bytes = b"") -> None:
        self.layings: list[Laying] = []
        self.actions: list[int] = []  # since the last laying
        self._saved = max(0, int(games["event_count"][0]) - EVENTS_KEPT)
        self.earlier = earlier + self._save_events(games)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.layings, twin.actions = self.layings.copy(), self.actions.copy()
        return twin

    def add(self, games: Array, action: int) -> None:
        self.actions.append(action)
        if action >= actions.DISCARD or action == actions.SUPER_ROMME:
            stock = games["stock"][0, : games["stock_size"][0]].tobytes()
            events, table = self._save_events(games), games["table"].tobytes()
            self.layings.append(Laying(tuple(self.actions), events, table, stock))
            self.actions.clear()

    def drop_marks(self) -> None:
        self.actions = [action for action in self.actions if action < actions.PLAY]

    def fresh_events(self, games: Array) -> bytes:
        """Those since the last laying."""
        count = int(games["event_count"][0])
        ring = games["events"][0].tobytes() * 2
        start, size = self._saved % EVENTS_KEPT, state.Event.dtype.itemsize
        return ring[start * size : (start + count - self._saved) * size]

    def events(self, games: Array) -> list[RawEvent]:
        parts = [self.earlier, *(laying.events for laying in self.layings)]
        return read_events(b"".join([*parts, self.fresh_events(games)]))

    def _save_events(self, games: Array) -> bytes:
        events = self.fresh_events(games)
        self._saved = int(games["event_count"][0])
        return events


def read_events(events: bytes) -> list[RawEvent]:
    return [RawEvent(*fields) for fields in np.frombuffer(events, state.Event.dtype).tolist()]


def as_seen(events: list[RawEvent], seat: int) -> list[RawEvent]:
    return [event._replace(card=seen_card(event, seat)) for event in events]  # type: ignore[arg-type]


def named(event: RawEvent) -> Event:
    card = None if event.card == NO_CARD else CARD_NAMES[event.card]
    return Event(EVENT_KINDS[event.kind], event.seat, card)


class SeenEvents(NamedTuple):
    """What the observers of some views have seen, as rows of (kind, relative seat, card + 1)."""

    latest: Array  # (views, events, 3), oldest first and then zeros
    # By view, where a round has outgrown the engine's ring of events. It is asked only if needed.
    whole: dict[int, Callable[[], Array]]

    @classmethod
    def of(cls, games: Array, chosen: Array, seats: Array) -> Self:
        count = min(int(games["event_count"][chosen].max(initial=0)), EVENTS_KEPT)
        latest = np.zeros((len(chosen), count, 3), np.int8)
        calls.recall(games, chosen, seats, latest)
        return cls(latest, {})

    def select(self, rows: Array | list[int]) -> Self:
        kept = np.arange(len(self.latest))[rows].tolist() if self.whole else []
        whole = {new: self.whole[old] for new, old in enumerate(kept) if old in self.whole}
        return type(self)(self.latest[rows], whole)

    def tokens(self, row: int) -> Array:
        if row in self.whole:
            return self.whole[row]()
        return self.latest[row, : np.count_nonzero(self.latest[row, :, 0])]

    def padded(self, count: int) -> Array:
        """The last so many of each, and then zeros."""
        lengths = np.count_nonzero(self.latest[..., 0], axis=1)
        places = np.maximum(lengths - count, 0)[:, None] + np.arange(count)
        filled = np.pad(self.latest, ((0, 0), (0, count), (0, 0)))
        return np.take_along_axis(filled, places[..., None], axis=1)


def as_tokens(events: list[RawEvent], observer: int, seats: int) -> Array:
    rows = [
        (one.kind, (one.seat - observer) % seats, one.card - NO_CARD)
        for one in as_seen(events, observer)
    ]
    return np.array(rows, np.int8).reshape(-1, 3)


def from_tokens(tokens: Array, observer: int, seats: int) -> Array:
    """The engine's events, for a game of which no more is known than that observer saw."""
    kinds, actors = tokens[:, 0], (tokens[:, 1] + observer) % seats
    is_private = np.isin(kinds, (EventKind.DEAL, EventKind.DRAW)) & (actors == observer)
    seen_by = np.where(is_private, 1 << observer, (1 << MAX_SEATS) - 1)
    seen_by = np.where(kinds == EventKind.TAX, 1 << actors | 1 << (actors - 1) % seats, seen_by)
    fields = np.stack([kinds, actors, tokens[:, 2] + NO_CARD, seen_by], axis=1).astype(np.int8)
    return np.frombuffer(fields.tobytes(), state.Event.dtype)
