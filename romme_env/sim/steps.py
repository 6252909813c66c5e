"""What a step of a `Batch` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from romme_env.core.errors import InputError, whole_number
from romme_env.core.observations import PLAIN, ObservationKind
from romme_env.core.result import Result
from romme_env.core.rules import Rules
from romme_env.core.views import View, Views
from romme_env.engine.compiler.record import Array
from romme_env.sim.states import States


class Final:
    """Episodes as they ended, before their games were dealt anew. Only what is read costs time."""

    def __init__(
        self,
        games: Array,
        learners: Array,
        opponents: Array,
        states: States,
        kind: ObservationKind | None,
        history: int,
    ) -> None:
        self.games = games  # (k,) their indices in the batch
        self.learners, self.opponents = learners, opponents
        self._states, self._kind, self._history = states, kind or PLAIN, history
        self._all = np.arange(len(games))

    @cached_property
    def result(self) -> Result:
        """A `Result` with a row for each episode."""
        return self._states.result(self._all)

    @cached_property
    def rules(self) -> list[Rules]:
        """The rules of each episode."""
        return [self._states.rules_of(place) for place in range(len(self.games))]

    @cached_property
    def observations(self) -> Array:
        """Every player's, by episode and player."""
        return np.stack([self.observe(people) for people in self._everyone()], 1)

    @cached_property
    def histories(self) -> Array | None:
        """The same for the events, if the batch keeps them."""
        told: Any = [self.recall(people) for people in self._everyone()]
        return np.stack(told, 1) if self._history else None

    @cached_property
    def views(self) -> Any:
        """The learners'. Where the rules differ, it is a list."""
        return views_of(self._states, self._all, self.learners)

    def observe(self, players: Array) -> Array:
        """The last observation of one of the `players` in each episode."""
        states = self._states
        return states.observe(self._all, states.seat_of(self._all, players), self._kind)

    def recall(self, players: Array) -> Array | None:
        """The events that one of the `players` saw in each episode, if the batch keeps them."""
        seats = self._states.seat_of(self._all, players)
        return self._states.histories(self._all, seats, self._history, self._kind)

    def record(self, place: int) -> dict[str, Any]:
        """The record of the round or match that the game at this `place` in `games` has played."""
        return self._states.journal.record(whole_number("place", place, 0, len(self.games) - 1))

    def _everyone(self) -> Array:
        return np.arange(self._states.places)[:, None].repeat(len(self.games), 1)


@dataclass(frozen=True)
class Step:
    """The next decision of every game, and what the last actions brought. All arrays are new."""

    observations: Array  # (games, size of an observation), of the player to move
    masks: Array  # (games, 166)
    histories: Array | None  # (games, history, 3), if the batch was asked for them
    to_move: Array  # (games,)
    learners: Array  # (games,) the player that the caller is sure to play
    opponents: Array  # (games,) which entry of `opponents` the other players are
    players: Array  # (games,) how many there are
    rewards: Array  # (games, players), idle ones included
    turn_ended: Array  # (games,) the last action ended a turn
    round_ended: Array  # (games,) a round ended, perhaps within a match
    done: Array  # (games,) the episode ended; the first seven fields belong to the next one
    final: Final | None


class MixedViews(list[View]):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not (name == "rules" or hasattr(Views, name)):
            raise AttributeError(name)
        raise InputError(
            "these games have different rules, and a Player takes the views of one ruleset; "
            "call batch.ask(player), or batch.views(games) for some of the games"
        )


def views_of(states: States, games: Array, people: Array) -> Any:
    """`Views` if the games share their rules, and else a list with a `View` for each."""
    # Only a finished match can put a dealer who sits out to move. The next player stands in.
    sits_out = states.seat_of(games, people) == states.seats[games]
    people = np.where(sits_out, (people + 1) % states.people[games], people)
    views = np.empty(len(games), object)
    for _, rows in states.by_rules(games):
        if isinstance(rows, slice):
            return states.views(games, people)
        views[rows] = list(states.views(games[rows], people[rows]))
    return MixedViews(views)
