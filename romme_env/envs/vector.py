"""The compiled batch of `Romme-v0`, as `gymnasium.make_vec` makes it."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from romme_env.core import rounds
from romme_env.core.errors import InputError
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.record import Array
from romme_env.envs import learners
from romme_env.envs.learners import DEFAULT_OPPONENT, FINAL_MASK, Sight
from romme_env.envs.tables import OUTCOMES, RENDER_FPS, RENDER_MODES
from romme_env.sim.batch import Final, Step


class RommeVectorEnv(VectorEnv[Any, Any, Any]):
    """The step after an episode's last one ignores the action, and starts the next episode."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self, num_envs: int = 1, *, opponents: Any = DEFAULT_OPPONENT, **options: Any
    ) -> None:
        self._tables = learners.learners_tables(num_envs, opponents, options)
        self.num_envs, self.render_mode = self._tables.batch.num_games, self._tables.render_mode
        self.single_observation_space = learners.observation_space(self._tables)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise InputError("reset_mask is not supported: episodes start again by themselves")
        super().reset(seed=None if seed is None else rounds.checked_seed(seed))
        return self._report(self._tables.reset(seed), np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        in_play = None
        if self._tables.ends:
            in_play = np.ones(self.num_envs, bool)
            in_play[list(self._tables.ends)] = False
        step, is_illegal = self._tables.step(actions, in_play)
        rewards = learners.learners_rewards(step, self._tables.ends)
        observations, infos = self._report(step, is_illegal)
        return observations, rewards, step.done, np.zeros(self.num_envs, bool), infos

    def action_masks(self) -> Array:
        masks = self._tables.masks.copy()
        masks[list(self._tables.ends)] = FINAL_MASK
        return masks

    def hidden_states(self) -> Array:
        """For critics: what the learners may not know. Zeros where an episode has just ended."""
        return self._tables.hidden_states(self._tables.ends)

    def render(self) -> Any:
        frames = self._tables.render(self._tables.ends)
        return None if frames is None else tuple(frames)

    def _outcomes(self, final: Final) -> dict[str, Array]:
        """In Gymnasium's form: each array has flags beside it, for the games where it counts."""
        result, places = final.result, np.arange(len(final.games))
        infos: dict[str, Any] = {}
        figures = result.scores.astype(np.int64), result.margins, result.won
        for name, by_player in zip(OUTCOMES, figures, strict=True):
            values, flags = np.zeros(self.num_envs, by_player.dtype), np.zeros(self.num_envs, bool)
            values[final.games], flags[final.games] = by_player[places, final.learners], True
            infos |= {name: values, f"_{name}": flags}
        return infos

    def _report(self, step: Step, is_illegal: Array) -> tuple[Any, dict[str, Any]]:
        infos: dict[str, Any] = {
            "action_mask": self.action_masks(),
            "player": step.learners,
            "turn_ended": step.turn_ended,
            "illegal_action": is_illegal,
        }
        infos |= {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
        for game, end in self._tables.ends.items():
            step.observations[game] = end.observations[end.learner]
            if step.histories is not None and end.histories is not None:
                step.histories[game] = end.histories[end.learner]
            infos["player"][game] = end.learner
        if step.final is not None:
            infos |= self._outcomes(step.final)
        if self.render_mode == "human":
            self.render()
        return Sight(step.observations, step.histories).packed(), infos
