"""The one accumulator: sums by group of deals, from which any metric gets its interval.

A *jackknife* here is an array whose first entry is an estimate from all deals, and whose others are
the same estimate with one group left out. Arithmetic on jackknives gives jackknives, so ratios need
no formula, and a difference between two tallies is paired by their deals.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from agents.statistics import LEVEL, Estimate, mean_of, rate
from romme_env.core.arrays import Array

Samples: TypeAlias = dict[str, Array]  # each has a row for each deal

# Primes, so that every group has its share of each seat. More groups give steadier intervals, and
# fewer keep a study's hundreds of tallies small.
GROUPS, MANY_GROUPS = 97, 997


class Tally:
    """It never changes, so an interrupt cannot leave one half updated."""

    def __init__(self, sums: Mapping[str, ArrayLike] | None = None, groups: int = GROUPS) -> None:
        given = sums or {"deals": np.zeros(groups)}
        self.sums = {name: np.array(values, np.float64) for name, values in given.items()}

    @classmethod
    def merged(cls, parts: Sequence["Tally"]) -> "Tally":
        """Of tallies that hold different deals of one job."""
        parts = [part for part in parts if part.deals]
        names = parts[0].sums if parts else ()
        return cls({name: np.sum([part.sums[name] for part in parts], 0) for name in names})

    @property
    def deals(self) -> int:
        return int(self.sums["deals"].sum())

    def plus(self, deals: ArrayLike, samples: Mapping[str, Array]) -> "Tally":
        """With the deals of these numbers added."""
        more, size = Tally(self.sums), len(self.sums["deals"])
        groups = np.asarray(deals, np.int64) % size
        for name, values in {"deals": np.ones(len(groups)), **samples}.items():
            sums = more.sums.setdefault(name, np.zeros((size, *values.shape[1:])))
            np.add.at(sums, groups, np.asarray(values, np.float64))
        return more

    def mean(self, name: str) -> Array:
        return self.sums[name].sum(0) / self.deals

    def __getitem__(self, name: str) -> Array:
        """The jackknife of the mean per deal."""
        return (self._totals(name).T / self._totals("deals")).T

    def estimate(self, name: str, level: float = LEVEL) -> Estimate:
        """Of the mean per deal. A name that ends in `_rate` promises values from 0 to 1."""
        jackknife = self[name][np.append(True, self.sums["deals"] > 0)]
        if not name.endswith("_rate"):
            return interval(jackknife, level)
        # So far would one deal of 0, or of 1, move the mean of its group.
        below, above = ((end - jackknife[0]) * (len(jackknife) - 1) / self.deals for end in (0, 1))
        return Estimate(*np.clip(interval(jackknife, level, (below, above)), 0, 1))

    def _totals(self, name: str) -> Array:
        total = self.sums[name].sum(0, keepdims=True)
        return np.concatenate([total, total - self.sums[name]])


def interval(
    jackknife: Array, level: float = LEVEL, extremes: tuple[Array, Array] | None = None
) -> Estimate:
    """The interval for skewed scores, on the groups' pseudo-values."""
    mean, low, high = mean_of(_pseudo_values(jackknife), level, extremes)
    return Estimate(jackknife[0], jackknife[0] + low - mean, jackknife[0] + high - mean)


def rate_interval(jackknife: Array, trials: int, level: float) -> Estimate:
    """The exact interval for as many independent trials as would vary this much.

    That is Korn and Graubard's method, which also suits a ratio of two counts.
    """
    share, variance = np.clip(jackknife[0], 0, 1), float(variance_of(jackknife))
    effective = (
        min(trials, share * (1 - share) / variance) if 0 < share < 1 and variance else trials
    )
    return rate(share * effective, effective, level)


def variance_of(jackknife: Array) -> Array:
    """Of the estimate."""
    return _pseudo_values(jackknife).var(0, ddof=1) / (len(jackknife) - 1)


def _pseudo_values(jackknife: Array) -> Array:
    """Less the estimate itself."""
    return (len(jackknife) - 2) * (jackknife[0] - jackknife[1:])
