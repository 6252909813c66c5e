"""Time and memory of a job and of ten times that job, training among them."""

import itertools
import json
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

from benchmarks.speed import workloads
from benchmarks.support.measuring import in_new_process
from benchmarks.support.page import Figures, rounded
from romme_lab.tournament import tournament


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


def measure(scale: float) -> Figures:
    rows = []
    for name, job, least in JOBS:
        ((size, seconds), memory), ((more, longer), peak) = (
            in_new_process(job, max(1, round(least * factor * scale))) for factor in (1, 10)
        )
        costs = (f"{rounded(a)} → {rounded(b)}" for a, b in ((seconds, longer), (memory, peak)))
        rows.append([name, f"{size:,} → {more:,}", *costs])
    return Figures(["", "number", "seconds", "peak memory, MB"], rows)
