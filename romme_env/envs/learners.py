"""One learner at each table, against opponents: the common part of the single-agent adapters."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random

from romme_env.core.rounds import LARGEST_SEED, checked_seed
from romme_env.engine.actions import ACTIONS, PASS
from romme_env.engine.compiler.record import Array
from romme_env.envs.tables import End, Tables
from romme_env.players import as_player
from romme_env.sim.steps import Step

DEFAULT_OPPONENT = "greedy"
NO_OUTCOME = {"score": np.nan, "margin": np.nan, "won": False}

# After the end, one action stays legal, so that a masked softmax is still defined.
FINAL_MASK = (np.arange(ACTIONS) == PASS).astype(np.int8)


class Observed(NamedTuple):
    observation: Array
    history: Array | None

    def packed(self) -> Any:
        """In the form of `observation_space`."""
        return self.observation if self.history is None else self._asdict()


class Seeding:
    """Deals follow an environment's `np_random`, so that its `np_random_seed` repeats them."""

    def __init__(self, env: Any) -> None:
        env._np_random, env._np_random_seed = np_random(checked_seed(None))
        self._followed: np.random.Generator | None = None

    def for_reset(self, env: Any) -> int | None:
        """None while the sequence of deals goes on."""
        if env.np_random is self._followed:
            return None
        self._followed = env.np_random
        is_known = env.np_random_seed >= 0
        return env.np_random_seed if is_known else int(env.np_random.integers(LARGEST_SEED))


def learners_tables(count: int, opponents: Any, options: dict[str, Any]) -> Tables:
    entries = opponents if isinstance(opponents, list | tuple) else [opponents]
    return Tables(count, [as_player(entry) for entry in entries], **options)


def observation_space(tables: Tables) -> spaces.Space[Any]:
    parts = tables.observation_spaces()
    return spaces.Dict(parts) if tables.history else parts["observation"]


def last_observed(end: End) -> Observed:
    return Observed(*end.seen_by(end.learner))


def learners_rewards(step: Step, ends: dict[int, End]) -> Array:
    rewards = step.rewards[np.arange(len(step.rewards)), step.learners]
    for game, end in ends.items():
        rewards[game] = step.rewards[game, end.learner]
    return rewards
