"""Whom the learner meets, and how often."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from agents.model.agent import Agent
from agents.players.resolving import resolve_player
from agents.training.config import SELF, SNAPSHOTS, TARGET, Config
from romme_env import Bot, InputError, Player
from romme_env.core.arrays import Array

# Makes a new player for each use, because one with a memory cannot sit at two sets of tables.
Target: TypeAlias = Callable[[], Player] | None
# The lead over an opponent is a mean over about so many of the latest rounds.
ROUNDS_REMEMBERED = 5000


def opponent(name: str, target: Target) -> Player | None:
    """Who an entry of `opponents` stands for. None is one of the trainer's own networks."""
    if name != TARGET:
        return None if name in (SELF, SNAPSHOTS) else resolve_player(name)
    if target is None:
        raise InputError(f"only `romme exploit` can play against the opponent {TARGET!r}")
    return target()


class Opponents:
    """The entries of a config's `opponents`, by their number."""

    def __init__(self, config: Config, target: Target = None) -> None:
        self.names, self._target = list(config.opponents), target
        self._weights, self._hardness = np.array([*config.opponents.values()]), config.hardness
        self._players = [opponent(name, target) for name in self.names]
        # The trainer asks these itself, once for all tables.
        self.agents = {
            entry: player
            for entry, player in enumerate(self._players)
            if isinstance(player, Agent)
            and self.names[entry] != TARGET
            and player.heeds_standing
            and player.strategy == config.strategy
        }
        self.leads = np.zeros(len(self.names))  # the learner's mean reward

    def roster(self) -> list[Player | None]:
        """For a new table. None leaves an entry's decisions to the trainer."""
        return [
            None
            if entry in self.agents
            else player
            if player is None or isinstance(player, Bot)
            else opponent(self.names[entry], self._target)
            for entry, player in enumerate(self._players)
        ]

    def shares(self) -> Array:
        """Prioritised self-play: the further ahead of an opponent, the rarer the meeting."""
        return self._weights * np.exp(-self._hardness * self.leads.clip(-1, 1))

    def note(self, entries: Array, rewards: Array) -> None:
        """Of finished rounds."""
        rounds = np.bincount(entries, minlength=len(self.names))
        totals = np.bincount(entries, rewards, len(self.names))
        self.leads += (totals - rounds * self.leads) / np.maximum(rounds, ROUNDS_REMEMBERED)
