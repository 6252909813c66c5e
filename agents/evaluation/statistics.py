"""Means with intervals, gathered chunk by chunk in constant memory.

A sample is one independent unit, which in duplicate play is a deal and never a round.

Scores are skewed: a rare doubled hand outweighs dozens of ordinary ones, and a sample that lacks
its share of them looks both too low and too certain. So each end of an interval is a quantile of
the Bayesian bootstrap after half an imagined sample is added at that extreme. The quantile comes
from three moments, and is widened as Student's t is for few samples.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special  # scipy.stats would add a second to every command

from romme_env.core.arrays import Array

LEVEL = 0.95
IMAGINED_WEIGHT = 0.5


class Estimate(NamedTuple):
    """A mean and its interval: numbers, or arrays of one shape."""

    mean: Array
    low: Array
    high: Array

    def at(self, index: int | tuple[int, ...]) -> "Estimate":
        return Estimate(*(part[index] for part in self))

    def named(self, name: str) -> dict[str, float | list[float]]:
        """One estimate as plain data: `name`, and `name_ci` as [low, high]."""
        return {name: float(self.mean), f"{name}_ci": [float(self.low), float(self.high)]}

    @classmethod
    def read(cls, data: Mapping[str, Any], name: str) -> "Estimate":
        """The reverse of `named`."""
        return cls(data[name], *data[f"{name}_ci"])

    def text(
        self, style: str | Callable[[Any], str] = "+.2f", unit: str = "", in_words: bool = False
    ) -> str:
        """As "+1.20 [+0.31, +2.09]" for a table, or "+1.20 points (+0.31 to +2.09)" in words.

        `style` writes each number: a format specification, or a function.
        """
        mean, low, high = (style(one) if callable(style) else format(one, style) for one in self)
        ends = f"({low} to {high})" if in_words else f"[{low}, {high}]"
        return " ".join(filter(None, (mean, unit, ends)))

    @property
    def half_width(self) -> Array:
        return (self.high - self.low) / 2


class Mean:
    """The running mean of samples of any one shape. `is_rate` promises values from 0 to 1."""

    def __init__(self, is_rate: bool = False) -> None:
        self.is_rate = is_rate
        self.count = 0

    def add(self, samples: ArrayLike) -> "Mean":
        """The first axis counts the samples."""
        values = np.asarray(samples, np.float64)
        if not len(values):
            return self
        if not self.count:
            # Powers are summed around a value near the mean, where they do not cancel.
            self._origin = self._least = self._most = values[0].copy()
            self._total = np.zeros(values.shape[1:])
            self._powers = np.zeros((3, *values.shape[1:]))
        offsets = values - self._origin
        self._powers += [(offsets**power).sum(0) for power in (1, 2, 3)]
        self._total += values.sum(0)
        self._least = np.minimum(self._least, values.min(0))
        self._most = np.maximum(self._most, values.max(0))
        self.count += len(values)
        return self

    @property
    def mean(self) -> Array:
        return self._total / self.count

    @property
    def variance(self) -> Array:
        """Of one sample."""
        squares = self._powers[1] - self._powers[0] ** 2 / self.count
        return np.maximum(squares, 0) / (self.count - 1)

    def estimate(self, level: float = LEVEL) -> Estimate:
        if self.count < 2:
            raise ValueError("an interval needs at least two samples")
        mean, tail = self.mean, (1 - level) / 2
        if self.is_rate:
            low, high = self._end(0.0, tail), self._end(1.0, 1 - tail)
            return Estimate(mean, np.clip(low, 0, mean), np.clip(high, mean, 1))
        # What has happened in one direction is taken to be possible in the other.
        reach = np.maximum(self._most - mean, mean - self._least)
        low, high = self._end(mean - reach, tail), self._end(mean + reach, 1 - tail)
        return Estimate(mean, np.minimum(low, mean), np.maximum(high, mean))

    def _end(self, extreme: Array | float, quantile: float) -> Array:
        size, offset = self.count + IMAGINED_WEIGHT, extreme - self._origin
        first, second, third = (
            (total + IMAGINED_WEIGHT * offset**power) / size
            for power, total in enumerate(self._powers, 1)
        )
        variance = np.maximum(second - first**2, 0)
        skew = (third - 3 * first * second + 2 * first**3) / np.where(variance, variance, 1) ** 1.5
        errors = _skewed_quantile(quantile, 2 * skew * np.sqrt(size + 1) / (size + 2))
        errors *= special.stdtrit(self.count - 1, quantile) / special.ndtri(quantile)
        return self._origin + first + errors * np.sqrt(variance / (self.count - 1))


def rate(hits: ArrayLike, trials: int, level: float = LEVEL) -> Estimate:
    """The share of independent trials, with Clopper and Pearson's exact interval."""
    hits, tail = np.asarray(hits, np.float64), (1 - level) / 2
    low = np.where(hits > 0, special.betaincinv(hits, trials - hits + 1, tail), 0)
    high = np.where(hits < trials, special.betaincinv(hits + 1, trials - hits, 1 - tail), 1)
    return Estimate(hits / trials, low, high)


def over_runs(estimate: Estimate, methods: Sequence[Array], level: float = LEVEL) -> Estimate:
    """Widens an interval over deals to cover training runs that were not made.

    Each method gives the same metric once for each of its runs. The half-widths add as squares,
    each with its own t (Banerjee, 1961), which errs on the wide side.
    """
    if not methods:
        return estimate
    spread = sum(
        special.stdtrit(len(runs) - 1, (1 + level) / 2) ** 2 * np.var(runs, 0, ddof=1) / len(runs)
        for runs in methods
    )
    mean, low, high = estimate
    below, above = np.sqrt((mean - low) ** 2 + spread), np.sqrt((high - mean) ** 2 + spread)
    return Estimate(mean, mean - below, mean + above)


def joint_level(comparisons: int) -> float:
    """The level for each of so many intervals, at which all hold together (Bonferroni)."""
    return 1 - (1 - LEVEL) / comparisons


def _skewed_quantile(quantile: float, skew: Array) -> Array:
    """Of a gamma distribution with mean 0, variance 1 and this skew."""
    shape, sign = 4 / np.maximum(skew**2, 1e-6), np.where(skew < 0, -1, 1)
    return sign * (special.gammaincinv(shape, 0.5 + sign * (quantile - 0.5)) - shape) / shape**0.5
