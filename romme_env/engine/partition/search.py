"""Branch and bound: from fractions of melds to whole ones."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import KINDS, MAX_CARDS, PACKS, Counts
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int32, Int64, Record
from romme_env.engine.melds import MAX_MELDS, Table
from romme_env.engine.partition.pricing import relax
from romme_env.engine.partition.program import (
    MAX_COLUMNS,
    MAX_PERTURBATION,
    MAX_ROWS,
    TOTAL,
    first_meld,
    most_meld_cost,
)
from romme_env.engine.partition.simplex import (
    TOLERANCE,
    Simplex,
    set_bounds,
    value_of,
)

# Every branch narrows the range of a column.
MAX_DEPTH = PACKS * MAX_COLUMNS + 2 * MAX_CARDS
# After so many dead ends the search restarts with randomised branching, and after so many such
# restarts with strong branching, which then goes on to the end.
DEAD_ENDS_TO_RESTART = 8
RANDOM_RESTARTS = 60
LUCK = 0.7  # the most that chance takes from a branch's score


class Branch(Record):
    """A column is tried above `split`, and at or below it."""

    column: Int64
    split: Int64
    lower: Int64  # the bounds to restore
    upper: Int64
    is_above: Flag  # the side that is being tried
    is_second_try: Flag


class Search(Record):
    lp: Simplex
    depth: Int32
    option_count: Int64
    options: Annotated[Array, Branch, MAX_ROWS]
    # The latest solution.
    counts: Counts
    table: Table
    origins: Annotated[Array, np.int32, MAX_MELDS]  # of its melds
    path: Annotated[Array, Branch, MAX_DEPTH]


@compiled
def solve(search: Search) -> bool:
    """Find the solution whose leftovers cost least, if there is one. Bounds end as they began."""
    program = search.lp.program
    budget = most_meld_cost(program)
    for card in range(KINDS):
        budget += program.cost[card] * program.upper[card]
    return solve_within(search, budget, True)


@compiled
def solve_within(search: Search, budget: float, wants_best: bool) -> bool:
    """The budget is for the leftovers and the melds together.

    Where solutions abound, one of a few cheap starts by chance finds one long before trials do.
    """
    lp = search.lp
    is_solved, dead_ends, attempt = False, 0, bits.wide(0)
    while True:
        if relax(lp, budget):
            if _list_options(search):
                chosen = _by_guess(search, attempt)
                if dead_ends >= DEAD_ENDS_TO_RESTART and search.options[chosen].column != TOTAL:
                    chosen = _by_trial(search, budget)
                search.path[search.depth] = search.options[chosen]
                _enter(lp, search.path[search.depth])
                search.depth += 1
                continue
            _keep_solution(search)
            # Leftovers cost whole points, so a better solution saves at least one.
            is_solved, budget = True, np.floor(lp.cost + 0.1) - 1 + most_meld_cost(lp.program)
            if not wants_best:
                budget = -1
        dead_ends += 1
        if dead_ends == DEAD_ENDS_TO_RESTART and budget >= 0:
            _backtrack(search, True)
            if attempt < RANDOM_RESTARTS:
                attempt, dead_ends = attempt + 1, 0
        elif not _backtrack(search, budget < 0):
            return is_solved


@compiled
def _list_options(search: Search) -> int:
    """A branch for each column with a fractional value. Gives their number."""
    lp = search.lp
    search.option_count = 0
    for row in range(lp.program.rows):
        column, whole = lp.basic[row], np.floor(lp.value[row])
        if TOLERANCE < lp.value[row] - whole < 1 - TOLERANCE and _matters(lp, column):
            option = search.options[search.option_count]
            search.option_count += 1
            option.column, option.split, option.is_second_try = column, int(whole), False
            option.is_above = column >= first_meld(lp.program) or lp.value[row] - whole > 0.5
            option.lower, option.upper = lp.program.lower[column], lp.program.upper[column]
    return search.option_count


@compiled
def _matters(lp: Simplex, column: int) -> bool:
    """Whole melds leave whole cards, so bounding leftovers that cost nothing only adds work."""
    return lp.cost >= 1 if column == TOTAL else lp.program.cost[column] > 0


@compiled
def _by_guess(search: Search, attempt: int) -> int:
    """The total first, then how many of a card are left out, then the most nearly whole meld."""
    chosen, top_score = 0, 0.0
    for index in range(search.option_count):
        option = search.options[index]
        fraction = value_of(search.lp, option.column) - option.split
        if attempt:
            fraction *= 1 - LUCK * (bits.mix(attempt * MAX_COLUMNS + option.column) & 1023) / 1024
        score = fraction + (option.column <= TOTAL) + (option.column == TOTAL)
        if score > top_score:
            chosen, top_score = index, score
    return chosen


@compiled
def _by_trial(search: Search, budget: float) -> int:
    """Strong branching: try both sides of each option, and choose where the cost rises most."""
    lp = search.lp
    chosen, top_score, cost = 0, 0.0, lp.cost
    for index in range(search.option_count):
        option, rise = search.options[index], 0.0
        for _ in range(2):
            option.is_above = not option.is_above
            _enter(lp, option)
            if not relax(lp, budget):
                option.is_above, option.is_second_try = not option.is_above, True
                return index
            first_rise, rise = rise, max(lp.cost - cost, MAX_PERTURBATION)
        set_bounds(lp, option.column, option.lower, option.upper)
        if first_rise + 1 < rise:
            option.is_above = not option.is_above  # the cheaper side first
        if first_rise * rise > top_score:
            chosen, top_score = index, first_rise * rise
    return chosen


@compiled
def _enter(lp: Simplex, branch: Branch) -> None:
    lower = branch.split + 1 if branch.is_above else branch.lower
    set_bounds(lp, branch.column, lower, branch.upper if branch.is_above else branch.split)


@compiled
def _backtrack(search: Search, to_root: bool) -> bool:
    """Go to the nearest untried branch, or back to the root and say that there is none."""
    while search.depth:
        branch = search.path[search.depth - 1]
        if not (to_root or branch.is_second_try):
            branch.is_second_try, branch.is_above = True, not branch.is_above
            _enter(search.lp, branch)
            return True
        set_bounds(search.lp, branch.column, branch.lower, branch.upper)
        search.depth -= 1
    return False


@compiled
def _keep_solution(search: Search) -> None:
    lp = search.lp
    for card in range(KINDS):
        search.counts[card] = lp.program.supply[card] - int(value_of(lp, card) + 0.5)
    search.table.size = 0
    for column in range(first_meld(lp.program), lp.program.columns):
        for _ in range(int(value_of(lp, column) + 0.5)):
            chosen = lp.program.candidates.melds[lp.program.candidate[column]]
            meld = search.table.melds[search.table.size]
            meld.is_run, meld.line = chosen.is_run, chosen.line
            meld.places, meld.wild = chosen.places, chosen.wild
            search.origins[search.table.size] = chosen.origin
            search.table.size += 1
