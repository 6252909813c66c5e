"""What all questions share: their tables, their players, and the form of their answers."""

import math
import os
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agents.players.resolving import runs_of
from romme_env import HABITS, InputError, load_rules
from romme_env.core.arrays import Array
from romme_env.core.cards import MAX_SEATS
from romme_env.core.errors import unknown
from romme_env.core.rules import DEFAULT_PRESET, spell
from romme_lab.common.statistics import LEVEL, Estimate, joint_level
from romme_lab.studies.cells import Cell, Contestant, Table
from romme_lab.studies.metrics import METRICS, RATE
from romme_lab.studies.runner import Tallies, is_bot
from romme_lab.studies.tally import interval, rate_interval

FEWEST_DEALS = 100
MOST_DEALS = 10**12
DIGITS = 6

# An estimate at any level of confidence.
Statistic = Callable[[float], Estimate]


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


OneOrMore = BeforeValidator(_as_list)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Entry(Strict):
    """A player in a study's file: its name, or a table with the name and a habit."""

    player: str = Field(min_length=1)
    habit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        entry = {"player": value} if isinstance(value, str) else value
        if isinstance(entry, dict) and entry.get("habit") not in (None, *HABITS):
            raise unknown("habit", entry["habit"], HABITS)
        return entry


Entries = Annotated[dict[str, Entry], Field(min_length=1)]  # by their labels
BOT, AGENT = Entry(player="{bot}"), Entry(player="{agent}")


@dataclass(frozen=True)
class Context:
    """What a study gives to each of its questions."""

    roles: dict[str, str]  # the players that {bot} and {agent} stand for
    home: Path  # from which the file's paths count
    out: Path | None
    seed: int
    scale: float

    def runs(self, entry: Entry) -> list[Contestant]:
        """One contestant, or several where runs of a method are joined by +."""
        text = beside(self.home, entry.player)
        for role, player in self.roles.items():
            text = text.replace(f"{{{role}}}", player)
        return [Contestant(str(run), entry.habit) for run in runs_of(text)]

    def one(self, entry: Entry) -> Contestant:
        runs = self.runs(entry)
        if len(runs) > 1:
            raise InputError("only a comparison's variants can be several runs; name one run")
        return runs[0]


@dataclass
class Finding:
    """One line of a table. A plot has a panel for each setting, and a colour for each series."""

    table: Table
    setting: str
    label: str
    series: str
    subject: str
    opponents: str
    deals: int
    metrics: dict[str, Statistic] = field(default_factory=dict)
    baseline: str | None = None
    differences: dict[str, Statistic] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def verdicts(self) -> int:
        return len(self.differences) + sum(METRICS[name].is_tested for name in self.metrics)

    def as_data(self, level: float) -> dict[str, Any]:
        names = ("setting", "label", "series", "subject", "opponents", "baseline", "deals")
        metrics = {
            name: _entry(statistic, level if METRICS[name].is_tested else None)
            for name, statistic in self.metrics.items()
        }
        differences = {name: _entry(one, level) for name, one in self.differences.items()}
        about = {name: getattr(self, name) for name in names} | self.table.as_data()
        return about | self.extra | {"figures": metrics, "differences": differences}


class Question(Strict):
    """docs/studies.md explains each key."""

    title: str | None = None
    note: str = ""
    rules: Annotated[list[str], OneOrMore, Field(min_length=1)] = [DEFAULT_PRESET]
    options: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    players: Annotated[list[Annotated[int, Field(ge=2, le=MAX_SEATS)]], OneOrMore] = []
    deals: int = Field(2000, ge=FEWEST_DEALS, le=MOST_DEALS)
    free_table_share: float = Field(1, gt=0, le=1)

    @abstractmethod
    def cells(self, context: Context) -> Iterator[Cell]:
        """All that has to be played."""

    @abstractmethod
    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]: ...

    @abstractmethod
    def sentence(self, result: dict[str, Any]) -> str: ...

    @abstractmethod
    def summary(self, results: list[dict[str, Any]]) -> list[str]: ...

    def answer(self, context: Context, tallies: Tallies) -> dict[str, Any]:
        """The verdicts of one question hold together, at 95 %."""
        with np.errstate(divide="ignore", invalid="ignore"):
            findings = list(self.findings(context, tallies))
            verdicts = sum(finding.verdicts for finding in findings)
            results = [finding.as_data(joint_level(max(verdicts, 1))) for finding in findings]
        for result in results:
            result["sentence"] = self.sentence(result)
        return {"comparisons": verdicts, "summary": self.summary(results), "results": results}

    def asks_for(self, role: str) -> bool:
        return f"{{{role}}}" in self.model_dump_json(exclude={"title", "note"})

    def tables(self, episode: str = "round") -> list[Table]:
        """A size that a ruleset does not allow becomes the nearest that it does."""
        tables, stems = [], [Path(name).stem for name in self.rules]
        for name, values in product(self.rules, product(*self.sweep.values())):
            swept = dict(zip(self.sweep, values, strict=True))
            rules = load_rules(name, **self.options | swept)
            short = Path(name).stem if stems.count(Path(name).stem) == 1 else name
            title = ", ".join(filter(None, (short, _settings(self.options))))
            for size in self.players or [rules.min_players]:
                size = min(max(size, rules.min_players), rules.max_players)
                rules.seats(size)
                tables.append(Table(rules, size, episode, title, _settings(swept)))
        unique: dict[object, Table] = {}
        for table in tables:
            unique.setdefault((table.rules, table.places), table)
        return list(unique.values())

    def deals_at(self, table: Table, context: Context, share: float = 1) -> int:
        share *= context.scale * (1 if table.rules.table == "fixed" else self.free_table_share)
        return max(FEWEST_DEALS, math.ceil(self.deals * share))


def beside(home: Path, player: str) -> str:
    """A player as a file in `home` names it, with paths that count from the current folder."""
    runs = list(map(str, runs_of(player)))
    for index, run in enumerate(runs):
        if home != Path() and not is_bot(run) and os.path.exists(home / run.partition(":")[0]):
            runs[index] = os.path.join(home, run)
    return "+".join(runs)


def plain(jackknife: Array) -> Statistic:
    return partial(interval, jackknife)


def absolute(name: str, jackknife: Array, trials: int) -> Statistic:
    is_rate = METRICS[name].unit == RATE
    return partial(rate_interval, jackknife, trials) if is_rate else plain(jackknife)


def _entry(statistic: Statistic, joint: float | None) -> dict[str, Any]:
    value, *ends = _numbers(statistic(LEVEL))
    if joint is None:
        return {"value": value, "ci": ends}
    _, low, high = _numbers(statistic(joint))
    return {"value": value, "ci": ends, "joint_ci": [low, high], "sign": (low > 0) - (high < 0)}


def _numbers(estimate: Estimate) -> list[Any]:
    """Rounded, so that no verdict rests on floating-point dust."""
    return [round(float(part), DIGITS) + 0.0 if np.isfinite(part) else None for part in estimate]


def _settings(options: dict[str, Any]) -> str:
    return ", ".join(f"{option} = {spell(value)}" for option, value in options.items())
