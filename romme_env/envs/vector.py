"""The compiled batch of `Romme-v1` and `Romme-v0`, as `gymnasium.make_vec` makes it."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from romme_env.core import rounds
from romme_env.core.errors import InputError, one_of, whole_number
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.record import Array
from romme_env.envs import learners
from romme_env.envs.learners import DEFAULT_OPPONENT, FINAL_MASK, Observed
from romme_env.envs.tables import OUTCOMES, RENDER_FPS, RENDER_MODES, End
from romme_env.sim.steps import Final, Step

_MODES = [mode.value for mode in AutoresetMode]


class RommeVectorEnv(VectorEnv[Any, Any, Any]):
    """docs/environment.md explains the options."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponents: Any = DEFAULT_OPPONENT,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, _MODES))
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._most_steps = None
        if max_episode_steps not in (None, -1):  # Gymnasium's two words for no limit
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self._tables = learners.learners_tables(num_envs, opponents, options)
        self.num_envs, self.render_mode = self._tables.batch.num_games, self._tables.render_mode
        self.single_observation_space = learners.observation_space(self._tables)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seeding, self._lengths = learners.Seeding(self), np.zeros(self.num_envs, np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be one True or False for each of {self.num_envs}")
        if seed is not None and not chosen.all():
            raise InputError("one seed covers all games, so it cannot go with a reset_mask")
        super().reset(seed=None if seed is None else rounds.checked_seed(seed))
        self._lengths[chosen] = 0
        if chosen.all():
            step = self._tables.reset(self._seeding.for_reset(self))
        else:
            step = self._tables.restart(np.flatnonzero(chosen))
        return self._report(step, np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        in_play = None
        if self._ends:
            if self.autoreset_mode == AutoresetMode.DISABLED:
                raise InputError(f"game {min(self._ends)} is over; reset it with a reset_mask")
            in_play = np.ones(self.num_envs, bool)
            in_play[list(self._ends)] = False
        step, is_illegal = self._tables.step(actions, in_play)
        rewards = learners.learners_rewards(step, self._tables.ends)
        truncated = np.zeros(self.num_envs, bool)
        if self._most_steps:
            self._lengths += 1 if in_play is None else in_play
            truncated = self._lengths >= self._most_steps
            if len(running := np.flatnonzero(truncated & ~step.done)):
                fresh = self._tables.cut_short(running)
                step = replace(fresh, turn_ended=step.turn_ended, done=step.done, final=step.final)
            self._lengths[truncated | step.done] = 0
        observations, infos = self._report(step, is_illegal)
        return observations, rewards, step.done, truncated, infos

    @property
    def _ends(self) -> dict[int, End]:
        """The games that show the end of an episode, and not yet the next one."""
        return {} if self.autoreset_mode == AutoresetMode.SAME_STEP else self._tables.ends

    def action_masks(self) -> Array:
        masks = self._tables.masks.copy()
        masks[list(self._ends)] = FINAL_MASK
        return masks

    def hidden_states(self) -> Array:
        """For critics: what the learners may not know. Zeros where an episode has just ended."""
        return self._tables.hidden_states(self._ends)

    def render(self) -> Any:
        frames = self._tables.render(self._ends)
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

    def _final_infos(self, infos: dict[str, Any], outcomes: dict[str, Array]) -> dict[str, Any]:
        """Under `SAME_STEP`. It takes the flags of the last action out of the new episodes."""
        has_ended, observed = np.zeros(self.num_envs, bool), np.full(self.num_envs, None)
        last = {key: infos[key].copy() for key in infos if not key.startswith("_")}
        for game, end in self._tables.ends.items():
            has_ended[game], observed[game] = True, learners.last_observed(end).packed()
            last["action_mask"][game], last["player"][game] = FINAL_MASK, end.learner
            infos["turn_ended"][game] = infos["illegal_action"][game] = False
        last |= {f"_{key}": has_ended.copy() for key in last} | outcomes
        flags = {"_final_obs": has_ended, "_final_info": has_ended.copy()}
        return {"final_obs": observed, "final_info": last} | flags

    def _report(self, step: Step, is_illegal: Array) -> tuple[Any, dict[str, Any]]:
        infos: dict[str, Any] = {
            "action_mask": self.action_masks(),
            "player": step.learners,
            "turn_ended": step.turn_ended,
            "illegal_action": is_illegal,
        }
        infos |= {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
        for game, end in self._ends.items():
            step.observations[game], history = end.seen_by(end.learner)
            if step.histories is not None:
                step.histories[game] = history
            infos["player"][game] = end.learner
        outcomes = {} if step.final is None else self._outcomes(step.final)
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            infos |= outcomes
        elif self._tables.ends:
            infos |= self._final_infos(infos, outcomes)
        if self.render_mode == "human":
            self.render()
        return Observed(step.observations, step.histories).packed(), infos
