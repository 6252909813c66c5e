"""Branch and bound: from fractions of melds to whole ones."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import KINDS, MAX_CARDS, PACKS, Counts
from romme_env.engine.jit import compiled
from romme_env.engine.melds import MAX_MELDS
from romme_env.engine.partition.program import FIRST_MELD, MAX_COLUMNS, ROWS, TOTAL, most_meld_cost
from romme_env.engine.partition.simplex import (
    NONE,
    TOLERANCE,
    Simplex,
    optimise,
    set_bounds,
    value_of,
)
from romme_env.engine.record import Array, Flag, Int32, Int64, Record

# Every branch narrows the range of a column.
MAX_DEPTH = PACKS * MAX_COLUMNS + 2 * MAX_CARDS


class Branch(Record):
    """A column is first tried above `split`, then at or below it."""

    column: Int64
    split: Int64
    lower: Int64  # the bounds to restore
    upper: Int64
    is_second_try: Flag


class Search(Record):
    lp: Simplex
    depth: Int32
    # The latest solution.
    counts: Counts
    meld_count: Int32
    melds: Annotated[Array, np.int32, MAX_MELDS]  # as columns
    path: Annotated[Array, Branch, MAX_DEPTH]


@compiled
def solve(search: Search) -> bool:
    """Find the solution whose leftovers cost least, if there is one. Bounds end as they began."""
    lp = search.lp
    is_solved, budget = False, most_meld_cost(lp.program)
    for card in range(KINDS):
        budget += lp.program.cost[card] * lp.program.upper[card]
    while True:
        if optimise(lp, budget):
            column = _fractional_column(lp)
            if column != NONE:
                _branch(search, column)
                continue
            _keep_solution(search)
            # Leftovers cost whole points, so a better solution saves at least one.
            is_solved, budget = True, np.floor(lp.cost + 0.1) - 1 + most_meld_cost(lp.program)
        if not _backtrack(search, budget < 0):
            return is_solved


@compiled
def _fractional_column(lp: Simplex) -> int:
    chosen, top_score = NONE, 0.0
    for row in range(ROWS):
        fraction = lp.value[row] - np.floor(lp.value[row])
        if TOLERANCE < fraction < 1 - TOLERANCE:
            column = lp.basic[row]
            score = fraction + (column < FIRST_MELD) + (column == TOTAL)
            if score > top_score:
                chosen, top_score = column, score
    return chosen


@compiled
def _branch(search: Search, column: int) -> None:
    lp, branch = search.lp, search.path[search.depth]
    search.depth += 1
    branch.column, branch.split, branch.is_second_try = column, int(value_of(lp, column)), False
    branch.lower, branch.upper = lp.program.lower[column], lp.program.upper[column]
    set_bounds(lp, column, branch.split + 1, branch.upper)


@compiled
def _backtrack(search: Search, is_done: bool) -> bool:
    """Go to the nearest untried branch, or back to the root and say that there is none."""
    while search.depth:
        branch = search.path[search.depth - 1]
        if not (is_done or branch.is_second_try):
            branch.is_second_try = True
            set_bounds(search.lp, branch.column, branch.lower, branch.split)
            return True
        set_bounds(search.lp, branch.column, branch.lower, branch.upper)
        search.depth -= 1
    return False


@compiled
def _keep_solution(search: Search) -> None:
    lp = search.lp
    for card in range(KINDS):
        search.counts[card] = lp.program.supply[card] - int(value_of(lp, card) + 0.5)
    search.meld_count = 0
    for column in range(FIRST_MELD, lp.program.columns):
        for _ in range(int(value_of(lp, column) + 0.5)):
            search.melds[search.meld_count] = column
            search.meld_count += 1
