"""Roughly what the standing of a match says about who will win it.

The totals are taken to walk at random, by about `usual_margin` a round. `totals` holds the
players' totals and nothing else, after `finished` rounds.
"""

import math

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Options
from romme_env.engine.scoring import LONGEST_MATCH, progress, usual_margin

LOGISTIC = 1.7  # the slope at which a logistic curve is nearest to the normal one
USUAL_PACE = 0.5  # of the usual margin: what a round brings a total nearer to the target
LEAST_SUSPENSE = 0.12  # of c × (1 - c), or a match that is all but lost would pay without bounds


@compiled
def rounds_left(rules: Options, totals: Array, finished: int) -> float:
    """0 once the match is over, and else at least 1."""
    left = float((rules.match_rounds or LONGEST_MATCH) - finished)
    if not rules.match_target:
        return left
    furthest = 0
    for person in range(len(totals)):
        furthest = max(furthest, progress(rules, bits.wide(totals[person])))
    if furthest >= rules.match_target:
        return 0.0
    pace = (furthest + USUAL_PACE * usual_margin(rules)) / (finished + 1)
    return min(left, max(1.0, 0.5 + (rules.match_target - furthest) / pace))


@compiled
def win_chance(rules: Options, totals: Array, finished: int, person: int) -> float:
    spread = usual_margin(rules) * math.sqrt(rounds_left(rules, totals, finished))
    odds = 0.0
    for other in range(len(totals)):
        lead = float(totals[other] - totals[person])
        if spread:
            odds += math.exp(min(LOGISTIC * lead / spread, 30.0))
        elif lead >= 0:
            odds += math.inf if lead else 1.0
    return 1 / odds


@compiled
def worth_of_round(
    rules: Options, before: Array, after: Array, finished: int, person: int
) -> float:
    """The chance of winning that it gained. Early in a level match, about the margin's reward."""
    chance = win_chance(rules, before, finished, person)
    gain = win_chance(rules, after, finished + 1, person) - chance
    suspense = max(chance * (1 - chance), LEAST_SUSPENSE)
    return gain * math.sqrt(max(rounds_left(rules, before, finished), 1.0)) / (LOGISTIC * suspense)
