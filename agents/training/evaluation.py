"""How an agent does, and what it does, on deals that training never sees."""

import math

from agents.evaluation.duels import Duel
from agents.evaluation.parallel import chunks
from agents.evaluation.runner import Evaluator
from agents.evaluation.tally import Tally
from agents.model.agent import Agent
from agents.spec import parse_player
from agents.training.config import SELF, SNAPSHOTS, Config
from agents.training.opponents import Opponents
from romme_env import Rules
from romme_env.core.rounds import people_in
from romme_env.sim.duplicate import GAMES_AT_ONCE, ROBBING_SHARE

# About so many rounds make a match that is played to a target.
_ROUNDS_TO_TARGET = 12
# The opponents against which the agent's behaviour is plotted too, and under which tags.
_BEHAVIOUR = {"counter": "behaviour", SELF: "self_play"}


def episodes_for(rounds: int, config: Config, rules: Rules, shortest: float = 0) -> int:
    """How many episodes are about as much play as so many rounds.

    A short run gets fewer, but at least the share `shortest` of them.
    """
    length = 1 if config.episode == "round" else rules.match_rounds or _ROUNDS_TO_TARGET
    share = max(config.evaluation_share, shortest) * (ROBBING_SHARE if rules.table == "rob" else 1)
    return math.ceil(rounds * share / length)


def evaluate(agent: Agent, config: Config, opponents: Opponents) -> dict[str, float]:
    """Metrics by their TensorBoard tags. The deals are the same each time, to steady the curves."""
    own, rules = parse_player(agent), agent.experience.rulesets[0]
    others = opponents.judges | dict(zip(opponents.names, opponents.specs, strict=True))
    setting = rules, people_in(rules, config.players, config.episode), config.seed
    duels = {
        name: Duel((own, other) if other else (own,), *setting, "evaluation", config.episode)
        for name, other in others.items()
        if name != SNAPSHOTS
    }
    episodes = episodes_for(config.evaluation_rounds, config, rules)
    tasks = (
        (duel, deals)
        for duel in duels.values()
        for deals in chunks(range(max(2, math.ceil(episodes / len(duel.seatings)))), GAMES_AT_ONCE)
    )
    evaluator = Evaluator(1, config.move_time)
    evaluator.play(list(duels.values()), tasks)
    evaluator.ending.check()

    metrics: dict[str, float] = {}
    for name, duel in duels.items():
        tally = evaluator.tallies[duel]
        if name in _BEHAVIOUR:
            metrics |= {f"{_BEHAVIOUR[name]}/{key}": one for key, one in _behaviour(tally).items()}
        if name != SELF:
            for key in ("margin", "win_rate"):
                ends = (f"{key}{end}/{name}" for end in ("", "_low", "_high"))
                metrics |= dict(zip(ends, map(float, tally.estimate(key)), strict=True))
    return metrics


def _behaviour(tally: Tally) -> dict[str, float]:
    names = ("opening_rate", "jokers_held", "hand_romme_rate", "turns")
    metrics = {name: float(tally.mean(name)) for name in names}
    if metrics["opening_rate"]:
        metrics["opening_turn"] = float(tally.mean("opening_turns")) / metrics["opening_rate"]
    return metrics
