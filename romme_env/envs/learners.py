"""One learner at each table, against opponents: the common part of the single-agent adapters."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from romme_env.engine.actions import ACTIONS, PASS
from romme_env.engine.compiler.record import Array
from romme_env.envs.tables import End, Tables
from romme_env.players.protocol import as_player
from romme_env.sim.batch import Step

DEFAULT_OPPONENT = "greedy"

# After the end, one action stays legal, so that a masked softmax is still defined.
FINAL_MASK = (np.arange(ACTIONS) == PASS).astype(np.int8)


class Sight(NamedTuple):
    observation: Array
    history: Array | None

    def packed(self) -> Any:
        """In the form of `observation_space`."""
        return self.observation if self.history is None else self._asdict()


def learners_tables(count: int, opponents: Any, options: dict[str, Any]) -> Tables:
    entries = opponents if isinstance(opponents, list | tuple) else [opponents]
    return Tables(count, [as_player(entry) for entry in entries], **options)


def observation_space(tables: Tables) -> spaces.Space[Any]:
    parts = tables.observation_spaces()
    return spaces.Dict(parts) if tables.history else parts["observation"]


def last_sight(end: End) -> Sight:
    history = None if end.histories is None else end.histories[end.learner].copy()
    return Sight(end.observations[end.learner].copy(), history)


def learners_rewards(step: Step, ends: dict[int, End]) -> Array:
    rewards = step.rewards[np.arange(len(step.rewards)), step.learners]
    for game, end in ends.items():
        rewards[game] = step.rewards[game, end.learner]
    return rewards
