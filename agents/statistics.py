"""Means with intervals, and the one way to write them.

A sample is one independent unit, which in duplicate play is a deal and never a round.

Scores are skewed: a rare doubled hand outweighs dozens of ordinary ones, and a sample that lacks
its share of them looks both too low and too certain. So each end of an interval is a quantile of
the Bayesian bootstrap after half an imagined sample is added at that extreme. The quantile comes
from three moments, and is widened as Student's t is for few samples.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special  # scipy.stats would add a second to every command

from romme_env.core.arrays import Array

LEVEL = 0.95
IMAGINED_WEIGHT = 0.5
_HOPELESS = 1e100  # a ratio whose square is still a number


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


def mean_of(
    samples: ArrayLike, level: float = LEVEL, extremes: tuple[Any, Any] | None = None
) -> Estimate:
    """The first axis counts the samples. `extremes` are the least and the most that one can be."""
    values, tail = np.asarray(samples, np.float64), (1 - level) / 2
    if len(values) < 2:
        raise ValueError("an interval needs at least two samples")
    mean = values.mean(0)
    offsets = values - mean
    # Without bounds, what has happened in one direction is taken to be possible in the other.
    reach = np.abs(offsets).max(0)
    below, above = (-reach, reach) if extremes is None else (end - mean for end in extremes)
    low, high = _end(offsets, below, tail), _end(offsets, above, 1 - tail)
    return Estimate(mean, mean + np.minimum(low, 0), mean + np.maximum(high, 0))


def samples_needed(estimate: Estimate, samples: int, half_width: float) -> int:
    """About how many would narrow all intervals, which rest on so many, to that half-width."""
    ratio = min(float(np.max(estimate.half_width)) / half_width, _HOPELESS)
    return math.ceil(samples * ratio**2)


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


def _end(offsets: Array, extreme: Array, quantile: float) -> Array:
    count = len(offsets)
    size, squares = count + IMAGINED_WEIGHT, offsets * offsets
    first, second, third = (
        (powers.sum(0) + IMAGINED_WEIGHT * extreme**power) / size
        for power, powers in enumerate((offsets, squares, squares * offsets), 1)
    )
    variance = np.maximum(second - first**2, 0)
    skew = (third - 3 * first * second + 2 * first**3) / np.where(variance, variance, 1) ** 1.5
    errors = _skewed_quantile(quantile, 2 * skew * np.sqrt(size + 1) / (size + 2))
    errors *= special.stdtrit(count - 1, quantile) / special.ndtri(quantile)
    return first + errors * np.sqrt(variance / (count - 1))


def _skewed_quantile(quantile: float, skew: Array) -> Array:
    """Of a gamma distribution with mean 0, variance 1 and this skew."""
    shape, sign = 4 / np.maximum(skew**2, 1e-6), np.where(skew < 0, -1, 1)
    return sign * (special.gammaincinv(shape, 0.5 + sign * (quantile - 0.5)) - shape) / shape**0.5
