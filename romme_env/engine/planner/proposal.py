"""Judging a table that the mover has arranged card by card."""

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.melds import Table, in_reach
from romme_env.engine.options import Options
from romme_env.engine.planner import fixed, goals, search
from romme_env.engine.planner.mover import Mover, goes_out
from romme_env.engine.planner.pieces import offer
from romme_env.engine.planner.plan import Fault, Plan
from romme_env.engine.planner.shapes import offer_set


@compiled
def judge_growth(plan: Plan, rules: Options, mover: Mover, old: Table, new: Table) -> int:
    """The fault of a table whose first melds grew from the old ones, in order, by the marks.

    An old run must be given in the places of the new one, and a declared joker likewise.
    """
    fault = Fault.NONE.value
    for waived in (True, False):
        if waived and not (fixed.may_be_waived(rules, mover) and goes_out(rules, mover)):
            continue
        goals.aim_at_marks(plan.goal, mover)
        if waived:
            goals.waive_opening(plan.goal)
        fault = _offer_all(plan, rules, mover, old, new)
        if fault != Fault.NONE:
            return fault
        is_touched = False
        for index in range(plan.size):
            is_touched = is_touched or plan.pieces[index].slot < mover.standing_melds
        if not (waived and is_touched) and search.find(plan, rules, mover):
            return Fault.NONE.value
        fault = plan.nearest_fault
    return fault


@compiled
def _offer_all(plan: Plan, rules: Options, mover: Mover, old: Table, new: Table) -> int:
    plan.size, plan.freeable = 0, rules.jokers
    for slot in range(new.size):
        meld = new.melds[slot]
        places = bits.wide(old.melds[slot].places if slot < old.size else 0)
        wild = bits.wide(old.melds[slot].wild if slot < old.size else 0)
        if places == meld.places and wild == meld.wild:
            continue
        if places and not in_reach(rules, old.melds[slot], mover.seat):
            return Fault.NOT_OWN_MELD.value
        assign(plan.draft.meld, meld)
        plan.draft.slot = slot
        if meld.is_run:
            fault = offer(plan, rules, mover, places, wild)
        else:
            fault = offer_set(plan, rules, mover, places, wild)
        if fault != Fault.NONE:
            return fault
    return Fault.NONE.value
