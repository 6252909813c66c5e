"""The two questions about the gathered pieces: any turn, and the best one.

The search answers nearly all of them at once. Where it does not, `packing` gives the verdict.
"""

from romme_env.engine.compiler import linkage
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.options import Options
from romme_env.engine.planner import packing, search
from romme_env.engine.planner.mover import Mover
from romme_env.engine.planner.plan import Plan

BRIEF = 100_000  # in the search's effort, about what a packing costs


def prepare(plan: Array) -> None:
    """Call once, with a one-element array."""
    plan["packing"]["address"] = linkage.address_of(packing.pack)
    plan["brief_effort"] = BRIEF


@compiled
def find_any(plan: Plan, rules: Options, mover: Mover) -> bool:
    """Whether a turn meets the goal. The search then stands at one."""
    _begin_briefly(plan, rules, mover)
    if search.advance(plan, rules, mover):
        return True
    if not (search.is_paused(plan) and _pack(plan, rules, mover, False)):
        return False
    search.go_to(plan, rules, mover, plan.packing.selection)
    return True


@compiled
def find_best(plan: Plan, rules: Options, mover: Mover) -> bool:
    """Makes `plan.best` the best turn that meets the goal, and raises the goal to its value."""
    goal, beat = plan.goal, plan.goal.beat
    _begin_briefly(plan, rules, mover)
    while search.advance(plan, rules, mover):
        search.keep(plan, plan.best)
        goal.beat = plan.best.tally.value
    if search.is_paused(plan) and _pack(plan, rules, mover, True):
        assign(plan.best, plan.packing.selection)
        goal.beat = plan.best.tally.value
    return goal.beat > beat


@compiled
def _begin_briefly(plan: Plan, rules: Options, mover: Mover) -> None:
    search.begin(plan, rules, mover)
    # A packing knows no ban on going out, which binds only a hand of two cards.
    if mover.may_go_out or not plan.goal.must_end:
        plan.most_effort = plan.brief_effort


@compiled
def _pack(plan: Plan, rules: Options, mover: Mover, wants_best: bool) -> bool:
    assign(plan.packing.rules, rules)
    assign(plan.packing.mover, mover)
    plan.packing.wants_best = wants_best
    linkage.call(plan.packing.address, plan)
    return plan.packing.is_solved
