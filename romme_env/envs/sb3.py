"""The compiled batch of `Romme-v0` for Stable-Baselines3, which has its own vector interface."""

import warnings
from typing import Any

from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, tile_images

from romme_env.core.errors import InputError, unknown
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.record import Array
from romme_env.envs import learners
from romme_env.envs.learners import DEFAULT_OPPONENT, NO_OUTCOME, Observed
from romme_env.envs.tables import RENDER_FPS, RENDER_MODES


class RommeVecEnv(VecEnv):
    """An episode's last step already shows the next one, and has `terminal_observation` in info."""

    def __init__(
        self, num_envs: int = 1, *, opponents: Any = DEFAULT_OPPONENT, **options: Any
    ) -> None:
        self._tables = tables = learners.learners_tables(num_envs, opponents, options)
        self._actions: Any = None
        self.render_mode = tables.render_mode
        super().__init__(
            tables.batch.num_games, learners.observation_space(tables), spaces.Discrete(ACTIONS)
        )
        metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
        self.metadata = metadata

    def reset(self) -> Any:
        step = self._tables.reset(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        if self.render_mode == "human":
            self.render()
        return Observed(step.observations, step.histories).packed()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        step, is_illegal = self._tables.step(self._actions)
        columns = step.learners.tolist(), step.turn_ended.tolist(), is_illegal.tolist()
        infos: list[dict[str, Any]] = [
            {"player": player, "turn_ended": turn_ended, "illegal_action": forfeited}
            for player, turn_ended, forfeited in zip(*columns, strict=True)
        ]
        for game, end in self._tables.ends.items():
            infos[game] |= (end.outcome(end.learner) or NO_OUTCOME) | {
                "player": end.learner,
                "terminal_observation": learners.last_observed(end).packed(),
                "TimeLimit.truncated": False,
            }
        if self.render_mode == "human":
            self.render()
        rewards = learners.learners_rewards(step, self._tables.ends)
        return Observed(step.observations, step.histories).packed(), rewards, step.done, infos

    def action_masks(self) -> Array:
        return self._tables.masks.copy()

    def hidden_states(self) -> Array:
        """For critics: what the learners may not know."""
        return self._tables.hidden_states({})

    def render(self, mode: str | None = None) -> Any:
        frames = self._tables.render({})
        return tile_images(frames) if frames and self.render_mode == "rgb_array" else frames

    def get_images(self) -> list[Any]:
        if self.render_mode != "rgb_array":
            warnings.warn('For images, pass render_mode="rgb_array".', stacklevel=2)
            return [None] * self.num_envs
        return self._tables.render({}) or []

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"cannot set {attr_name!r}: the games are one batch, not separate envs")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        methods = {"action_masks": self.action_masks, "hidden_state": self.hidden_states}
        if method_name not in methods:
            raise unknown("method", method_name, methods)
        rows = methods[method_name](*args, **kwargs)
        return [rows[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
