"""The answers given in each episode. They replay it, since chance and the bots are functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from romme_env.core import rounds
from romme_env.core.arrays import Array
from romme_env.engine.actions import ACTIONS
from romme_env.game.dealing import Deal, deal
from romme_env.game.game import Game, tokens_of
from romme_env.game.match import match_record
from romme_env.players import Bot, Player, Turn
from romme_env.players.strategies import Strategy
from romme_env.sim.habits import hold_to
from romme_env.sim.setups import Setup

_ENTRY = np.dtype(
    [("stream", np.int64), ("seed", np.int64), ("deal", np.int64), ("length", np.int64)]
)
_FIRST_ROOM = 64


@dataclass
class Journal:
    setups: list[Setup]
    setup_of: Array  # by game
    roster: Sequence[Player | None]
    strategy: Strategy | None  # the caller's
    seated: Array  # by game and person
    entries: Array
    actions: Array  # by game, in order; what is no action stands for a turn, or for nothing
    turns: dict[int, dict[int, Turn]] = field(default_factory=dict)  # by game, and place there
    origins: dict[int, Game] = field(default_factory=dict)  # of the games that were not dealt

    @classmethod
    def blank(
        cls,
        setups: Sequence[Setup],
        roster: Sequence[Player | None],
        strategy: Strategy | None,
        seated: Array,
    ) -> Self:
        setup_of, entries = np.zeros(len(seated), np.int64), np.zeros(len(seated), _ENTRY)
        actions = np.empty((len(seated), _FIRST_ROOM), np.uint8)
        return cls(list(setups), setup_of, roster, strategy, seated, entries, actions)

    def begin(self, games: Array, stream: int = 0, seed: int = 0, deals: Any = 0) -> None:
        for name, value in zip(_ENTRY.names or (), (stream, seed, deals, 0), strict=True):
            self.entries[name][games] = value
        for game in games.tolist() if self.turns else ():
            self.turns.pop(game, None)

    def note(self, games: Array, actions: Array) -> None:
        lengths = self.entries["length"][games]
        if lengths.max(initial=0) == self.actions.shape[1]:
            self.actions = np.hstack([self.actions, np.empty_like(self.actions)])
        self.actions[games, lengths] = actions
        self.entries["length"][games] = lengths + 1

    def note_turn(self, game: int, turn: Turn) -> None:
        self.turns.setdefault(game, {})[int(self.entries["length"][game])] = turn

    def excerpt(self, games: Array) -> Self:
        """A copy of these games' pages, numbered from 0."""
        numbered = list(enumerate(games.tolist())) if self.turns or self.origins else []
        entries = self.entries[games]
        return replace(
            self,
            setup_of=self.setup_of[games],
            seated=self.seated[games],
            entries=entries,
            actions=self.actions[games, : entries["length"].max(initial=0)],
            turns={new: self.turns[old].copy() for new, old in numbered if old in self.turns},
            origins={new: self.origins[old] for new, old in numbered if old in self.origins},
        )

    def replay(self, index: int) -> list[Game]:
        """The episode's rounds, up to the first answer that is missing."""
        answers, game, played = self._answers(index), self._first_round(index), list[Game]()
        while True:
            seated = np.roll(self.seated[index, : self._setup(index).people], -len(played))
            played.append(game)
            while not game.is_over:
                player = self.roster[seated[game.to_move]]
                if player is None and self.strategy is not None:
                    hold_to(self.strategy, game.rules, game._state, rounds.FIRST)
                if not _answer(game, player, answers):
                    return played
            if game._state["standing"]["is_over"][0]:
                return played
            state = rounds.copy_rounds(game._state)
            state["standing"]["rounds"] += 1
            game = self._dealt(index, state)

    def record(self, index: int) -> dict[str, Any]:
        played, setup = self.replay(index), self._setup(index)
        if setup.episode == "round":
            return played[0].record()
        return match_record(setup.people, self._deal(index), played)

    def tokens(self, index: int, seat: int) -> Array:
        return tokens_of(self.replay(index)[-1], seat)

    def _first_round(self, index: int) -> Game:
        origin = self.origins.get(index)
        state = rounds.copy_rounds(self._setup(index).undealt if origin is None else origin._state)
        if origin is None:
            return self._dealt(index, state)
        game = origin.copy()
        game._state = rounds.as_lone_rounds(state)
        rounds.step_first(game.rules, game._state)
        return game

    def _dealt(self, index: int, state: Array) -> Game:
        rules = self._setup(index).rules
        deal(rules, state, self._deal(index))
        return Game._around(rules, state)

    def _setup(self, index: int) -> Setup:
        return self.setups[self.setup_of[index]]

    def _deal(self, index: int) -> Deal:
        stream, seed, number, _ = self.entries[index].item()
        return Deal(rounds.STREAMS[stream], seed, number)

    def _answers(self, index: int) -> Iterator[int | Turn]:
        turns, length = self.turns.get(index, {}), self.entries["length"][index]
        for place, action in enumerate(self.actions[index, :length].tolist()):
            if place in turns or action < ACTIONS:
                yield turns.get(place, action)


def _answer(game: Game, player: Player | None, answers: Iterator[int | Turn]) -> bool:
    if type(player) is Bot:
        game.step_with(player)
        return True
    answer = next(answers, None)
    if isinstance(answer, Turn):
        game.play_turn(*answer)
    elif answer is not None:
        game.step(answer)
    return answer is not None
