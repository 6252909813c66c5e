"""Tables under different rules as one batch, so that a trainer asks its network once a step."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from romme_env.core import rounds
from romme_env.core.features import Decisions, Features, HiddenHands, hidden_hands, previews_of
from romme_env.core.observations import rule_inputs
from romme_env.core.views import Views
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array, taken
from romme_env.engine.observe.features.best_turn import Preview
from romme_env.engine.observe.seat_view import View
from romme_env.engine.state import Phase
from romme_env.game.game import sample_games
from romme_env.sim.episodes import Episodes, Payment


class Lockstep:
    """Rows count through the games of all tables. The arrays are overwritten at each step."""

    def __init__(self, tables: Sequence[Episodes]) -> None:
        sizes = [len(table.all) for table in tables]
        self._tables, self._bounds = tables, np.cumsum([0, *sizes])
        self._parts = [slice(*pair) for pair in pairwise(self._bounds.tolist())]
        self.size, self.most_players = sum(sizes), max(table.driver.people for table in tables)
        self.masks = np.zeros((self.size, ACTIONS), np.int8)
        self.to_move, self.learners, self.opponents = np.zeros((3, self.size), np.int64)
        self._decisions = Decisions(
            View.zeros(self.size),
            self.masks,
            Preview.zeros(self.size),
            np.repeat(np.arange(len(tables)), sizes),
            np.array([rule_inputs(table.rules) for table in tables]),
        )
        for table, part in zip(tables, self._parts, strict=True):
            self._look(table, part)

    def in_play(self) -> Array:
        """All rows but those of episodes that ended before the trainer could move."""
        return np.flatnonzero(self._decisions.views["phase"] != Phase.OVER)

    def features(self, rows: Array) -> Features:
        return Features.of(self._decisions, rows)

    def noise(self, rows: Array) -> Array:
        return self._decisions.views["noise"][rows]

    def views(self, rows: Array) -> Iterator[tuple[Episodes, Array, Views, Array]]:
        """For each table with some of these ascending rows: they, their views, and who is fresh."""
        for table, part, own in self._by_table(rows):
            slots = (own - part.start) * MAX_SEATS + self.to_move[own]
            records = taken(self._decisions.views, own)
            seen = table.driver.recall(own - part.start, records["seat"].astype(np.int64))
            views = Views(table.rules, records, slots, seen, sample_games)
            yield table, own, views, table.driver.is_fresh(own - part.start)

    def hidden_hands(self, rows: Array) -> Iterator[HiddenHands]:
        """What the movers of these ascending rows may not know, a table at a time."""
        for table, part, own in self._by_table(rows):
            yield hidden_hands(self._decisions.views[part], table.driver.games, own - part.start)

    def step(self, actions: Array) -> Payment:
        """Takes a legal action for each row."""
        rewards = np.zeros((self.size, self.most_players), np.float32)
        scored, done = [], np.zeros(self.size, bool)
        for table, part in zip(self._tables, self._parts, strict=True):
            (live,) = (~table.driver.games["standing"]["is_over"]).nonzero()
            table.driver.advance(live, actions[part][live])
            payment = table.pay()
            if len(payment.scored):
                rewards[part, : table.driver.people], done[part] = payment.rewards, payment.done
                scored.append(payment.scored + part.start)
                table.deal(np.flatnonzero(payment.done))
            self._look(table, part)
        return Payment(rewards, np.concatenate([np.zeros(0, np.int64), *scored]), done)

    def _look(self, table: Episodes, part: slice) -> None:
        self.masks[part], self.to_move[part], seats = table.decisions()
        self.learners[part], self.opponents[part] = table.learners, table.opponents
        views, driver = self._decisions.views[part], table.driver
        rounds.look(table.rules, driver.games, table.all, seats % driver.seats, views)
        previews_of(table.rules, views, self.masks[part], self._decisions.previews[part])

    def _by_table(self, rows: Array) -> Iterator[tuple[Episodes, slice, Array]]:
        cuts = pairwise(rows.searchsorted(self._bounds).tolist())
        for table, part, (start, stop) in zip(self._tables, self._parts, cuts, strict=True):
            if start < stop:
                yield table, part, rows[start:stop]
