"""What a question's figures establish. Verdicts, marks and plots all read these, and only these."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import special

from agents.statistics import LEVEL, Estimate
from romme_lab.reports.metrics import AMOUNTS, METRICS, POINTS, scale_of, unit_of
from romme_lab.reports.results import Answer, Figure, Row

MARKS = {1: " ▲", -1: " ▼", 0: ""}
GAMES = {"round": "rounds", "match": "matches"}
SELF_PLAY = ("cards", "balance", "suggestion")  # kinds in which a series fills the whole table
SPREAD_OF_A_WIN = 0.5  # at an even chance

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Claim:
    """A row's figure for one metric, or its difference from the baseline."""

    row: Row
    metric: str
    is_difference: bool

    @property
    def figure(self) -> Figure:
        return (self.row.differences if self.is_difference else self.row.figures)[self.metric]

    @property
    def deals(self) -> int:
        """Or matches, as `episode` says."""
        return self.figure.deals or self.row.deals

    @property
    def episode(self) -> str:
        return self.figure.episode or self.row.episode

    @property
    def sign(self) -> int:
        """1 or -1 where it is established to lie above or below 0, and otherwise 0."""
        return self.figure.sign or 0

    @property
    def estimate(self) -> Estimate:
        """In the unit that is shown."""
        return Estimate(*np.multiply(self.figure.estimate, scale_of(self.metric)))

    @property
    def scale(self) -> Hashable:
        """Claims of one metric compare if this is equal. Points of two scorings do not."""
        is_points = METRICS[self.metric].unit == POINTS
        return (self.row.rules, self.row.options.get("scoring")) if is_points else None

    @property
    def cell(self) -> str:
        """As in "−15 [−18, −13] ▼"."""
        return _text(self.estimate, None, self.figure.sign is not None) + MARKS[self.sign]

    @property
    def brief(self) -> str:
        return in_words(self.metric, self.figure, self.is_difference)

    @property
    def unit(self) -> str:
        return self.worded(AMOUNTS.get(self.metric, unit_of(self.metric, self.is_difference)))

    @property
    def amount(self) -> str:
        """As in "15 points of margin a round (13 to 18)". The sentence gives the direction."""
        mean, low, high = self.estimate
        size = Estimate(-mean, -high, -low) if self.sign < 0 else self.estimate
        return _text(size, self.unit, signed=self.figure.sign == 0)

    def worded(self, template: str) -> str:
        return template.format(game=self.row.episode, games=GAMES[self.row.episode])

    def exceeds(self, other: "Claim") -> bool:
        """Whether its whole interval lies above the other's."""
        return bool(self.estimate.low > other.estimate.high)


class Effect(NamedTuple):
    """All that is established of one variant, in one metric and one direction."""

    claims: list[Claim]  # the largest first
    tables: int  # at which the variant played

    @property
    def largest(self) -> Claim:
        return self.claims[0]


class Claims:
    """All claims of one question. A row whose habits never acted makes none."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self.rows = answer, answer.results
        self.series = "played by" if answer.kind in SELF_PLAY else "against"
        self.all = [
            Claim(row, metric, is_difference)
            for row in self.rows
            for is_difference, figures in ((False, row.figures), (True, row.differences))
            for metric in figures
            if not row.is_idle
        ]

    def figures(self, *metrics: str) -> list[Claim]:
        return [one for one in self.all if one.metric in metrics and not one.is_difference]

    def differences(self, *metrics: str) -> list[Claim]:
        return [one for one in self.all if one.metric in metrics and one.is_difference]

    def ranked(self, claims: Iterable[Claim]) -> list[Claim]:
        """The established ones, the largest first.

        Sizes count in standard deviations of one game, so that scorings and metrics compare.
        """
        spreads = {
            key: fmean(map(_spread, [one for one in alike if not one.is_difference] or alike))
            for key, alike in grouped(self.all, lambda one: (one.metric, one.scale)).items()
        }

        def size(claim: Claim) -> float:
            return abs(claim.figure.value or 0) / (spreads[claim.metric, claim.scale] or 1)

        return sorted((claim for claim in claims if claim.sign), key=size, reverse=True)

    def effects(self, claims: list[Claim]) -> list[Effect]:
        """Of these differences, the largest first."""
        tables = grouped(claims, lambda one: (one.row.label, one.metric))
        alike = grouped(self.ranked(claims), lambda one: (one.row.label, one.metric, one.sign))
        return [Effect(own, len(tables[key[:2]])) for key, own in alike.items()]

    @cached_property
    def starred(self) -> list[Row]:
        """Those that did best on other deals, unless a rival is clearly better on these."""
        judged = {id(one.row): one.estimate for one in self.differences(*self.answer.headline[:1])}

        def is_beaten(row: Row, rival: Row) -> bool:
            """A baseline differs from itself by 0."""
            low = judged[id(rival)].low if id(rival) in judged else 0
            high = judged[id(row)].high if id(row) in judged else 0
            return rival.place == row.place and bool(low > high)

        acting = [row for row in self.rows if not row.is_idle]
        rivals = [row for row in acting if row.baseline or row.chosen is not None]
        return [row for row in acting if row.chosen and not any(is_beaten(row, r) for r in rivals)]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In the order in which the keys first appear."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def in_words(metric: str, figure: Figure, is_difference: bool = False) -> str:
    """As in "+1.2 points (+0.3 to +2.1)"."""
    estimate = Estimate(*np.multiply(figure.estimate, scale_of(metric)))
    signed = is_difference or METRICS[metric].is_tested
    return _text(estimate, unit_of(metric, is_difference), signed)


def _text(estimate: Estimate, unit: str | None, signed: bool) -> str:
    """For a sentence, or without a unit for a table."""
    if math.isinf(estimate.low):
        return f"no number of {unit}" if unit else "none"
    if math.isinf(estimate.high):  # its estimate means nothing
        return f"at least {estimate.low:,.0f} {unit or ''}".rstrip()
    _, low, high = map(float, estimate)
    supported = -math.floor(math.log10((high - low) / 4)) if high > low else 0  # 4 to 40 steps

    def write(number: float) -> str:
        digits = supported
        while (low > 0 or high < 0) and number and not round(number, digits):
            digits += 1  # an interval that excludes 0 must not seem to touch it
        style = f"{'+' if signed and round(number, digits) else ''}z,.{max(digits, 0)}f"
        return format(round(number, digits), style).replace("-", "−")

    return estimate.text(write, unit or "", in_words=unit is not None)


def _spread(claim: Claim) -> float:
    """The standard deviation of one deal, read back from the interval of the mean."""
    low, high = claim.figure.ci
    if claim.metric == "win_rate" or low is None or high is None:
        return SPREAD_OF_A_WIN
    return (high - low) / 2 / special.ndtri((1 + LEVEL) / 2) * math.sqrt(claim.deals)
