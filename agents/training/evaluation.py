"""How an agent does, and what it does, on deals that training never sees."""

import math
from typing import Any

import numpy as np

from agents import ranks
from agents.model.agent import Agent
from agents.training.config import SELF, SNAPSHOTS, Config
from agents.training.opponents import Target, opponent
from romme_env import Result, Rules, play_deals, rotations
from romme_env.core.arrays import Array
from romme_env.core.rounds import people_in
from romme_env.players import BOTS
from romme_env.sim.duplicate import ROBBING_SHARE

# About so many rounds make a match that is played to a target.
_ROUNDS_TO_TARGET = 12
_BEHAVIOUR_AGAINST = "counter"


def episodes_for(rounds: int, config: Config, rules: Rules) -> int:
    """How many episodes are about as much play as so many rounds; fewer in a short run."""
    length = 1 if config.episode == "round" else rules.match_rounds or _ROUNDS_TO_TARGET
    share = config.evaluation_share * (ROBBING_SHARE if rules.table == "rob" else 1)
    return math.ceil(rounds * share / length)


def evaluate(agent: Agent, config: Config, target: Target = None) -> dict[str, float]:
    """Metrics by their TensorBoard tags. The deals are the same each time, to steady the curves."""
    names = [name for name in dict.fromkeys([*BOTS, *config.opponents]) if name != SNAPSHOTS]
    own = names[ranks.rank() :: ranks.count()]
    shares = ranks.each(lambda: [_against(name, agent, config, target) for name in own])
    return {tag: float(one[tag]) for share in shares for one in share for tag in one}


def _against(name: str, agent: Agent, config: Config, target: Target) -> dict[str, Any]:
    rules = agent.rulesets[0]
    places = people_in(rules, config.players, config.episode)
    seatings = [[0] * places] if name == SELF else rotations([0] + [1] * (places - 1))
    deals = math.ceil(episodes_for(config.evaluation_rounds, config, rules) / len(seatings))
    players = [agent] if name == SELF else [agent, opponent(name, target) or agent]
    result = play_deals(
        players,
        seatings,
        deals,
        rules,
        seed=config.seed,
        episode=config.episode,
        stream="evaluation",
    )
    is_own = np.array(seatings) == 0
    if name == SELF:
        return _behaviour(result, is_own, "self_play")
    return (_behaviour(result, is_own, "behaviour") if name == _BEHAVIOUR_AGAINST else {}) | {
        f"margin/{name}": result.margins[:, is_own].mean(),
        f"win_rate/{name}": result.won[:, is_own].mean(),
    }


def _behaviour(result: Result, is_own: Array, group: str) -> dict[str, Any]:
    opening_turns, went_out = result.opening_turn[:, is_own], result.hand_points == 0
    has_opened = opening_turns >= 0
    metrics = {
        "opening_rate": has_opened.mean(),
        "jokers_held": result.jokers_held[:, is_own].mean(),
        "hand_romme_rate": (result.hand_romme & (went_out & is_own).any(axis=-1)).mean(),
        "turns": result.turns.mean(),
    }
    if has_opened.any():
        metrics["opening_turn"] = opening_turns[has_opened].mean()
    return {f"{group}/{name}": value for name, value in metrics.items()}
