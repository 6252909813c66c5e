"""What a second thread gains."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from benchmarks.speed import workloads
from benchmarks.support.page import Figures, rounded
from romme_lab.tournament import tournament

ROUNDS, DECISIONS, GAMES = 16_000, 300_000, workloads.GAMES
TRIES = 5


def tournament_rate(scale: float, threads: int) -> float:
    began = time.perf_counter()
    result = tournament(["greedy", "counter"], games=max(4, round(ROUNDS * scale)), workers=threads)
    return result["games"] / (time.perf_counter() - began)


def batch_rate(scale: float, threads: int) -> float:
    games = max(1, round(GAMES * min(scale, 1)))
    steps = max(1, round(DECISIONS * scale / games))
    batches = [workloads.batch(seed, games=games) for seed in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(next, batches))
        began = time.perf_counter()
        counts = pool.map(lambda batch: sum(next(batch)[0] for _ in range(steps)), batches)
        return sum(counts) / (time.perf_counter() - began)


def measure(scale: float) -> Figures:
    rows = [
        _row("a tournament of bots, rounds/s", partial(tournament_rate, scale)),
        _row(f"a `Batch` of {GAMES} in each thread, decisions/s", partial(batch_rate, scale)),
    ]
    return Figures(["", "one thread", "two threads", "factor"], rows)


def _row(name: str, speed: Callable[[int], float]) -> list[str]:
    # In turns, so that a slow spell of the machine does not fall on one side alone.
    one, two = map(median, zip(*((speed(1), speed(2)) for _ in range(TRIES)), strict=True))
    return [name, rounded(one), rounded(two), f"{two / one:.2f}×"]
