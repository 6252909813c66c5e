"""Clocks and counters that all parts share."""

import multiprocessing
import resource
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.synchronize import Barrier
from typing import Any, NamedTuple, TypeAlias

# Given a seed, it plays for ever, and yields the decisions and rounds of each short stretch.
# The first stretch is the warm-up.
Workload: TypeAlias = Callable[[int], Iterator[tuple[int, int]]]

# Its children are small at birth, so their peak memory is their own.
_PROCESSES = multiprocessing.get_context("forkserver")
_START_TIMEOUT = 600
_start_line: Barrier | None = None


class Rate(NamedTuple):
    """A second."""

    decisions: float
    rounds: float


def rate(workload: Workload, seconds: float, seed: int = 0) -> Rate:
    stretches = workload(seed)
    next(stretches)
    wait_for_the_others()
    decisions, rounds, elapsed, began = 0, 0, 0.0, time.perf_counter()
    while elapsed <= seconds or not rounds:
        more_decisions, more_rounds = next(stretches)
        decisions, rounds = decisions + more_decisions, rounds + more_rounds
        elapsed = time.perf_counter() - began
    return Rate(decisions / elapsed, rounds / elapsed)


def total(rates: list[Rate]) -> Rate:
    return Rate(*map(sum, zip(*rates, strict=True)))


@contextmanager
def side_by_side(cores: int) -> Iterator[Callable[..., list[Any]]]:
    """Gives a function that makes one call in each of so many processes, with its own seed."""
    start_line = _PROCESSES.Barrier(cores)
    with ProcessPoolExecutor(cores, _PROCESSES, _join, (start_line,)) as pool:

        def call(function: Callable[..., Any], *arguments: Any) -> list[Any]:
            calls = [pool.submit(function, *arguments, seed=seed) for seed in range(cores)]
            return [one.result() for one in calls]

        yield call


def wait_for_the_others() -> None:
    if _start_line is not None:
        _start_line.wait(_START_TIMEOUT)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result, and the peak memory of the process in MB."""
    with ProcessPoolExecutor(1, _PROCESSES) as pool:
        return pool.submit(_with_peak_memory, function, *arguments).result()


def in_processes(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    """All at once, however few the cores: for work that is timed by its process's own clock."""
    with ProcessPoolExecutor(len(calls), _PROCESSES) as pool:
        return list(pool.map(function, *zip(*calls, strict=True)))


def on_two_cores(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    """For work that is not timed."""
    with ProcessPoolExecutor(2, _PROCESSES) as pool:
        return list(pool.map(function, *zip(*calls, strict=True)))


def each_within(seconds: float, function: Callable[..., Any], calls: list[Any]) -> Iterator[Any]:
    """One call after the other, in another process. None stands for one that took too long."""
    waiting = deque(calls)
    while waiting:
        with _PROCESSES.Pool(1) as pool:
            try:
                while waiting:
                    yield pool.apply_async(function, waiting.popleft()).get(seconds)
            except multiprocessing.TimeoutError:
                yield None


def _with_peak_memory(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    result, unit = function(*arguments), 1 if sys.platform == "darwin" else 1024
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _join(start_line: Barrier) -> None:
    global _start_line
    _start_line = start_line
