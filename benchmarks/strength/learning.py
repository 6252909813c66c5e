"""Whether the trainer's defaults learn, from random weights, under every preset."""

from tempfile import TemporaryDirectory

import agents
from agents.training.folders import CHECKPOINTS
from benchmarks.strength.duels import duel
from benchmarks.support.page import Figures
from romme_env import PRESETS, load_rules

STEPS = 245_760
ROUNDS = 1_000


def row(preset: str, scale: float) -> list[str]:
    rules = load_rules(preset)
    with TemporaryDirectory() as folder:
        run = agents.train(
            rules=preset, steps=max(1, round(STEPS * scale)), evaluation_rounds=1, out=folder
        )
        first, *_, last = sorted((run / CHECKPOINTS).iterdir())
        duels = [
            duel(str(agent), "greedy", rules, rules.min_players, ROUNDS * scale, robbing_share=1)
            for agent in (first, last)
        ]
    return [f"`{preset}`", *map(str, duels), f"{duels[0].rounds:,}"]


def measure(scale: float) -> Figures:
    headers = ["preset", "untrained", f"after {STEPS * scale:,.0f} steps", "rounds"]
    return Figures(headers, [row(preset, scale) for preset in PRESETS], ("torch",))
