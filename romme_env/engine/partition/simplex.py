"""The dual simplex method: the cheapest solution of a program if fractions of melds may be laid.

Every column has two bounds, so any basis can be the start after a bound has changed. A question
close to the last one therefore takes only a few pivots.
"""

from typing import Annotated, TypeAlias

import numpy as np

from romme_env.engine.cards import JOKER, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Record
from romme_env.engine.partition.program import (
    BLOCK,
    FIRST_CONDITION,
    MAX_ROWS,
    TOTAL,
    Integers,
    Program,
    Reals,
    placeholder,
)

NONE = -1
# Values and the inverse are whole multiples of one over the basis's determinant. Each pivot rounds
# them to those, so errors cannot add up and stay far below this, and true values far above it.
TOLERANCE = 1e-10
MAX_WIDTH = -(-MAX_ROWS // BLOCK) * BLOCK

Real: TypeAlias = Annotated[float, np.float64]
ByRow: TypeAlias = Annotated[Array, np.float64, MAX_WIDTH]


class Simplex(Record):
    """One column for each row is basic and takes any value; the others rest at a bound."""

    # Of the basis, by equation and then row.
    inverse: Annotated[Array, np.float64, MAX_ROWS, MAX_WIDTH]
    value: ByRow
    norm: ByRow  # the squared length of each row of the inverse
    effect: ByRow  # how much each value falls when the column in question grows by one
    price: ByRow  # by equation: the dual solution
    remedy: ByRow  # by equation: what one unit does for a row that is stuck out of bounds
    basic: Annotated[Array, np.int64, MAX_ROWS]
    reduced_cost: Reals
    freedom: Reals  # 1 if a resting column can grow, -1 if it can shrink, otherwise 0
    slope: Reals  # each column's effect on the leaving row
    row: Integers  # of a basic column, otherwise NONE
    level: Integers  # of a resting column
    determinant: Real  # without its sign
    cost: Real  # of the present values; no solution within the bounds costs less
    program: Program


@compiled
def reset_basis(lp: Simplex) -> None:
    """Start with every card left out. Where that has a cost, a placeholder stands in for it.

    All lower bounds must be 0.
    """
    program = lp.program
    lp.determinant, lp.cost = 1, 0
    for column in range(program.columns):
        lp.reduced_cost[column] = program.cost[column]
        lp.freedom[column] = program.lower[column] < program.upper[column]
        lp.row[column], lp.level[column] = NONE, 0
    for row in range(lp.program.rows):
        for other in range(_width(lp)):
            lp.inverse[row, other] = 0
        lp.inverse[row, row] = lp.norm[row] = 1
        lp.value[row] = program.supply[row] if row < TOTAL else 0
        basic = lp.basic[row] = placeholder(program) if program.cost[row] else row
        lp.row[basic], lp.freedom[basic] = row, 0
    lp.value[TOTAL] = total(program.supply) - program.supply[JOKER]


@compiled
def set_bounds(lp: Simplex, column: int, lower: int, upper: int) -> None:
    lp.program.lower[column], lp.program.upper[column] = lower, upper
    if lp.row[column] != NONE:
        return
    level = lower if lp.reduced_cost[column] >= 0 else upper
    if level != lp.level[column]:
        _compute_effect(lp, column)
        _move(lp, column, float(level - lp.level[column]))
    _rest(lp, column, level)


@compiled
def value_of(lp: Simplex, column: int) -> float:
    row = lp.row[column]
    return float(lp.level[column]) if row == NONE else lp.value[row]


@compiled
def admit(lp: Simplex, column: int, reduced_cost: float) -> None:
    """Take note of a column that the program has gained."""
    lp.reduced_cost[column], lp.row[column], lp.level[column] = reduced_cost, NONE, 0
    set_bounds(lp, column, bits.wide(0), bits.wide(lp.program.upper[column]))


@compiled
def optimise(lp: Simplex, budget: float) -> int:
    """Pivot until all bounds are met or the cost exceeds the budget, and give NONE.

    Or give a row that no column can bring within its bounds.
    """
    while lp.cost <= budget:
        row, bound = _leaving_row(lp)
        if row == NONE:
            break
        _compute_slopes(lp, row)
        column = _entering_column(lp, 1.0 if lp.value[row] > bound else -1.0)
        if column == NONE:
            return row
        _pivot(lp, row, bound, column)
    return NONE


@compiled
def _leaving_row(lp: Simplex) -> tuple[int, int]:
    """The row that is furthest out of bounds, by the steepest-edge rule, and the broken bound."""
    worst, worst_score, broken = NONE, 0.0, 0
    for row in range(lp.program.rows):
        column, value = np.uint64(lp.basic[row]), lp.value[row]
        lower, upper = lp.program.lower[column], lp.program.upper[column]
        excess = max(lower - value, value - upper)
        if excess > TOLERANCE and excess * excess > worst_score * lp.norm[row]:
            worst, worst_score = row, excess * excess / lp.norm[row]
            broken = lower if value < lower else upper
    return worst, broken


@compiled
def _compute_slopes(lp: Simplex, row: int) -> None:
    program = lp.program
    per_joker, per_card = lp.inverse[JOKER, row], lp.inverse[TOTAL, row]
    for column in range(program.columns):
        lp.slope[column] = per_joker * program.jokers[column] + per_card * program.size[column]
    for card in range(JOKER):
        weight = lp.inverse[card, row]
        if abs(weight) > TOLERANCE:
            for index in range(program.user_count[card]):
                lp.slope[program.users[card, index]] += weight
    for equation in range(FIRST_CONDITION, program.rows):
        weight, demerits = lp.inverse[equation, row], program.demerits[equation - FIRST_CONDITION]
        if abs(weight) > TOLERANCE:
            for column in range(program.columns):
                lp.slope[column] += weight * demerits[column]


@compiled
def _entering_column(lp: Simplex, direction: float) -> int:
    """The column that moves the leaving row towards its bound at the lowest price."""
    cheapest, price = NONE, 1e30
    for first in range(0, lp.program.columns, BLOCK):
        # Few blocks hold a cheaper column, and a whole block is tested in one go.
        cheaper = 0
        for offset in range(BLOCK):
            gain, cost = _gain_and_cost(lp, direction, first + offset)
            cheaper |= bits.wide((cost < price * gain) & (gain > TOLERANCE)) << offset
        while cheaper:
            column = first + bits.lowest(cheaper)
            gain, cost = _gain_and_cost(lp, direction, column)
            if cost < price * gain and column < lp.program.columns:
                cheapest, price = column, cost / gain
            cheaper &= cheaper - 1
    return cheapest


@compiled
def _gain_and_cost(lp: Simplex, direction: float, column: int) -> tuple[float, float]:
    index = np.uint64(column)  # spares the test for a negative one
    return direction * lp.slope[index] * lp.freedom[index], abs(lp.reduced_cost[index])


@compiled
def _pivot(lp: Simplex, row: int, bound: int, entering: int) -> None:
    _compute_effect(lp, entering)
    lp.determinant = np.rint(abs(lp.determinant * lp.effect[row]))
    step = (lp.value[row] - bound) / lp.effect[row]
    _move(lp, entering, step)
    price = lp.reduced_cost[entering] / lp.effect[row]
    for column in range(lp.program.columns):
        lp.reduced_cost[column] -= price * lp.slope[column]

    _rest(lp, lp.basic[row], bound)
    lp.basic[row], lp.value[row] = entering, _exact(lp.level[entering] + step, lp.determinant)
    lp.row[entering], lp.freedom[entering] = row, 0
    _update_inverse(lp, row)


@compiled
def _update_inverse(lp: Simplex, pivot_row: int) -> None:
    pivot, determinant = lp.effect[pivot_row], lp.determinant
    lp.effect[pivot_row] -= 1
    for equation in range(lp.program.rows):
        if abs(lp.inverse[equation, pivot_row]) > TOLERANCE:
            factor = lp.inverse[equation, pivot_row] / pivot
            for row in range(_width(lp)):
                old = lp.inverse[equation, row]
                new = _exact(old - factor * lp.effect[row], determinant)
                lp.inverse[equation, row] = new
                lp.norm[row] += new * new - old * old


@compiled
def _compute_effect(lp: Simplex, column: int) -> None:
    program = lp.program
    jokers, size, cards = program.jokers[column], program.size[column], program.cards[column]
    for row in range(_width(lp)):
        lp.effect[row] = jokers * lp.inverse[JOKER, row] + size * lp.inverse[TOTAL, row]
    while cards:
        card = bits.lowest(cards)
        copies = 1.0 + bits.has(program.twins[column], card)
        for row in range(_width(lp)):
            lp.effect[row] += copies * lp.inverse[card, row]
        cards &= cards - 1
    for equation in range(FIRST_CONDITION, program.rows):
        demerit = program.demerits[equation - FIRST_CONDITION, column]
        if demerit:
            for row in range(_width(lp)):
                lp.effect[row] += demerit * lp.inverse[equation, row]


@compiled
def _move(lp: Simplex, column: int, step: float) -> None:
    """Let the basic columns make up for a step of the column whose effect is at hand."""
    lp.cost += step * lp.reduced_cost[column]
    for row in range(_width(lp)):
        lp.value[row] = _exact(lp.value[row] - step * lp.effect[row], lp.determinant)


@compiled
def _width(lp: Simplex) -> int:
    """The rows, padded to whole vector registers."""
    return (lp.program.rows + BLOCK - 1) & -BLOCK


@compiled
def _exact(fraction: float, denominator: float) -> float:
    return np.rint(fraction * denominator) * (1 / denominator)


@compiled
def _rest(lp: Simplex, column: int, level: int) -> None:
    lp.row[column], lp.level[column] = NONE, level
    lower, upper = lp.program.lower[column], lp.program.upper[column]
    lp.freedom[column] = 0 if lower == upper else 1 if level == lower else -1
