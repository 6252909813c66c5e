"""The states of many games, under any mix of rules, and all that can be read from them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from romme_env.core import rounds
from romme_env.core.features import Decisions, Features
from romme_env.core.history import SeenEvents
from romme_env.core.mixes import Rows, RuleMix
from romme_env.core.observations import FEATURES, ObservationKind
from romme_env.core.recycling import ObservationPool
from romme_env.core.result import Result, result_of
from romme_env.core.rules import Rules
from romme_env.core.views import Views
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array, taken
from romme_env.engine.observe.seat_view import View
from romme_env.engine.state import EVENTS_KEPT
from romme_env.game.game import Game, sample_games
from romme_env.sim.journal import Journal

_DERIVED = ("people", "seats", "_views")


class States:
    """`chosen` are the indices of some games, and `people` name one player in each of those."""

    def __init__(self, games: Array, journal: Journal, mix: RuleMix) -> None:
        self.games, self.journal, self.mix = games, journal, mix
        self.setup_of = journal.setup_of  # each game's index into `journal.setups` and the mix
        self._views = View.zeros(0)  # kept, since fresh pages would cost more than filling them
        # Views into the games, which follow every deal.
        self.people, self.seats = games["standing"]["people"], games["seats"]
        # The length of an axis of players: the people at the largest table.
        self.places = max(setup.people for setup in journal.setups)
        self._all_have_seats = all(setup.seats == self.places for setup in journal.setups)

    def __getstate__(self) -> dict[str, object]:
        return {key: one for key, one in vars(self).items() if key not in _DERIVED}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        States.__init__(self, self.games, self.journal, self.mix)

    def excerpt(self, chosen: Array) -> "States":
        """A copy of these games, numbered from 0."""
        return States(taken(self.games, chosen), self.journal.excerpt(chosen), self.mix)

    def rules_of(self, index: int) -> Rules:
        return self.mix.rulesets[self.setup_of[index]]

    def by_rules(self, chosen: Array) -> Iterator[tuple[Rules, Rows]]:
        return self.mix.by_rules(self.setup_of[chosen])

    def is_over(self, chosen: Array) -> Array:
        return self.games["standing"]["is_over"][chosen]

    def is_fresh(self, chosen: Array) -> Array:
        """Whether this is the mover's first decision of the round."""
        return self.games["decisions"][chosen, self.games["to_move"][chosen]] == 0

    def to_move(self, chosen: Array) -> Array:
        """As people, who differ from seats once a match's deal has moved on."""
        number = self.games["standing"]["rounds"][chosen].astype(np.int64)
        return (self.games["to_move"][chosen] + number) % self.people[chosen]

    def seat_of(self, chosen: Array, people: Array) -> Array:
        """A dealer who sits out, and a player whom the table lacks, get one beyond its seats."""
        seats = (people - self.games["standing"]["rounds"][chosen]) % self.people[chosen]
        return np.maximum(seats, people * (people >= self.people[chosen]))

    def views(self, chosen: Array, people: Array) -> Views:
        """Of games that share their rules."""
        rules, seats = self.rules_of(chosen[0] if len(chosen) else 0), self.seat_of(chosen, people)
        records = rounds.look(rules, self.games, chosen, seats)
        slots, seen = chosen * MAX_SEATS + people, self._recall(chosen, seats)
        return Views(rules, records, slots, seen, sample_games)

    def decisions(self, chosen: Array, seats: Array, masks: Array) -> Decisions:
        """What features are made of. The next call overwrites it."""
        if len(self._views) < len(chosen):
            self._views = View.zeros(len(chosen))
        views, which = self._views[: len(chosen)], self.setup_of[chosen]
        for rules, rows in self.mix.by_workspace(which):
            if isinstance(rows, slice):
                rounds.look(rules, self.games, chosen, seats, views)
            else:
                seen = rounds.look(rules, self.games, chosen[rows], seats[rows])
                rounds.as_bytes(views)[rows] = rounds.as_bytes(seen)
        return Decisions.of(self.mix, which, views, masks)

    def observe(
        self,
        chosen: Array,
        seats: Array,
        kind: ObservationKind,
        pool: ObservationPool | None = None,
    ) -> Array:
        """One who has no seat sees zeros."""
        if not self._all_have_seats and (sits_out := seats >= self.seats[chosen]).any():
            seen = self.observe(chosen, seats * ~sits_out, kind, pool)
            seen[sits_out] = 0
            return seen
        seen = pool.blank() if pool else kind.blank(len(chosen))
        if kind == FEATURES:
            masks = np.empty((len(chosen), ACTIONS), np.int8)
            calls.own_masks(self.games, chosen, seats, masks)
            Features.of(self.decisions(chosen, seats, masks)).spread(seen)
        else:
            for rules, rows in self.by_rules(chosen):
                if isinstance(rows, slice):
                    rounds.observe(rules, self.games, chosen, seats, kind, seen)
                else:
                    seen[rows] = rounds.observe(rules, self.games, chosen[rows], seats[rows], kind)
        return seen

    def histories(
        self, chosen: Array, seats: Array, count: int, kind: ObservationKind
    ) -> Array | None:
        """The latest so many events that each seat saw, or None for a count of 0."""
        if not count:
            return None
        sits_out = seats >= self.seats[chosen]
        tokens = np.zeros((len(chosen), count, 3), np.int8)
        calls.recall(self.games, chosen, seats * ~sits_out, tokens)
        tokens[sits_out] = 0
        return tokens.astype(kind.history_dtype, copy=False)

    def result(self, chosen: Array) -> Result:
        return result_of(self.games, chosen, self.places)

    def game(self, index: int) -> Game:
        """As it stands, without the actions that led there: the journal has those."""
        state = rounds.copy_rounds(self.games[index : index + 1])
        state["standing"]["deals_on"] = False
        return Game._around(self.rules_of(index), state)

    def _recall(self, chosen: Array, seats: Array) -> SeenEvents:
        seen = SeenEvents.of(self.games, chosen, seats)
        if seen.latest.shape[1] == EVENTS_KEPT:
            (rows,) = np.nonzero(self.games["event_count"][chosen] > EVENTS_KEPT)
            pages = self.journal.excerpt(chosen[rows])
            for page, row in enumerate(rows.tolist()):
                seen.whole[row] = partial(pages.tokens, page, int(seats[row]))
        return seen
