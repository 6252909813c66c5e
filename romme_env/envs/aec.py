"""Rommé for PettingZoo: the caller decides for every player."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from romme_env.core.errors import IllegalAction, InputError, unknown
from romme_env.core.observations import PLAIN
from romme_env.core.rules import DEFAULT_PRESET, RulesLike
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import KINDS, MAX_JOKERS, MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.envs.tables import RENDER_FPS, RENDER_MODES, Tables
from romme_env.sim.steps import Step

STATE_SIZE = PLAIN.size + (MAX_SEATS + 1) * KINDS
_STATE_BOUNDS = PLAIN.bounds[0], max(PLAIN.bounds[1], MAX_JOKERS)


class RommeAECEnv(AECEnv):
    """`player_0` moves first. In a match, players keep their names while the deal moves on."""

    metadata = {  # noqa: RUF012
        "name": "romme_v0",
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self, rules: RulesLike = DEFAULT_PRESET, players: int | None = None, **options: Any
    ) -> None:
        super().__init__()
        self._tables = tables = Tables(1, None, rules, players, **options)
        if isinstance(players, list | tuple | range):
            raise InputError("PettingZoo needs the same agents in each episode, so give one size")
        self.render_mode = tables.render_mode
        self.possible_agents = [f"player_{number}" for number in range(tables.batch.players)]
        self.agents: list[str] = []
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                tables.observation_spaces() | {"action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8)}
            )
            for agent in self.possible_agents
        }
        self.state_space = spaces.Box(*_STATE_BOUNDS, (STATE_SIZE,), np.float32)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        step = self._tables.reset(seed)
        self.agents = self.possible_agents.copy()
        self.truncations = dict.fromkeys(self.agents, False)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._report(step, None, is_illegal=False)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("no episode is in play; call reset()")
        mover = self.agent_selection
        if self.terminations[mover]:
            if action is not None:
                raise IllegalAction(f"the episode is over, so {mover} must step with None")
            self._was_dead_step(None)
            return
        step, is_illegal = self._tables.step([action])
        self._cumulative_rewards[mover] = 0.0
        self._report(step, mover, bool(is_illegal[0]))

    def observe(self, agent: str) -> dict[str, Array]:
        if agent not in self.possible_agents:
            raise unknown("agent", agent, self.possible_agents)
        player, tables = self.possible_agents.index(agent), self._tables
        mask, end = tables.masks[0], tables.ends.get(0)
        if end is not None:
            observation, history = end.seen_by(player)
        elif agent == self.agent_selection:
            observation = self._step.observations[0]
            history = None if self._step.histories is None else self._step.histories[0]
        else:
            observation, histories = tables.batch.observe(player)[0], tables.batch.histories(player)
            history = None if histories is None else histories[0]
        is_to_move = end is None and agent == self.agent_selection
        seen = {
            "observation": observation.copy(),
            "action_mask": mask.copy() if is_to_move else np.zeros_like(mask),
        }
        return seen if history is None else seen | {"history": history.copy()}

    def hidden_state(self) -> Array:
        """For critics: what the agent to move may not know. Zeros once the episode is over."""
        return self._tables.hidden_states(self._tables.ends)[0]

    def state(self) -> Array:
        """The mover's plain observation, and then the hidden state. Zeros after the end."""
        seen = self._tables.batch.views().observations[0] * (not self._tables.ends)
        return np.append(seen, self.hidden_state())

    def render(self) -> Any:
        frames = self._tables.render(self._tables.ends)
        return None if frames is None else frames[0]

    def close(self) -> None:
        """There is nothing to release."""

    def _report(self, step: Step, mover: str | None, is_illegal: bool) -> None:
        end = self._tables.ends.get(0)
        self._step = step
        self.rewards = dict(zip(self.agents, step.rewards[0].tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, end is not None)
        self._accumulate_rewards()
        if mover is None:
            self.infos = {agent: _info(False, False) for agent in self.agents}
        else:
            # An agent reads its info at its next move, so the flags describe its own last action.
            self.infos = self.infos | {mover: _info(bool(step.turn_ended[0]), is_illegal)}
        if end is None:
            self.agent_selection = self.agents[step.to_move[0]]
        else:
            self.infos = {
                agent: self.infos[agent] | end.outcome(player)
                for player, agent in enumerate(self.agents)
            }
        if self.render_mode == "human":
            self.render()


def _info(turn_ended: bool, is_illegal: bool) -> dict[str, Any]:
    """TorchRL needs the same keys at every step, so the outcome is zeros until there is one."""
    flags = {"turn_ended": turn_ended, "illegal_action": is_illegal}
    return flags | {"score": 0, "margin": 0.0, "won": False}
