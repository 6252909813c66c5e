"""Bradley-Terry ratings on the Elo scale, from a round robin in which all meet equally often."""

import numpy as np
from scipy import special

from agents.evaluation.statistics import LEVEL, Estimate
from romme_env.core.arrays import Array

ELO = 400 / np.log(10)
MOST_STEPS = 200


class Ratings:
    """Gathers, for each deal and each pair (in `np.triu_indices` order), the first one's share."""

    def __init__(self, players: int) -> None:
        first, second = np.triu_indices(players, 1)
        self._signs = np.eye(players)[first] - np.eye(players)[second]
        self._count = 0
        self._sums = np.zeros(len(first))
        self._products = np.zeros((len(first), len(first)))
        # One imagined deal, won or lost, keeps a player who never wins at a finite rating.
        self.add(np.full((1, len(first)), 0.5))
        self._products += np.eye(len(first)) / 4

    def add(self, shares: Array) -> None:
        self._count += len(shares)
        self._sums += shares.sum(0)
        self._products += shares.T @ shares

    def estimate(self) -> Estimate:
        """Ratings average 0. The interval is the delta method's, with deals as the samples."""
        shares = self._sums / self._count
        strengths = np.zeros(self._signs.shape[1])
        for _ in range(MOST_STEPS):
            expected = special.expit(self._signs @ strengths)
            information = (self._signs.T * expected * (1 - expected)) @ self._signs
            # Adding a constant fixes the mean strength, which the results leave open.
            slopes = np.linalg.solve(information + 1, self._signs.T)
            step = slopes @ (shares - expected)
            strengths += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-10:
                break
        covariance = self._products / self._count - np.outer(shares, shares)
        errors = np.sqrt(np.diag(slopes @ covariance @ slopes.T) / (self._count - 1))
        reach = special.stdtrit(self._count - 2, (1 + LEVEL) / 2) * errors
        return Estimate(ELO * strengths, ELO * (strengths - reach), ELO * (strengths + reach))
