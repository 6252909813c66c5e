"""The equations of a partition.

For each kind of card, the copies in melds and the copies left out add up to the supply. So do
all natural cards together: that adds no information, but gives the search a total to branch on.
A caller may add *conditions*: each sums a merit of the melds, for the caller to bound.

The unknowns, or columns, are one for each equation (the copies left out, or the sum of merits),
a placeholder that is always 0, and then the copies of each meld.
"""

from typing import Annotated, TypeAlias

import numpy as np

from romme_env.engine.cards import JOKER, KINDS, PACKS, Counts, copy_counts, naturals_with, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Int64, Record
from romme_env.engine.melds import MAX_MELDS
from romme_env.engine.partition.candidates import (
    MAX_CATALOGUED,
    MAX_CONDITIONS,
    Candidates,
    list_candidates,
)
from romme_env.engine.partition.catalogue import MAX_RUN_SHAPES, MAX_SET_SHAPES, Catalogue

TOTAL = KINDS
FIRST_CONDITION = TOTAL + 1
MAX_ROWS = FIRST_CONDITION + MAX_CONDITIONS
BLOCK = 8  # columns that are read together, even past the last one
MAX_COLUMNS = MAX_ROWS + 1 + MAX_CATALOGUED + BLOCK
MAX_USERS = MAX_RUN_SHAPES + PACKS * MAX_SET_SHAPES + 1

# Melds with more jokers, or with twins, are many and seldom needed. They become columns on demand.
FEW_JOKERS = 1

# Melds cost less than one point in all. A price on jokers steers the simplex method to natural
# melds first, and a small perturbation of each cost breaks the ties on which it could cycle.
JOKER_COST = 0.1
MAX_PERTURBATION = 0.002
_PERTURBATIONS = np.random.default_rng(0).uniform(MAX_PERTURBATION / 2, MAX_PERTURBATION, 1024)

NO_ROOM = "this hand holds more melds than the planner has room for"

Reals: TypeAlias = Annotated[Array, np.float64, MAX_COLUMNS]
Integers: TypeAlias = Annotated[Array, np.int16, MAX_COLUMNS]


class Program(Record):
    supply: Counts
    singles: Int64  # a bit for each natural card that the supply does not hold twice
    rows: Int64
    columns: Int64
    # What one unit of a column adds to the equations.
    cards: Annotated[Array, np.int64, MAX_COLUMNS]  # a bit for each natural card
    twins: Annotated[Array, np.int64, MAX_COLUMNS]  # those that it holds twice
    jokers: Reals
    size: Reals
    demerits: Annotated[Array, np.float64, MAX_CONDITIONS, MAX_COLUMNS]
    # The same by natural card: its columns, once for each copy in them.
    users: Annotated[Array, np.uint16, JOKER, MAX_USERS]
    user_count: Annotated[Array, np.int32, JOKER]
    cost: Reals
    lower: Integers
    upper: Integers
    candidate: Annotated[Array, np.int32, MAX_COLUMNS]  # which meld a column is
    candidates: Candidates


@compiled
def state_program(program: Program, catalogue: Catalogue, supply: Array) -> None:
    state_equations(program, supply, bits.wide(0))
    list_candidates(program.candidates, catalogue, supply)
    for candidate in range(program.candidates.size):
        meld = program.candidates.melds[candidate]
        if meld.jokers <= FEW_JOKERS and not meld.twins:
            add_meld(program, candidate)


@compiled
def state_equations(program: Program, supply: Array, conditions: int) -> None:
    """Without any meld. Any cards may be left out, and at no cost."""
    copy_counts(supply, program.supply)
    program.singles = ~naturals_with(supply, PACKS)
    program.rows, program.columns = FIRST_CONDITION + conditions, 0
    for card in range(JOKER):
        program.user_count[card] = 0
    for row in range(first_meld(program)):
        column = _add_column(program, 1 << row if row < JOKER else 0, bits.wide(0))
        program.jokers[column], program.size[column] = row == JOKER, row == TOTAL
        program.upper[column] = supply[row] if row < KINDS else 0
    program.upper[TOTAL] = total(supply) - supply[JOKER]


@compiled
def placeholder(program: Program) -> int:
    return program.rows


@compiled
def first_meld(program: Program) -> int:
    return placeholder(program) + 1


@compiled
def add_meld(program: Program, candidate: int) -> int:
    """Make a column of a candidate."""
    meld = program.candidates.melds[candidate]
    meld.is_column = True
    column = _add_column(program, meld.cards, meld.twins)
    program.candidate[column], program.cost[column] = candidate, meld_cost(program, candidate)
    program.jokers[column] = meld.jokers
    program.size[column] = bits.count(meld.cards) + bits.count(meld.twins)
    conditions = meld.conditions
    while conditions:
        condition = bits.lowest(conditions)
        program.demerits[condition, column] = -program.candidates.merits[candidate, condition]
        conditions &= conditions - 1
    fits_twice = not meld.cards & program.singles and PACKS * meld.jokers <= program.supply[JOKER]
    program.upper[column] = PACKS if fits_twice else 1
    return column


@compiled
def meld_cost(program: Program, candidate: int) -> float:
    jokers = max(program.candidates.melds[candidate].jokers, 0)
    return JOKER_COST * jokers + _PERTURBATIONS[candidate % len(_PERTURBATIONS)]


@compiled
def most_meld_cost(program: Program) -> float:
    return JOKER_COST * program.supply[JOKER] + MAX_PERTURBATION * MAX_MELDS


@compiled
def _add_column(program: Program, cards: int, twins: int) -> int:
    column = program.columns
    program.columns += 1
    if program.columns + BLOCK > MAX_COLUMNS:
        raise OverflowError(NO_ROOM)
    program.cards[column], program.twins[column] = cards, twins
    program.lower[column], program.cost[column] = 0, 0
    for condition in range(program.rows - FIRST_CONDITION):
        program.demerits[condition, column] = column == FIRST_CONDITION + condition
    while cards:
        card = bits.lowest(cards)
        for _ in range(1 + bits.has(twins, card)):
            if program.user_count[card] == MAX_USERS:
                raise OverflowError(NO_ROOM)
            program.users[card, program.user_count[card]] = column
            program.user_count[card] += 1
        cards &= cards - 1
    return column
