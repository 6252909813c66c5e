"""Whom the learner meets, and how often."""

import numpy as np

from agents.model.agent import Agent
from agents.spec import PlayerSpec, parse_player
from agents.training.config import TARGET, Config
from romme_env import InputError, Player
from romme_env.core.arrays import Array

# The lead over an opponent is a mean over about so many of the latest rounds.
ROUNDS_REMEMBERED = 5000
LARGEST_LEAD = 5.0  # in one round; random rules can pay a hundred times the usual


class Opponents:
    """The entries of a config's `opponents`, by their number."""

    def __init__(self, config: Config, target: PlayerSpec | None = None) -> None:
        if TARGET in config.opponents and target is None:
            raise InputError(f"only `romme exploit` can play against the opponent {TARGET!r}")
        self.names = list(config.opponents)
        # None stands for one of the trainer's own networks.
        known = {name: parse_player(name) for name in config.other_players} | {TARGET: target}
        self.specs = [known.get(name) for name in self.names]
        self.judges = {name: parse_player(name) for name in config.evaluation_opponents}
        for spec in self.judges.values():
            spec.read_files()  # refuses a missing one before the run has a folder
        self._weights, self._hardness = np.array([*config.opponents.values()]), config.hardness
        self._players = players = [None if spec is None else spec.build() for spec in self.specs]
        # The trainer asks these itself, once for all tables.
        self.agents = {
            entry: player
            for entry, player in enumerate(players)
            if isinstance(player, Agent)
            and self.names[entry] != TARGET
            and player.heeds_standing
            and player.strategy == config.strategy
        }
        self.leads = np.zeros(len(self.names))  # the learner's mean reward

    def roster(self) -> list[Player | None]:
        """For the batch. None leaves an entry's decisions to the trainer."""
        return [None if entry in self.agents else one for entry, one in enumerate(self._players)]

    def shares(self) -> Array:
        """Prioritised self-play: the further ahead of an opponent, the rarer the meeting."""
        return self._weights * np.exp(-self._hardness * self.leads.clip(-1, 1))

    def note(self, entries: Array, rewards: Array) -> None:
        """Of finished rounds."""
        rounds = np.bincount(entries, minlength=len(self.names))
        totals = np.bincount(entries, rewards.clip(-LARGEST_LEAD, LARGEST_LEAD), len(self.names))
        self.leads += (totals - rounds * self.leads) / np.maximum(rounds, ROUNDS_REMEMBERED)
