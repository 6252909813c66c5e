"""How each question becomes one search or several."""

from enum import IntEnum

import numba

from romme_env.engine.cards import JOKER, KINDS, Counts
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled, entry_point
from romme_env.engine.compiler.record import Array, Flag, Int8, Int64, Record
from romme_env.engine.options import Options
from romme_env.engine.partition.additions import add_joker, lay_offs
from romme_env.engine.partition.catalogue import Catalogue
from romme_env.engine.partition.program import state_program
from romme_env.engine.partition.search import Search, solve
from romme_env.engine.partition.simplex import reset_basis, set_bounds
from romme_env.engine.penalties import card_penalty

# More than the points of a whole deck, so that one card outweighs any points.
CARD_COST = 8192


class Goal(IntEnum):
    FIND = 0
    BEST = 1
    REACH = 2


class Ruleset(Record):
    rules: Options
    catalogue: Catalogue


class Solver(Record):
    # The question.
    goal: Int8
    low: Counts
    high: Counts
    base: Counts
    up: Int64  # cards still to be judged
    down: Int64
    # The answer, apart from the search's latest solution.
    is_solved: Flag
    more: Int64
    fewer: Int64
    # What lasts between questions.
    is_warm: Flag  # the search holds a program in which leftovers cost nothing
    answer_address: Int64
    ruleset: Ruleset
    search: Search


@entry_point(numba.from_dtype(Solver.dtype))
def answer(solver: Solver) -> None:
    solver.is_solved, solver.more, solver.fewer = False, 0, 0
    if _above(solver.low, solver.high):
        return
    if solver.goal == Goal.REACH:
        solver.up &= _above(solver.high, solver.base)
        solver.down &= _above(solver.base, solver.low)
        if solver.up | solver.down == 0:
            return

    _set_up(solver)
    if solver.goal != Goal.REACH:
        solver.is_solved = _search(solver)
        return
    while solver.up | solver.down:
        card = _demand_next_change(solver)
        if _search(solver):
            _credit_solution(solver)
        _allow(solver, card, solver.low[card], solver.high[card])


@compiled
def _set_up(solver: Solver) -> None:
    lp = solver.search.lp
    if not _can_resume(solver):
        state_program(lp.program, solver.ruleset.catalogue, solver.high)
        if solver.goal == Goal.BEST:
            for card in range(JOKER):
                lp.program.cost[card] = CARD_COST + card_penalty(solver.ruleset.rules, card)
        solver.is_warm = solver.goal != Goal.BEST
        reset_basis(lp)
    for card in range(KINDS):
        _allow(solver, card, solver.low[card], solver.high[card])


@compiled
def _demand_next_change(solver: Solver) -> int:
    """Strike a card off `up` or `down`, and bound it so that any solution proves its case."""
    card = bits.lowest(solver.up if solver.up else solver.down)
    least, most, base = bits.wide(solver.low[card]), bits.wide(solver.high[card]), solver.base[card]
    if solver.up:
        solver.up ^= 1 << card
        _allow(solver, card, max(least, base + 1), most)
    else:
        solver.down ^= 1 << card
        _allow(solver, card, least, min(most, base - 1))
    return card


@compiled
def _credit_solution(solver: Solver) -> None:
    """One solution answers for every card in which it differs from the base, or easily could."""
    counts = solver.search.counts
    fewer = _above(solver.base, counts)
    addable = lay_offs(solver.ruleset.rules, solver.search.table) & _above(solver.high, counts)
    solver.more |= _above(counts, solver.base) | addable & ~fewer
    solver.fewer |= fewer
    solver.up &= ~solver.more
    solver.down &= ~solver.fewer


@compiled
def _search(solver: Solver) -> bool:
    """Jokers that must be used make for fractional solutions, so try laying them off afterwards."""
    search, lp, rules = solver.search, solver.search.lp, solver.ruleset.rules
    least_left, most_left = bits.wide(lp.program.lower[JOKER]), bits.wide(lp.program.upper[JOKER])
    supply = bits.wide(solver.high[JOKER])
    set_bounds(lp, JOKER, least_left, supply)
    is_solved = solve(search)
    wanted = supply if solver.goal == Goal.BEST else supply - most_left
    while is_solved and search.counts[JOKER] < wanted and add_joker(rules, search.table):
        search.counts[JOKER] += 1
    set_bounds(lp, JOKER, least_left, most_left)
    if not is_solved or search.counts[JOKER] >= wanted:
        return is_solved
    if solver.goal == Goal.BEST:
        lp.program.cost[JOKER] = CARD_COST + rules.joker_penalty
        reset_basis(lp)
    return solve(search)


@compiled
def _can_resume(solver: Solver) -> bool:
    """Which solution turns up depends on the first basis, so only `reach` may inherit one."""
    supply = solver.search.lp.program.supply
    is_same = _above(supply, solver.high) | _above(solver.high, supply) == 0
    return solver.goal == Goal.REACH and solver.is_warm and is_same


@compiled
def _allow(solver: Solver, card: int, least: int, most: int) -> None:
    supply = solver.high[card]
    set_bounds(solver.search.lp, card, supply - most, supply - least)


@compiled
def _above(counts: Array, others: Array) -> int:
    """A bit for each card of which `counts` has more."""
    cards = 0
    for card in range(KINDS):
        cards |= bits.wide(counts[card] > others[card]) << card
    return cards
