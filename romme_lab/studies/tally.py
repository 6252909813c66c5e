"""Sums by group of deals, from which any metric and any paired difference gets its interval.

A *jackknife* here is an array whose first entry is an estimate from all deals, and whose others are
the same estimate with one group left out. Arithmetic on jackknives gives jackknives, so ratios need
no formula, and a difference between two cells is paired by their deals.
"""

from collections.abc import Mapping

import numpy as np

from agents.evaluation.statistics import Estimate, Mean, rate
from romme_env.core.arrays import Array

# A prime, so that every group has its share of each seat.
GROUPS = 97


class Tally:
    def __init__(self, sums: Mapping[str, Array] | None = None) -> None:
        self.sums = {name: np.array(values, np.float64) for name, values in (sums or {}).items()}

    @property
    def deals(self) -> int:
        return int(self.sums["deals"].sum())

    def add(self, deals: range, samples: Mapping[str, Array]) -> "Tally":
        """Each array has a row for each deal."""
        groups = np.array(deals) % GROUPS
        for name, values in {"deals": np.ones(len(deals)), **samples}.items():
            sums = self.sums.setdefault(name, np.zeros((GROUPS, *values.shape[1:])))
            np.add.at(sums, groups, values)
        return self

    def __getitem__(self, name: str) -> Array:
        """The jackknife of the mean per deal."""
        return (self._totals(name).T / self._totals("deals")).T

    def _totals(self, name: str) -> Array:
        total = self.sums[name].sum(0, keepdims=True)
        return np.concatenate([total, total - self.sums[name]])


def interval(jackknife: Array, level: float) -> Estimate:
    """A tournament's interval for skewed scores, on the groups' pseudo-values."""
    mean, low, high = Mean().add(_pseudo_values(jackknife)).estimate(level)
    return Estimate(jackknife[0], jackknife[0] + low - mean, jackknife[0] + high - mean)


def rate_interval(jackknife: Array, trials: int, level: float) -> Estimate:
    """The exact interval for as many independent trials as would vary this much.

    That is Korn and Graubard's method. Unlike `interval`, it has a width when nothing was seen.
    """
    share = np.clip(jackknife[0], 0, 1)
    variance = _pseudo_values(jackknife).var(ddof=1) / GROUPS
    effective = (
        min(trials, share * (1 - share) / variance) if 0 < share < 1 and variance else trials
    )
    return rate(share * effective, effective, level)


def _pseudo_values(jackknife: Array) -> Array:
    """Less the estimate itself."""
    return (GROUPS - 1) * (jackknife[0] - jackknife[1:])
