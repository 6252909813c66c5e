"""Questions about the multisets between `low` and `high` that split into melds."""

import numpy as np

from romme_env.engine.cards import copy_counts
from romme_env.engine.compiler import linkage
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Options
from romme_env.engine.partition.answers import Goal, Ruleset, Solver, answer
from romme_env.engine.partition.catalogue import fill_catalogue


def ruleset_of(rules: Array) -> Array:
    """For `switch_to`, as bytes: NumPy would copy a record field by field."""
    ruleset = Ruleset.zeros()
    ruleset["rules"] = rules
    fill_catalogue(ruleset["catalogue"], rules)
    return ruleset.view(np.uint8)


def switch_to(solver: Array, ruleset: Array) -> None:
    solver["ruleset"].view(np.uint8)[:] = ruleset
    solver["is_warm"], solver["answer_address"] = False, linkage.address_of(answer)


@compiled
def find(solver: Solver, rules: Options, low: Array, high: Array, found: Array) -> bool:
    """Whether there is such a multiset. Writes one into `found`."""
    solver.goal = Goal.FIND.value
    return _pick(solver, low, high, found)


@compiled
def best(solver: Solver, rules: Options, low: Array, high: Array, found: Array) -> bool:
    """As `find`, for the multiset with the most cards, and then the most points."""
    solver.goal = Goal.BEST.value
    return _pick(solver, low, high, found)


@compiled
def reach(
    solver: Solver, rules: Options, low: Array, high: Array, base: Array, up: int, down: int
) -> tuple[int, int]:
    """The cards of `up` that some such multiset has more of than `base`; of `down`, fewer."""
    solver.goal, solver.up, solver.down = Goal.REACH.value, up, down
    copy_counts(base, solver.base)
    _ask(solver, low, high)
    return solver.more & up, solver.fewer & down


@compiled
def _pick(solver: Solver, low: Array, high: Array, found: Array) -> bool:
    _ask(solver, low, high)
    if solver.is_solved:
        copy_counts(solver.search.counts, found)
    return solver.is_solved


@compiled
def _ask(solver: Solver, low: Array, high: Array) -> None:
    copy_counts(low, solver.low)
    copy_counts(high, solver.high)
    linkage.call(solver.answer_address, solver)
