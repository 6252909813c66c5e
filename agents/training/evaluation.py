"""How an agent does, and what it does, on deals that training never sees."""

import math

import numpy as np

from agents.model.agent import Agent
from agents.training.config import Config
from agents.training.rollouts import Target, opponent
from romme_env import Rules, play_deals, rotations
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
    rules = agent.rulesets[0]
    places = people_in(rules, config.players, config.episode)
    seatings = rotations([0] + [1] * (places - 1))
    deals = math.ceil(episodes_for(config.evaluation_rounds, config, rules) / places)
    is_own = np.array(seatings) == 0
    metrics = {}
    for name in dict.fromkeys([*BOTS, *config.opponents]):
        if (other := opponent(name, target)) is None:
            continue
        result = play_deals(
            [agent, other],
            seatings,
            deals,
            rules,
            seed=config.seed,
            episode=config.episode,
            stream="evaluation",
        )
        metrics[f"margin/{name}"] = result.margins[:, is_own].mean()
        metrics[f"win_rate/{name}"] = result.won[:, is_own].mean()
        if name == _BEHAVIOUR_AGAINST:
            opening_turns, went_out = (
                result.opening_turn[:, is_own],
                result.hand_points[:, is_own] == 0,
            )
            has_opened = opening_turns >= 0
            if has_opened.any():
                metrics["behaviour/opening_turn"] = opening_turns[has_opened].mean()
            metrics["behaviour/opening_rate"] = has_opened.mean()
            metrics["behaviour/jokers_held"] = result.jokers_held[:, is_own].mean()
            metrics["behaviour/hand_romme_rate"] = (result.hand_romme & went_out).mean()
            metrics["behaviour/turns"] = result.turns.mean()
    return {tag: float(value) for tag, value in metrics.items()}
