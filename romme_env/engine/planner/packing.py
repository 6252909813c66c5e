"""The goal as an integer program over the gathered pieces, for hands that swamp the search.

All that `tally.judge` asks is a bound on a sum over the pieces, or a choice among a few such
bounds. So the solver for free tables can answer, with a condition for each sum. It sees at once
that jokers or cards do not suffice, where the search would try every way to lay the other cards.
"""

from enum import IntEnum

import numba

from romme_env.engine.cards import JOKER, KINDS, MAX_CARDS, MAX_JOKERS, copy_counts, naturals_with
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled, entry_point
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.options import FinalDiscard, FreedJoker, Options, SwapFrom
from romme_env.engine.partition.candidates import MAX_CANDIDATES, Candidates
from romme_env.engine.partition.program import (
    FIRST_CONDITION,
    NO_ROOM,
    TOTAL,
    add_meld,
    most_meld_cost,
    state_equations,
)
from romme_env.engine.partition.search import solve_within
from romme_env.engine.partition.simplex import reset_basis, set_bounds
from romme_env.engine.planner import tally as tallies
from romme_env.engine.planner.mover import barred_discards, can_end
from romme_env.engine.planner.plan import NO_SLOT, NO_VALUE, Fault, Packing, Piece, Plan

# No sum of merits lies outside of these.
LEAST_MERIT, MOST_MERIT = -MAX_CARDS, 12 * MAX_CARDS
VACANT = -1
ANY_REST = -1


class Condition(IntEnum):
    """Each is a sum that must be large enough, so what is limited counts as negative."""

    FREED_REPLAYED = 0
    EARLY_JOKERS = 1
    PICKUP_COUNTED = 2
    PICKUP_MELDED = 3
    OPENING_MELD = 4
    CLEAN_RUN = 5
    OPENING_POINTS = 6
    ONLY_SWAPS = 7
    DISCARDS = 8
    FIRST_SLOT = 9  # and one more for each further meld of the table


@entry_point(numba.from_dtype(Plan.dtype))
def pack(plan: Plan) -> None:
    """Seeks a turn that meets the goal, and writes it into the packing's selection."""
    goal, packing = plan.goal, plan.packing
    rules, mover = packing.rules, packing.mover
    _set_up(plan)
    packing.is_solved = False
    for opens in (True, False):
        if not (goal.opening if opens else not (goal.opening and goal.must_open)):
            continue
        _bound_opening(plan, opens)
        _try_ending(plan, bits.wide(ANY_REST))
        # A hand may also end as nothing, or as a joker that no larger hand could discard.
        if _needs_discard(plan):
            for jokers in range(2):
                if can_end(rules, mover, jokers << JOKER, jokers):
                    _try_ending(plan, jokers)


@compiled
def _needs_discard(plan: Plan) -> bool:
    return plan.goal.must_end and plan.packing.rules.final_discard != FinalDiscard.NONE


@compiled
def _set_up(plan: Plan) -> None:
    """Questions about the same pieces share their columns, and without costs their basis too."""
    packing = plan.packing
    lp, program = packing.search.lp, packing.search.lp.program
    has_costs = packing.wants_best or plan.goal.beat > NO_VALUE
    if packing.is_listed and not (has_costs or packing.has_costs):
        return
    if not packing.is_listed:
        _list_pieces(plan)
    packing.is_listed, packing.has_costs = True, has_costs
    for row in range(TOTAL + 1):
        program.lower[row] = 0
    for card in range(KINDS):
        program.upper[card] = program.supply[card]
        program.cost[card] = _value(packing.rules, card) if has_costs else 0
    reset_basis(lp)


@compiled
def _value(rules: Options, card: int) -> int:
    return tallies.joker_value(rules) if card == JOKER else tallies.value_of(rules, 1 << card)


@compiled
def _list_pieces(plan: Plan) -> None:
    packing, program = plan.packing, plan.packing.search.lp.program
    candidates, conditions = program.candidates, Condition.FIRST_SLOT.value
    for index in range(plan.size):
        conditions = max(conditions, Condition.FIRST_SLOT + plan.pieces[index].slot + 1)
    copy_counts(packing.mover.hand, program.supply)
    program.supply[JOKER] = MAX_JOKERS
    state_equations(program, program.supply, conditions)
    for row in range(FIRST_CONDITION, program.rows):
        program.lower[row] = -1 if row >= FIRST_CONDITION + Condition.FIRST_SLOT else LEAST_MERIT
        program.upper[row] = MOST_MERIT

    buckets = packing.buckets[: min(2 * plan.size + 1, len(packing.buckets))]
    for bucket in range(len(buckets)):
        buckets[bucket] = VACANT
    candidates.size = 0
    for index in range(plan.size):
        if candidates.size == MAX_CANDIDATES:
            raise OverflowError(NO_ROOM)
        _draft_candidate(packing, plan.pieces[index], index, conditions)
        _keep_unless_dominated(candidates, buckets, conditions)
    for candidate in range(candidates.size):
        meld = candidates.melds[candidate]
        if meld.jokers <= 0 and not meld.twins:
            add_meld(program, candidate)


@compiled
def _draft_candidate(packing: Packing, piece: Piece, index: int, conditions: int) -> None:
    """In the first free place."""
    candidates = packing.search.lp.program.candidates
    meld, merits = candidates.melds[candidates.size], candidates.merits[candidates.size]
    meld.cards, meld.twins = piece.tally.once, piece.tally.twice
    meld.jokers, meld.origin = tallies.net_jokers(piece.tally), index
    meld.line = piece.meld.line if piece.slot == NO_SLOT else -1 - piece.slot
    meld.is_column, meld.conditions = False, 0
    for condition in range(conditions):
        merits[condition] = 0
    if piece.slot != NO_SLOT:
        merits[Condition.FIRST_SLOT + piece.slot] = -1
    _write_merits(packing, piece, merits)
    for condition in range(conditions):
        meld.conditions |= bits.wide(merits[condition] != 0) << condition


@compiled
def _write_merits(packing: Packing, piece: Piece, merits: Array) -> None:
    rules, mover, tally = packing.rules, packing.mover, piece.tally
    must_replay = rules.freed_joker != FreedJoker.KEEP
    # A freed joker is like the picked-up one.
    twins = tally.freed if mover.picked == JOKER else 0
    countable = twins if rules.swap_from != SwapFrom.AFTER_OPENING else 0
    owed = twins if rules.freed_joker == FreedJoker.NEW_MELD else 0
    allowed = ~barred_discards(rules, mover, False)
    discards = bits.count(tally.once & allowed) + bits.count(tally.twice & allowed)
    discards += tallies.net_jokers(tally) if bits.has(allowed, JOKER) else 0

    merits[Condition.FREED_REPLAYED.value] = tally.replayed - tally.freed if must_replay else 0
    merits[Condition.EARLY_JOKERS.value] = -tally.early
    merits[Condition.PICKUP_COUNTED.value] = countable - tally.picked_counted
    merits[Condition.PICKUP_MELDED.value] = tally.picked_melded - owed if mover.must_use else 0
    merits[Condition.OPENING_MELD.value] = tally.has_opening_meld
    merits[Condition.CLEAN_RUN.value] = tally.has_clean_run
    merits[Condition.OPENING_POINTS.value] = min(tally.points, rules.opening_points)
    merits[Condition.ONLY_SWAPS.value] = -1 if tally.needs_opening else 0
    merits[Condition.DISCARDS.value] = -discards


@compiled
def _keep_unless_dominated(candidates: Candidates, buckets: Array, conditions: int) -> None:
    """Banning a column would achieve nothing while one just like it could take its place."""
    new = candidates.size
    meld = candidates.melds[new]
    key = bits.mix(bits.mix(meld.cards + 3 * meld.twins) + (meld.line << 8) + meld.jokers)
    bucket = key % len(buckets)
    while buckets[bucket] != VACANT:
        old = bits.wide(buckets[bucket])
        if _dominates(candidates, old, new, conditions):
            return
        if _dominates(candidates, new, old, conditions):
            assign(candidates.melds[old], meld)
            for condition in range(conditions):
                candidates.merits[old, condition] = candidates.merits[new, condition]
            return
        bucket = (bucket + 1) % len(buckets)
    buckets[bucket] = new
    candidates.size += 1


@compiled
def _dominates(candidates: Candidates, first: int, second: int, conditions: int) -> bool:
    one, other = candidates.melds[first], candidates.melds[second]
    if one.cards != other.cards or one.twins != other.twins or one.jokers != other.jokers:
        return False
    shortfalls = 0
    for condition in range(conditions):
        shortfalls += candidates.merits[first, condition] < candidates.merits[second, condition]
    return shortfalls == 0


@compiled
def _bound_opening(plan: Plan, opens: bool) -> None:
    goal, packing = plan.goal, plan.packing
    _demand(packing, Condition.FREED_REPLAYED.value, True, 0)
    _demand(packing, Condition.EARLY_JOKERS.value, opens, -goal.own_jokers)
    _demand(packing, Condition.PICKUP_COUNTED.value, opens, -goal.countable_picked)
    _demand(packing, Condition.PICKUP_MELDED.value, opens and packing.mover.must_use, 1)
    _demand(packing, Condition.OPENING_MELD.value, opens, 1)
    _demand(packing, Condition.CLEAN_RUN.value, opens and packing.rules.opening_clean_run, 1)
    _demand(packing, Condition.OPENING_POINTS.value, opens, packing.rules.opening_points)
    _demand(packing, Condition.ONLY_SWAPS.value, goal.opening and not opens, 0)


@compiled
def _try_ending(plan: Plan, jokers_left: int) -> None:
    """The hand is left with so many jokers and nothing else, or with any rest that can end."""
    goal, packing = plan.goal, plan.packing
    if (packing.is_solved and not packing.wants_best) or not _bound_cards(plan, jokers_left):
        return
    allowed = ~barred_discards(packing.rules, packing.mover, False)
    discards = bits.count(goal.hand_once & allowed) + bits.count(goal.hand_twice & allowed)
    discards += goal.own_jokers if bits.has(allowed, JOKER) else 0
    keeps_discard = _needs_discard(plan) and jokers_left == ANY_REST
    _demand(packing, Condition.DISCARDS.value, keeps_discard, 1 - discards)

    beat = packing.selection.tally.value if packing.is_solved else goal.beat
    if solve_within(packing.search, _budget(packing, beat), packing.wants_best):
        packing.is_solved = True
        _select_solution(plan)


@compiled
def _bound_cards(plan: Plan, jokers_left: int) -> bool:
    """False if the bounds contradict each other."""
    goal, packing = plan.goal, plan.packing
    supply = packing.search.lp.program.supply
    need_once, need_twice = goal.need_once, goal.need_twice
    least, most = bits.wide(goal.least_jokers), bits.wide(goal.most_jokers)
    if jokers_left != ANY_REST:
        need_once, need_twice = need_once | goal.hand_once, need_twice | goal.hand_twice
        played = goal.own_jokers - jokers_left
        least, most = max(least, played), min(most, played)
    have_once = goal.have_once & naturals_with(supply, 1)
    if least > most or need_once & ~have_once or need_twice & ~goal.have_twice:
        return False
    for card in range(JOKER):
        have = bits.has(have_once, card) + bits.has(goal.have_twice, card)
        need = bits.has(need_once, card) + bits.has(need_twice, card)
        _bound(packing, card, supply[card] - have, supply[card] - need)
    _bound(packing, bits.wide(JOKER), MAX_JOKERS - most, MAX_JOKERS - least)
    return True


@compiled
def _demand(packing: Packing, condition: int, applies: bool, least: int) -> None:
    lower = bits.wide(least if applies else LEAST_MERIT)
    _bound(packing, FIRST_CONDITION + condition, lower, bits.wide(MOST_MERIT))


@compiled
def _bound(packing: Packing, row: int, lower: int, upper: int) -> None:
    lp = packing.search.lp
    if lp.program.lower[row] != lower or lp.program.upper[row] != upper:
        set_bounds(lp, row, lower, upper)


@compiled
def _budget(packing: Packing, beat: int) -> float:
    """What the leftovers of a turn worth more than `beat` may cost, with its melds."""
    program = packing.search.lp.program
    budget = most_meld_cost(program)
    if packing.has_costs:
        # A turn that takes every joker into the hand, and plays nothing, is the worst.
        budget -= max(beat, -MAX_JOKERS * tallies.joker_value(packing.rules) - 1) + 1
        for card in range(KINDS):
            budget += program.cost[card] * program.supply[card]
    return budget


@compiled
def _select_solution(plan: Plan) -> None:
    packing = plan.packing
    selection, tally = packing.selection, packing.selection.tally
    selection.size = packing.search.table.size
    tallies.clear(tally)
    for index in range(selection.size):
        selection.pieces[index] = packing.search.origins[index]
        assign(packing.so_far, tally)
        tallies.add(
            packing.rules, packing.so_far, plan.pieces[selection.pieces[index]].tally, tally
        )
    if tallies.judge(packing.rules, packing.mover, plan.goal, tally) != Fault.NONE:
        raise RuntimeError("the planner's conditions allow a turn that its rules do not")
