"""Time and memory of a job and of ten times that job, training among them."""

import itertools
import json
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

from benchmarks.speed import workloads
from benchmarks.support.measuring import in_new_process
from benchmarks.support.page import Table, figure, verdict
from romme_lab.tournament import tournament

TRAINING_SPEED, TRAINING_MB = 15_000, 2000
# How much more time for each unit of work, and how much more memory, still counts as the same.
TIME_SLACK, MEMORY_SLACK = 1.25, 1.1


def play_tournament(rounds: int) -> tuple[int, float]:
    """Each job gives the size that it really had, and its seconds without start-up."""
    tournament(["greedy", "counter"], games=4, workers=1)
    began = time.perf_counter()
    result = tournament(["greedy", "counter"], games=rounds, workers=1)
    return result["games"], time.perf_counter() - began


def step_batch(decisions: int) -> tuple[int, float]:
    steps = workloads.batch(0)
    next(steps)
    began = time.perf_counter()
    done = sum(one for one, _ in itertools.islice(steps, 1 + decisions // workloads.GAMES))
    return done, time.perf_counter() - began


def train(decisions: int) -> tuple[int, float]:
    import agents  # here, so that torch adds nothing to the memory of the other jobs

    with TemporaryDirectory() as folder:
        run = json.loads((agents.train(steps=decisions, out=folder) / "run.json").read_bytes())
    return run["steps"], run["seconds"]


JOBS: list[tuple[str, Callable[[int], tuple[int, float]], int]] = [
    ("a tournament's rounds", play_tournament, 5000),
    ("a batch's decisions", step_batch, 200_000),
    ("training decisions", train, 81_920),
]


def measure(scale: float) -> Table:
    rows, note = [], ""
    for name, job, least in JOBS:
        ((size, seconds), memory), ((more, longer), peak) = (
            in_new_process(job, max(1, round(least * factor * scale))) for factor in (1, 10)
        )
        is_linear = longer / more <= TIME_SLACK * seconds / size and peak <= MEMORY_SLACK * memory
        costs = (f"{figure(a)} → {figure(b)}" for a, b in ((seconds, longer), (memory, peak)))
        rows.append([name, f"{size:,} → {more:,}", *costs, verdict("linear", is_linear)])
        if job is train:
            is_met = more / longer >= TRAINING_SPEED and peak <= TRAINING_MB
            aim = verdict(f"{TRAINING_SPEED:,} a second in {TRAINING_MB // 1000} GB", is_met)
            note = f"The longer training takes {figure(more / longer)} decisions a second. "
            note += f"Target {aim}."
    return Table(["", "number", "seconds", "peak memory, MB", "target"], rows, ("torch",), note)
