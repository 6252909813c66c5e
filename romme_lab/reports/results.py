"""A study's result, typed. Field for field, it is the JSON that docs/studies.md describes."""

import math
from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel

from agents.statistics import LEVEL, Estimate

DIGITS = 6

# An estimate at any level of confidence.
Statistic = Callable[[float], Estimate]
Interval = tuple[float | None, float | None]  # None stands for no bound
Outcome = Literal["changed", "practically the same", "undecided"]


class Model(BaseModel):
    def as_data(self) -> dict[str, Any]:
        """Plain data for JSON, without the keys that were never set."""
        return self.model_dump(mode="json", exclude_unset=True)


class Figure(Model):
    """An estimate with its 95 % interval. One that is tested against 0 also has a sign."""

    value: float | None
    ci: Interval
    joint_ci: Interval | None = None  # allows for all tests of the question
    sign: Literal[-1, 0, 1] | None = None
    # What it rests on, where that is not what its row says.
    deals: int | None = None
    episode: str | None = None

    @classmethod
    def of(cls, statistic: Statistic, joint_level: float | None = None) -> Self:
        """It is tested if a level is given."""
        value, low, high = _rounded(statistic(LEVEL))
        figure = cls(value=value, ci=(low, high))
        if joint_level is not None:
            _, low, high = _rounded(statistic(joint_level))
            figure.joint_ci = low, high
            figure.sign = 1 if (low or 0) > 0 else -1 if (high or 0) < 0 else 0
        return figure

    @property
    def estimate(self) -> Estimate:
        """With the interval that the sign rests on, which is the only one that reports show."""
        parts = self.value, *(self.joint_ci or self.ci)
        return Estimate(*np.array([math.inf if part is None else part for part in parts]))


class RuleCard(Model):
    """A rule of thumb, as a player takes it to the table."""

    title: str
    lines: list[str]
    notes: list[str]  # how to read it, an example, and what it gains
    strategy: str = ""  # the text of its strategy file
    file: str | None = None  # within the study's folder


class Row(Model):
    """One line of a table. A plot has a panel for each setting, and a colour for each series."""

    setting: str  # the rules and the size of the table
    label: str
    series: str = ""  # whom it was against, or who played
    subject: str | None = None
    opponents: str | None = None
    baseline: str | None = None  # the label of the row that `differences` count from
    deals: int
    rules: str
    options: dict[str, Any]
    seats: int | None = None
    episode: str = "round"
    figures: dict[str, Figure] = {}
    differences: dict[str, Figure] = {}
    sentence: str = ""

    # Only some kinds of question set these.
    runs: int = 1
    chosen: bool | None = None  # whether it did best on other deals; None if it did not compete
    confirmed: bool | None = None  # whether its deals are fresh, and not those of a screening
    deals_needed: int | None = None  # for the precision that was asked for
    games: int | None = None  # where each deal is played from every seat
    habits: dict[str, int] = {}  # the moves that each habit changed, in all its games
    chances: dict[str, int] = {}
    rule: str = ""
    card: RuleCard | None = None
    ranking: list[dict[str, str | float]] = []
    dominant: str | None = None
    flips: list[str] = []
    level: str = ""  # who played, in words
    changes: list[str] = []  # of the baseline's rules, in words

    @property
    def place(self) -> tuple[str, str]:
        """Rows of one place were played on the same deals, against the same opponents."""
        return self.setting, self.series

    @property
    def is_idle(self) -> bool:
        """Whether it has habits and none ever acted, so that it measures nothing."""
        return bool(self.habits) and not any(self.habits.values())


class Judgement(Model):
    """Whether one variant's difference from its baseline matters, at one level of play."""

    setting: str
    label: str
    series: str
    aspect: str
    metric: str
    outcome: Outcome
    direction: Literal[-1, 1]
    more_deals: int | None  # that would decide it


class Answer(Model):
    """What one question found."""

    name: str
    kind: str
    title: str
    note: str = ""
    headline: list[str] = []  # the metrics of the verdict and of the first plot
    verdict: str = ""  # a sentence on each line
    summary: list[str] = []
    comparisons: int = 0
    results: list[Row]

    # Only questions of balance set these.
    changed: list[str] = []  # the aspects that the verdict claims to have changed
    judgements: list[Judgement] = []
    ladder: list[str] = []  # the players of the metrics `rung_N_edge`


class Adapted(Model):
    sentence: str


class Report(Model):
    """What the terminal and the page show of a study, a tournament or odds."""

    title: str
    version: str
    seed: int
    games: int
    unit: str = "rounds or matches"
    complete: bool = True
    stopped: str = "stopped"  # the cause, if it is not complete
    skipped: dict[str, str] = {}
    cautions: list[str] = []
    adaptation: list[Adapted] = []
    questions: list[Answer]

    @property
    def warning(self) -> str:
        """For the top of a result that is not complete."""
        if self.complete:
            return ""
        rest = "This is what was finished." if self.questions else "Nothing was finished."
        return f"Incomplete: {self.stopped.rstrip('.')}. {rest}"


def _rounded(estimate: Estimate) -> list[float | None]:
    """So that no sign rests on floating-point dust."""
    return [round(float(part), DIGITS) + 0.0 if np.isfinite(part) else None for part in estimate]
