"""What only the critic is told in training: how each hand stands, and what the stock holds for it.

Luck that the critic foresees drops out of the advantages. No move ever depends on these figures.
"""

import numpy as np

from agents.model.prospects import survey
from romme_env import Rules
from romme_env.core.rules import engine_options
from romme_env.engine.cards import JOKER, KINDS, MAX_SEATS, NATURALS, points_of
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, compiled, entry_point, load_engine
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import Appraisal, appraise, as_sets, loose_points
from romme_env.engine.observe.plain import Observation
from romme_env.engine.options import Options
from romme_env.engine.state import Phase

_DRAWS_AHEAD = 3
_STANDING = 6
_PER_SEAT = _STANDING + _DRAWS_AHEAD
# The own seat, the next one, and the mean and the greatest of all opponents.
SECRET_FEATURES = 4 * _PER_SEAT


def secrets_of(rules: Rules, observations: Array, hidden_states: Array, rows: Array) -> Array:
    load_engine()
    records = np.ndarray(len(observations), Observation.dtype, observations)
    seats = np.zeros((len(rows), int(records["present"][0].sum()), _PER_SEAT), np.float32)
    _describe(Appraisal.zeros(), engine_options(rules), records, hidden_states, rows, seats)
    return np.hstack([seats[:, 0], seats[:, 1], seats[:, 1:].mean(1), seats[:, 1:].max(1)])


@entry_point(
    array_of(Appraisal.dtype),
    array_of(Options.dtype),
    array_of(Observation.dtype),
    *(array_of(np.float32, 3), array_of(np.int64), array_of(np.float32, 3)),
)
def _describe(
    appraisals: Array, options: Array, records: Array, hidden: Array, rows: Array, seats: Array
) -> None:
    work, rules, count = appraisals[0], options[0], seats.shape[1]
    for row in range(len(rows)):
        seen, state = records[rows[row]], hidden[rows[row]]
        once, twice, jokers = survey(work, seen)
        has_drawn = bits.wide(seen.phase[Phase.PLAY.value] > 0)
        for seat in range(count):
            if seat:
                once, twice, jokers = as_sets(state[seat])
            figures = seats[row, seat]
            outlook = appraise(work, rules, once, twice, jokers)
            melded = outlook.melded + 2 * outlook.jokers
            points = points_of(once) + points_of(twice) + jokers * rules.joker_penalty
            figures[0], figures[1] = 1 - outlook.distance / 3, outlook.distance <= 1
            figures[2], figures[3] = loose_points(outlook) / 40, jokers
            figures[4], figures[5] = points / 60, (1 - seen.opened[seat]) * points / 60
            for draw in range(_DRAWS_AHEAD):
                card = _stock_card(state[MAX_SEATS], (seat - has_drawn) % count + draw * count + 1)
                bit = 1 << card & NATURALS
                once, twice, jokers = once | bit, twice | (once & bit), jokers + (card == JOKER)
                outlook = appraise(work, rules, once, twice, jokers)
                figures[_STANDING + draw] = (outlook.melded + 2 * outlook.jokers - melded) / 3


@compiled
def _stock_card(stock: Array, depth: int) -> int:
    """The card at this depth, or KINDS if there is none or its twin lies above it."""
    for card in range(KINDS):
        if abs(stock[card] * depth - 1) < 1e-3:
            return card
    return KINDS
