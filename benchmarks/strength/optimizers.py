"""How far the default training gets in equal time, under each optimizer."""

import time
from tempfile import TemporaryDirectory

import torch

from agents.training.config import load_config
from agents.training.runs import Run
from benchmarks.strength.duels import duel
from benchmarks.support.measuring import in_processes
from benchmarks.support.page import Figures, rounded

SEEDS, SECONDS, ROUNDS = (1, 2, 3), 60, 6000
OPTIMIZERS = ("muon", "adam")


def cell(optimizer: str, seed: int, scale: float) -> tuple[str, int]:
    """The margin, and the steps that the time allowed."""
    torch.set_num_threads(1)
    with TemporaryDirectory() as folder:
        run = Run.start(load_config(optimizer=optimizer, seed=seed), folder)
    began = time.process_time()
    while not run.learner.steps or time.process_time() - began < SECONDS * scale:
        run.learner.iterate()
    margin = duel(run.agent, "pretrained-v1", run.rules, 2, max(4, ROUNDS * scale)).margin
    return margin.text("+.1f"), run.learner.steps


def measure(scale: float) -> Figures:
    by_seed = [in_processes(cell, [(one, seed, scale) for one in OPTIMIZERS]) for seed in SEEDS]
    rows = []
    for name, cells in zip(OPTIMIZERS, zip(*by_seed, strict=True), strict=True):
        margins, steps = zip(*cells, strict=True)
        rows.append([f"`{name}`", *margins, rounded(sum(steps) / len(steps))])
    headers = ["optimizer", *(f"seed {seed}" for seed in SEEDS), "mean steps"]
    note = (
        f"Margins over `pretrained-v1` in {ROUNDS * scale:,.0f} rounds of two-player `classic`, "
        f"after {SECONDS * scale:g} s of one core."
    )
    return Figures(headers, rows, note)
