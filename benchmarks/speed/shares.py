"""Where the time of a decision goes."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from benchmarks.speed import workloads
from benchmarks.support.measuring import Workload
from benchmarks.support.page import Figures
from romme_env.engine import calls
from romme_env.sim.states import States

SECONDS = 1.0
SHARES = {
    "moves and masks": (calls, "play"),
    "observations": (States, "observe"),
    "choosing at random": (workloads, "any_legal"),
}


def shares(workload: Workload, seconds: float) -> list[float]:
    """In µs a decision: each of `SHARES`, and then the rest."""
    spent: dict[str, float] = dict.fromkeys(SHARES, 0.0)

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments)
            spent[name] += time.perf_counter() - began
            return result

        return call

    stretches, decisions, elapsed = workload(0), 0, 0.0
    next(stretches)
    with ExitStack() as patches:
        for name, (module, function) in SHARES.items():
            patches.enter_context(
                patch.object(module, function, timed(name, getattr(module, function)))
            )
        began = time.perf_counter()
        while elapsed <= seconds:
            decisions += next(stretches)[0]
            elapsed = time.perf_counter() - began
    return [1e6 * part / decisions for part in (*spent.values(), elapsed - sum(spent.values()))]


def measure(scale: float) -> Figures:
    rows = [
        [name, *(f"{part:.2f}" for part in shares(workload, SECONDS * scale))]
        for name, workload in workloads.BATCHES.items()
    ]
    return Figures(["µs a decision", *SHARES, "the rest, mostly Python"], rows)
