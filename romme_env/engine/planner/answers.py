"""The three questions about the gathered pieces: any turn, the first one, and the best one.

The search answers nearly all of them at once. Where it does not, `packing` gives the verdict.
Players see which of several equal turns is chosen, and that is the search's choice as long as it
reaches one with patience.
"""

from romme_env.engine.compiler import linkage
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.options import Options
from romme_env.engine.planner import packing, search
from romme_env.engine.planner.mover import Mover
from romme_env.engine.planner.plan import Plan

# In the search's effort: about what a packing costs, and a hundred times as much.
BRIEF = 100_000
PATIENT = 10_000_000


def prepare(plan: Array) -> None:
    """Call once, with a one-element array, after `load_engine()`."""
    plan["packing"]["address"] = linkage.address_of(packing.pack)
    plan["brief_effort"], plan["patient_effort"] = BRIEF, PATIENT


@compiled
def find_any(plan: Plan, rules: Options, mover: Mover) -> bool:
    """Whether a turn meets the goal. The search then stands at one."""
    return _find(plan, rules, mover, plan.brief_effort)


@compiled
def find_first(plan: Plan, rules: Options, mover: Mover) -> bool:
    """As `find_any`, for a turn whose pieces are shown."""
    return _find(plan, rules, mover, plan.patient_effort)


@compiled
def find_best(plan: Plan, rules: Options, mover: Mover) -> bool:
    """Makes `plan.best` the best turn that meets the goal, and raises the goal to its value."""
    goal, packed = plan.goal, plan.packing.selection
    beat = goal.beat
    _begin_briefly(plan, rules, mover)
    _climb(plan, rules, mover, search.ENDLESS)
    if search.is_paused(plan) and _pack(plan, rules, mover, True):
        plan.most_effort = plan.patient_effort
        _climb(plan, rules, mover, packed.tally.value)
        if goal.beat < packed.tally.value:
            assign(plan.best, packed)
            goal.beat = packed.tally.value
    return goal.beat > beat


@compiled
def _find(plan: Plan, rules: Options, mover: Mover, most_effort: int) -> bool:
    _begin_briefly(plan, rules, mover)
    if search.advance(plan, rules, mover):
        return True
    if not (search.is_paused(plan) and _pack(plan, rules, mover, False)):
        return False
    plan.most_effort = most_effort
    if not search.advance(plan, rules, mover):
        search.go_to(plan, rules, mover, plan.packing.selection)
    return True


@compiled
def _begin_briefly(plan: Plan, rules: Options, mover: Mover) -> None:
    search.begin(plan, rules, mover)
    # A packing knows no ban on going out, which binds only a hand of two cards.
    if mover.may_go_out or not plan.goal.must_end:
        plan.most_effort = plan.brief_effort


@compiled
def _climb(plan: Plan, rules: Options, mover: Mover, summit: int) -> None:
    while plan.goal.beat < summit and search.advance(plan, rules, mover):
        search.keep(plan, plan.best)
        plan.goal.beat = plan.best.tally.value


@compiled
def _pack(plan: Plan, rules: Options, mover: Mover, wants_best: bool) -> bool:
    assign(plan.packing.rules, rules)
    assign(plan.packing.mover, mover)
    plan.packing.wants_best = wants_best
    linkage.call(plan.packing.address, plan)
    return plan.packing.is_solved
