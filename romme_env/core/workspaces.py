"""Each thread's scratch space for the engine."""

import threading
from functools import lru_cache

from romme_env.core.observations import rule_inputs
from romme_env.core.rules import Rules, engine_options
from romme_env.engine import calls, partition
from romme_env.engine.compiler.jit import load_engine
from romme_env.engine.compiler.record import Array

RULESETS_KEPT = 16


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.workspace = lru_cache(RULESETS_KEPT)(_new_workspace)
        # Hashing the rules would cost more than a step does.
        self.latest: tuple[Rules | None, Array | None] = (None, None)


def _new_workspace(rules: Rules) -> Array:
    load_engine()
    work = calls.Desk.zeros()
    work["rule_inputs"] = rule_inputs(rules)
    if rules.table != "fixed":
        partition.prepare(work["work"]["planner"]["rebuild"]["solver"], engine_options(rules))
    return work


_thread = _PerThread()


def workspace(rules: Rules) -> Array:
    latest_rules, work = _thread.latest
    if work is None or rules is not latest_rules:
        work = _thread.workspace(rules)
        _thread.latest = (rules, work)
    return work
