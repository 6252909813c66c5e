"""What happened in a round: every action, each table, and the events that the seats saw."""

import copy
from typing import NamedTuple, Self

import numpy as np

from romme_env.core.notation import CARD_NAMES
from romme_env.engine import actions, state
from romme_env.engine.cards import NO_CARD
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


def write_events(events: list[RawEvent]) -> bytes:
    return np.array([tuple(event) for event in events], state.Event.dtype).tobytes()


def named(event: RawEvent) -> Event:
    card = None if event.card == NO_CARD else CARD_NAMES[event.card]
    return Event(EVENT_KINDS[event.kind], event.seat, card)
