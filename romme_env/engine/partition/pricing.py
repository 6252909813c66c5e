"""Column generation: the simplex method's verdict, made to hold for all candidates."""

from romme_env.engine.cards import JOKER
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.partition.candidates import Candidates
from romme_env.engine.partition.program import FIRST_CONDITION, TOTAL, add_meld, meld_cost
from romme_env.engine.partition.simplex import NONE, TOLERANCE, Simplex, admit, optimise

# Above the rounding errors of costs, and far below the room that budgets leave.
LEAST_SAVING = 1e-7


@compiled
def relax(lp: Simplex, budget: float) -> bool:
    """Whether fractions of melds meet the bounds within the budget.

    If so, `lp` holds such a solution, and none has cheaper leftovers.
    """
    while True:
        stuck_row = optimise(lp, budget)
        is_met = stuck_row == NONE and lp.cost <= budget
        if (is_met and lp.cost < 1) or not _add_useful_melds(lp, stuck_row):
            return is_met


@compiled
def _add_useful_melds(lp: Simplex, stuck_row: int) -> bool:
    """Add, for each suit and rank, the meld that best frees the stuck row or else saves most."""
    program, candidates = lp.program, lp.program.candidates
    melds, columns, size = candidates.melds, program.columns, candidates.size
    _compute_prices(lp, stuck_row)
    chosen, top_gain = NONE, 0.0
    for candidate in range(size):
        meld = melds[candidate]
        if not meld.is_column:
            if stuck_row == NONE:
                saving = _worth(lp.price, candidates, candidate) - meld_cost(program, candidate)
                gain = saving - LEAST_SAVING
            else:
                gain = _worth(lp.remedy, candidates, candidate) - TOLERANCE
            if gain > top_gain:
                chosen, top_gain = candidate, gain
        if chosen != NONE and (candidate + 1 == size or melds[candidate + 1].line != meld.line):
            reduced_cost = meld_cost(program, chosen) - _worth(lp.price, candidates, chosen)
            admit(lp, add_meld(program, chosen), reduced_cost)
            chosen, top_gain = NONE, 0.0
    return program.columns > columns


@compiled
def _compute_prices(lp: Simplex, stuck_row: int) -> None:
    for equation in range(lp.program.rows):
        lp.price[equation] = lp.program.cost[equation] - lp.reduced_cost[equation]
    if stuck_row != NONE:
        is_too_high = lp.value[stuck_row] > lp.program.upper[lp.basic[stuck_row]] + TOLERANCE
        for equation in range(lp.program.rows):
            lp.remedy[equation] = lp.inverse[equation, stuck_row] * (1 if is_too_high else -1)


@compiled
def _worth(weights: Array, candidates: Candidates, candidate: int) -> float:
    meld = candidates.melds[candidate]
    worth = meld.jokers * weights[JOKER]
    cards = meld.cards
    while cards:
        card = bits.lowest(cards)
        worth += (weights[card] + weights[TOTAL]) * (1 + bits.has(meld.twins, card))
        cards &= cards - 1
    conditions = meld.conditions
    while conditions:
        condition = bits.lowest(conditions)
        worth -= weights[FIRST_CONDITION + condition] * candidates.merits[candidate, condition]
        conditions &= conditions - 1
    return worth
