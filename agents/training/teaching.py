"""Kickstarting: another player's moves, as targets to imitate."""

from weakref import WeakKeyDictionary

import numpy as np

from agents.model.agent import Agent
from agents.spec import parse_player
from romme_env import InputError, Player, Turn
from romme_env.core.actions import checked_action
from romme_env.core.arrays import Array
from romme_env.core.features import Features
from romme_env.players import StatefulPlayer, ask
from romme_env.sim.driver import raised
from romme_env.sim.episodes import Episodes
from romme_env.sim.lockstep import Lockstep

NO_TARGET = -1


class Teacher:
    def __init__(self, name: str, device: str) -> None:
        self._spec = parse_player(name)
        self._player = self._spec.build()
        if isinstance(self._player, Agent):
            self._player.network.to(device)
        # One with a memory cannot sit at two sets of tables.
        self._seated: WeakKeyDictionary[Episodes, Player] = WeakKeyDictionary()

    def targets(self, games: Lockstep, rows: Array, features: Features) -> Array:
        """None where the features' masks forbid the move, or the teacher gives a whole turn."""
        if isinstance(self._player, Agent):
            return self._player.choose(features, games.noise(rows))
        # At every decision, so that one with a memory misses no start of a round.
        shown = np.full(games.size, NO_TARGET)
        for table, own, views, is_fresh in games.views(games.in_play()):
            if table not in self._seated:
                has_memory = isinstance(self._player, StatefulPlayer)
                self._seated[table] = self._spec.build() if has_memory else self._player
            try:
                answers = ask(self._seated[table], views, games.masks[own], is_fresh)
                shown[own] = [
                    NO_TARGET if isinstance(one, Turn) else checked_action(one) for one in answers
                ]
            except Exception as error:
                raise InputError(f"the teacher {self._spec.name} raised {raised(error)}") from error
        return np.where(features.masks[np.arange(len(rows)), shown[rows]], shown[rows], NO_TARGET)
