"""Is one way of playing better than another? The variants take the same seat in the same deals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from agents.statistics import Estimate, over_runs
from romme_env import InputError
from romme_env.core.arrays import Array
from romme_lab.reports.metrics import METRICS, RATE
from romme_lab.reports.results import Statistic
from romme_lab.studies.cells import Cell, Setting
from romme_lab.studies.counting import OUTCOMES, count_outcomes
from romme_lab.studies.fine_tuning import DECIDED_BY_THE_STUDY, Job
from romme_lab.studies.questions.question import (
    THE_AGENT,
    Context,
    Entries,
    Entry,
    Finding,
    Question,
    Strict,
    absolute,
    plain,
)
from romme_lab.studies.runner import Tallies

TUNING_SHARE = 0.5  # of the deals, and on top of them
FINE_TUNED = ", fine-tuned"
HOST = "{host}"  # a variant's player: the same as the opponents of the moment


class FineTuning(Strict):
    runs: int = Field(5, ge=2, le=100)
    steps: int = Field(300_000, ge=1)
    config: dict[str, Any] = {}

    @field_validator("config")
    @classmethod
    def _is_free(cls, config: dict[str, Any]) -> dict[str, Any]:
        if decided := config.keys() & DECIDED_BY_THE_STUDY:
            raise InputError(f"the study decides {min(decided)!r}")
        return config


class Comparison(Question):
    kind = "comparison"

    episode: Literal["round", "match"] = "round"
    variants: dict[str, Entry] = Field(min_length=2)  # the first is the baseline
    opponents: Entries = THE_AGENT
    best_by: Literal["score", "margin", "win_rate"] | None = None
    fine_tuning: FineTuning | None = None

    @property
    def headline(self) -> list[str]:
        usual = "win_rate" if self.episode == "match" else "margin"
        return [self.best_by or self.judged_by or usual]

    def jobs(self, context: Context) -> Iterator[Job]:
        for table, entry in product(self.tables(self.episode), self.variants.values()):
            yield from self._jobs(context, table, entry)

    def cells(self, context: Context) -> Iterator[Cell]:
        for table, series in product(self.tables(self.episode), self.opponents):
            for label, runs in self._sides(context, table, series).items():
                yield from runs
                if self.best_by and label in self.variants:
                    yield from (self._for_tuning(context, cell) for cell in runs)

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        first = next(iter(self.variants))
        for table, series in product(self.tables(self.episode), self.opponents):
            sides = self._sides(context, table, series)
            best = self._best(context, sides, tallies)
            values = {
                label: {name: np.array([tallies[cell][name] for cell in runs]) for name in OUTCOMES}
                for label, runs in sides.items()
            }
            for label, runs in sides.items():
                cell, own = runs[0], values[label]
                finding = Finding.of(cell, tallies, label, series)
                finding.row.subject = "+".join(str(run.subject) for run in runs)
                finding.row.runs, finding.row.chosen = len(runs), label == best
                finding.metrics = {
                    name: _level(name, own[name], tallies[cell].deals) for name in OUTCOMES
                }
                if label != first:
                    is_plain = label in self.variants or label == first + FINE_TUNED
                    finding.row.baseline = first if is_plain else first + FINE_TUNED
                    other = values[finding.row.baseline]
                    finding.differences = {n: _difference(own[n], other[n]) for n in OUTCOMES}
                yield finding

    def _sides(self, context: Context, table: Setting, series: str) -> dict[str, list[Cell]]:
        """For each label, a cell for each of its runs."""
        host = {"player": self.opponents[series].player}
        sides = {
            label: context.runs(entry.model_copy(update=host) if entry.player == HOST else entry)
            for label, entry in self.variants.items()
        }
        for label, entry in self.variants.items() if self.fine_tuning else ():
            sides[label + FINE_TUNED] = [job.agent for job in self._jobs(context, table, entry)]
        opponents, deals = context.one(self.opponents[series]), self.deals_at(table, context)
        return {
            label: [
                Cell(count_outcomes, table, run, opponents, deals, context.seed) for run in runs
            ]
            for label, runs in sides.items()
        }

    def _jobs(self, context: Context, table: Setting, entry: Entry) -> list[Job]:
        if self.fine_tuning is None:
            return []
        if context.out is None:
            raise InputError("fine-tuning needs a folder for its runs: give `out`")
        config = self.fine_tuning.config | {"steps": self.fine_tuning.steps}
        return [
            Job(context.one(entry), table, config | {"seed": run}, context.out / "agents")
            for run in range(self.fine_tuning.runs)
        ]

    def _for_tuning(self, context: Context, cell: Cell) -> Cell:
        deals = self.deals_at(cell.table, context, TUNING_SHARE)
        return replace(cell, stream="tuning", deals=deals)

    def _best(self, context: Context, sides: dict[str, list[Cell]], tallies: Tallies) -> str | None:
        if (metric := self.best_by) is None:
            return None
        means = {
            label: np.mean([tallies[self._for_tuning(context, c)][metric][0] for c in sides[label]])
            for label in self.variants
        }
        return max(means, key=lambda label: means[label])


def _level(name: str, runs: Array, deals: int) -> Statistic:
    return partial(
        _widened, absolute(name, runs.mean(0), deals), [runs], METRICS[name].unit == RATE
    )


def _difference(runs: Array, others: Array) -> Statistic:
    return partial(_widened, plain(runs.mean(0) - others.mean(0)), [runs, others], False)


def _widened(statistic: Statistic, sides: list[Array], is_rate: bool, level: float) -> Estimate:
    """Where a side is several runs, the interval also covers runs that were not made."""
    estimate = over_runs(statistic(level), [runs[:, 0] for runs in sides if len(runs) > 1], level)
    return Estimate(*np.clip(estimate, 0, 1)) if is_rate else estimate
