"""What each part of the network is worth, at equal training time."""

import json
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import agents
from agents.evaluation.statistics import Estimate, over_runs
from benchmarks.strength.duels import duel
from benchmarks.support.measuring import side_by_side
from benchmarks.support.page import DOCS, Table, rounded
from romme_env import load_rules

CONFIG = DOCS.parent / "configs" / "pretraining.toml"
MINUTES, ROUNDS, SEEDS = 1.0, 4_000, 4
PRESETS = ("classic", "schmidt")
CHANGES: dict[str, dict[str, Any]] = {
    "nothing": {},
    "what `play-best` would leave": {"without_inputs": ["best*", "pickup.*"]},
    "the waits": {"without_inputs": ["waits.*"]},
    "the stakes": {"without_inputs": ["stakes.*"]},
    "the order of discards": {"without_inputs": ["beside_*"]},
    "the belief": {"belief_coef": 0.0},
    "the further block": {"blocks": 0},
}


def run(changes: dict[str, Any], scale: float, first_seed: int, seed: int) -> list[float]:
    """The steps reached, and the margins over the network that it began as."""
    settings = {"minutes": MINUTES * scale, "seed": first_seed + seed, "evaluation_rounds": 1}
    with TemporaryDirectory() as out:
        folder = agents.train(CONFIG, out=out, workers=1, **settings, **changes)
        duels = [duel(out, "pretrained-v1", load_rules(one), 2, ROUNDS * scale) for one in PRESETS]
        steps = json.loads((folder / "run.json").read_bytes())["steps"]
    return [steps, *(one.margin for one in duels)]


def over_seeds(margins: np.ndarray) -> str:
    mean = margins.mean()
    return "{:+.1f} [{:+.1f}, {:+.1f}]".format(*over_runs(Estimate(mean, mean, mean), [margins]))


def measure(scale: float) -> Table:
    rows = []
    with side_by_side(2) as call:
        for name, changes in CHANGES.items():
            runs = [one for first in range(0, SEEDS, 2) for one in call(run, changes, scale, first)]
            steps, *margins = np.transpose(runs)
            keys = ", ".join(f"`{key} = {json.dumps(value)}`" for key, value in changes.items())
            rows.append([name, keys, rounded(steps.mean()), *map(over_seeds, margins)])
    note = (
        f"{SEEDS} runs of {60 * MINUTES * scale:g} s on one core for each row, and "
        f"{ROUNDS * scale:,.0f} rounds for each run and preset. Intervals are over the runs."
    )
    return Table(
        ["left out", "by", "steps", *(f"`{one}`" for one in PRESETS)], rows, ("torch",), note
    )
