"""The compiled batch of `Romme-v1` for Tianshou, whose collector expects a list of environments."""

from typing import Any

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.errors import InputError
from romme_env.envs.vector import RommeVectorEnv


class TianshouEnv:
    """It serves collecting by steps, where all games move together."""

    is_async = False

    def __init__(self, num_envs: int, seed: int | None, **options: Any) -> None:
        options = {"observation": "features"} | options
        self._envs = RommeVectorEnv(num_envs, autoreset_mode="Disabled", **options)
        self._envs.reset(seed=seed)
        self.action_space = self._envs.single_action_space
        self.observation_space = self._envs.single_observation_space

    def __len__(self) -> int:
        return self._envs.num_envs

    def reset(self, env_id: Any = None) -> tuple[Array, Array]:
        chosen, games = np.zeros(len(self), bool), slice(None) if env_id is None else env_id
        chosen[games] = True
        seen = self._envs.reset(options={"reset_mask": chosen})[0][games]
        return seen, np.full(len(seen), {})

    def step(self, actions: Array, env_id: Any = None) -> tuple[Any, ...]:
        if len(actions) != len(self):
            raise InputError("all games move together, so collect by n_step, not by n_episode")
        return *self._envs.step(actions)[:4], np.full(len(self), {})

    def close(self) -> None:
        """There is nothing to release."""
