"""How each question becomes one search or several."""

from enum import IntEnum

import numba
import numpy as np

from romme_env.engine import bits
from romme_env.engine.cards import KINDS, Counts
from romme_env.engine.jit import compiled, entry_point
from romme_env.engine.partition.catalogue import Catalogue
from romme_env.engine.partition.program import charge_for_leftovers, state_program
from romme_env.engine.partition.search import Search, solve
from romme_env.engine.partition.simplex import reset_basis, set_bounds
from romme_env.engine.record import Array, Flag, Int8, Int16, Int64, Record


class Goal(IntEnum):
    FIND = 0
    BEST = 1
    REACH = 2


class Solver(Record):
    # The question. The answer is left in `is_solved`, `up`, `down` and the search.
    goal: Int8
    low: Counts
    high: Counts
    base: Counts
    up: Int64
    down: Int64
    joker_penalty: Int16
    is_solved: Flag
    is_warm: Flag  # the search holds a program in which leftovers cost nothing
    answer_address: Int64
    catalogue: Catalogue
    search: Search


@entry_point(numba.from_dtype(Solver.dtype))
def answer(solver: Solver) -> None:
    solver.is_solved = False
    if _above(solver.low, solver.high):
        return
    if solver.goal == Goal.REACH:
        solver.up &= _above(solver.high, solver.base)
        solver.down &= _above(solver.base, solver.low)
        if solver.up | solver.down == 0:
            return

    lp = solver.search.lp
    if not _can_resume(solver):
        state_program(lp.program, solver.catalogue, solver.high)
        if solver.goal == Goal.BEST:
            charge_for_leftovers(lp.program, solver.joker_penalty)
        solver.is_warm = solver.goal != Goal.BEST
        reset_basis(lp)
    for card in range(KINDS):
        _allow(solver, card, solver.low[card], solver.high[card])

    if solver.goal != Goal.REACH:
        solver.is_solved = solve(solver.search)
        return
    up, down = solver.up, solver.down
    solver.is_solved, solver.up, solver.down = True, 0, 0
    while up | down:
        card = bits.lowest(up if up else down)
        least, most = solver.low[card], solver.high[card]
        if up:
            _allow(solver, card, max(least, solver.base[card] + 1), most)
        else:
            _allow(solver, card, least, min(most, solver.base[card] - 1))
        if solve(solver.search):
            # One solution answers for every card in which it differs from the base.
            solver.up |= up & _above(solver.search.counts, solver.base)
            solver.down |= down & _above(solver.base, solver.search.counts)
        up, down = (up & (up - 1), down) if up else (up, down & (down - 1))
        up, down = up & ~solver.up, down & ~solver.down
        _allow(solver, card, least, most)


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
        cards |= np.int64(counts[card] > others[card]) << card
    return cards
