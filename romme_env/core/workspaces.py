"""Each thread's scratch space for the engine."""

import mmap
import threading
from functools import lru_cache

import numpy as np

from romme_env.core.jobs import load_for_games
from romme_env.core.observations import rule_inputs
from romme_env.core.rules import Rules, engine_options
from romme_env.engine import calls, partition
from romme_env.engine.compiler.record import Array
from romme_env.engine.planner import turns

RULESETS_KEPT = 256  # of at most 63 kB each


class _PerThread(threading.local):
    scratch: "_ThreadScratch | None" = None


class _ThreadScratch:
    """One serves all rulesets in turn, so that many tables cost no more memory than one."""

    def __init__(self) -> None:
        load_for_games()
        # Little of it is ever touched, and NumPy's own arrays would pay for that in pages of 2 MB.
        memory = mmap.mmap(-1, calls.Scratch.dtype.itemsize, access=mmap.ACCESS_COPY)
        self.work = np.frombuffer(memory, calls.Scratch.dtype)
        self.rules: Rules | None = None
        planner = self.work["work"]["planner"]
        turns.prepare(planner)
        self._rule_inputs, self._solver = self.work["rule_inputs"], planner["rebuild"]["solver"]

    def switch_to(self, rules: Rules) -> None:
        self.rules = None  # in case of an interrupt
        self._rule_inputs[:], ruleset = _particulars(rules)
        if ruleset is not None:
            partition.switch_to(self._solver, ruleset)
        self.rules = rules


@lru_cache(RULESETS_KEPT)
def _particulars(rules: Rules) -> tuple[Array, Array | None]:
    is_fixed = rules.table == "fixed"
    return rule_inputs(rules), None if is_fixed else partition.ruleset_of(engine_options(rules))


_thread = _PerThread()


def workspace(rules: Rules) -> Array:
    """Good until this thread asks for that of other rules."""
    scratch = _thread.scratch
    if scratch is None:
        scratch = _thread.scratch = _ThreadScratch()
    if rules is not scratch.rules:  # hashing them would cost more than a step does
        scratch.switch_to(rules)
    return scratch.work
