"""Bradley-Terry ratings on the Elo scale, from a round robin in which all meet equally often."""

import numpy as np
from scipy import special

from agents.evaluation.tally import Tally, variance_of
from agents.statistics import LEVEL, Estimate

ELO = 400 / np.log(10)
MOST_STEPS = 200


def ratings(tally: Tally, players: int) -> Estimate:
    """From `ahead_rate`: the first one's share in each pair, in `np.triu_indices` order.

    Ratings average 0. The interval is the delta method's, with deals as the samples.
    """
    first, second = np.triu_indices(players, 1)
    signs, count = np.eye(players)[first] - np.eye(players)[second], tally.deals + 1
    # One imagined deal, won or lost, keeps a player who never wins at a finite rating.
    shares = (tally["ahead_rate"] * tally.deals + 0.5) / count
    strengths = np.zeros(players)
    for _ in range(MOST_STEPS):
        expected = special.expit(signs @ strengths)
        information = (signs.T * expected * (1 - expected)) @ signs
        # Adding a constant fixes the mean strength, which the results leave open.
        slopes = np.linalg.solve(information + 1, signs.T)
        step = slopes @ (shares[0] - expected)
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    imagined = ((slopes**2).sum(1) + (slopes @ (shares[0] - 0.5)) ** 2 * 4) / 4 / count**2
    errors = np.sqrt(variance_of(shares @ slopes.T) + imagined)
    reach = special.stdtrit(tally.deals - 1, (1 + LEVEL) / 2) * errors
    return Estimate(ELO * strengths, ELO * (strengths - reach), ELO * (strengths + reach))
