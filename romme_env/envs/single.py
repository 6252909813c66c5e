"""`Romme-v1` and `Romme-v0`: one learner against opponents."""

from typing import Any

import gymnasium

from romme_env.core import rounds
from romme_env.core.errors import InputError
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.record import Array
from romme_env.envs import learners
from romme_env.envs.learners import DEFAULT_OPPONENT, FINAL_MASK, NO_OUTCOME, Observed
from romme_env.envs.tables import RENDER_FPS, RENDER_MODES
from romme_env.sim.steps import Step


class _Forfeit(dict[str, Any]):
    """It has no outcome, but SB3's `Monitor` asks every ending for its `info_keywords`."""

    def __missing__(self, key: str) -> Any:
        return NO_OUTCOME[key]


class RommeEnv(gymnasium.Env[Any, Any]):
    """docs/environment.md explains the options."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, *, opponents: Any = DEFAULT_OPPONENT, **options: Any) -> None:
        self._tables = learners.learners_tables(1, opponents, options)
        self.render_mode = self._tables.render_mode
        self.observation_space = learners.observation_space(self._tables)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._seeding = learners.Seeding(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=None if seed is None else rounds.checked_seed(seed))
        step = self._tables.reset(self._seeding.for_reset(self))
        observation, _, info = self._report(step, is_illegal=False)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._tables.ends:
            raise InputError("the episode is over; call reset()")
        step, is_illegal = self._tables.step([action])
        observation, reward, info = self._report(step, bool(is_illegal[0]))
        return observation, reward, bool(self._tables.ends), False, info

    def action_masks(self) -> Array:
        return (FINAL_MASK if self._tables.ends else self._tables.masks[0]).copy()

    def hidden_state(self) -> Array:
        """For critics: what the learner may not know. Zeros once the episode is over."""
        return self._tables.hidden_states(self._tables.ends)[0]

    def render(self) -> Any:
        frames = self._tables.render(self._tables.ends)
        return None if frames is None else frames[0]

    def _report(self, step: Step, is_illegal: bool) -> tuple[Any, float, dict[str, Any]]:
        end = self._tables.ends.get(0)
        learner = int(step.learners[0]) if end is None else end.learner
        info = {
            "action_mask": self.action_masks(),
            "player": learner,
            "turn_ended": bool(step.turn_ended[0]),
            "illegal_action": is_illegal,
        }
        if end is None:
            history = None if step.histories is None else step.histories[0]
            observed = Observed(step.observations[0], history)
        else:
            observed = learners.last_observed(end)
            info |= end.outcome(learner)
        if self.render_mode == "human":
            self.render()
        return (
            observed.packed(),
            float(step.rewards[0, learner]),
            _Forfeit(info) if is_illegal else info,
        )
