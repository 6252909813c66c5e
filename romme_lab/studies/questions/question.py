"""What all questions share: their tables, their players, and the form of their answers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agents.evaluation.tally import interval, rate_interval
from agents.spec import EXEC, PlayerSpec, parse_player, runs_of
from agents.statistics import Estimate, joint_level, over_runs
from romme_env import HABITS, PRESETS, InputError, Rules, Strategy, load_rules, load_strategy
from romme_env.core.arrays import Array
from romme_env.core.cards import MAX_SEATS
from romme_env.core.rules import DEFAULT_PRESET, spell, why_idle, with_options
from romme_env.players.strategies import as_strategy, is_strategy_file
from romme_lab.reports import verdicts
from romme_lab.reports.claims import Claims
from romme_lab.reports.metrics import METRICS, RATE
from romme_lab.reports.results import Answer, Figure, Row, Statistic
from romme_lab.studies.cells import Cell, Contestant, Setting
from romme_lab.studies.runner import Tallies

FEWEST_DEALS = 100
MOST_DEALS = 10**12
MOST_TABLES = 200


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


OneOrMore = BeforeValidator(_as_list)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Entry(Strict):
    """A player in a study's file: its name, or a table with the name and a habit."""

    player: str = Field(min_length=1)
    habit: str | list[dict[str, str]] | None = None  # a strategy's name, or its habits

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        entry = {"player": value} if isinstance(value, str) else value
        habit = entry.get("habit") if isinstance(entry, dict) else None
        if isinstance(habit, str) and not is_strategy_file(habit):
            load_strategy(habit)  # a file is read once its folder is known
        return entry


Entries = Annotated[dict[str, Entry], Field(min_length=1)]  # by their labels
BOT, AGENT = Entry(player="{bot}"), Entry(player="{agent}")
THE_AGENT = {"the agent": AGENT}


@dataclass(frozen=True)
class Context:
    """What a study gives to each of its questions."""

    roles: dict[str, str]  # the players that {bot} and {agent} stand for
    home: Path | None  # from which the file's paths count
    out: Path | None
    seed: int
    scale: float
    _strategies: dict[str, Strategy] = field(default_factory=dict, compare=False)
    _players: dict[str, PlayerSpec] = field(default_factory=dict)

    def runs(self, entry: Entry) -> list[Contestant]:
        """One contestant, or several where runs of a method are joined by +."""
        found = []
        for text in map(str, runs_of(entry.player)):
            is_role = "{" in text.partition(".py")[0]  # whose paths count from the current folder
            for role, player in self.roles.items():
                text = text.replace(f"{{{role}}}", player)
            for run in map(str, runs_of(text)):
                # Only the person names a program, so the file may add nothing to such a role.
                is_own = is_role and (EXEC not in run.lower() or text in self.roles.values())
                found.append(self.player(run, None if is_own else self.home))
        return [Contestant(player, self._habit(entry.habit)) for player in found]

    def player(self, name: str, home: Path | None = None) -> PlayerSpec:
        """The same spec for all cells, so that its files are read once."""
        spec = parse_player(name, home)
        return self._players.setdefault(spec.name, spec)

    def _habit(self, name: str | list[dict[str, str]] | None) -> str | Strategy | None:
        """A file is read once, so that all of a study plays the same habits."""
        if isinstance(name, list):
            listed = as_strategy({"habit": name})
            named = replace(listed, name="; ".join(map(str, listed.habits)))
            return self._strategies.setdefault(named.name, named)
        if name is None or name in HABITS:
            return name
        if name not in self._strategies:
            found = load_strategy(Path(self.home or "", name) if is_strategy_file(name) else name)
            self._strategies[name] = replace(found, name=name)
        return self._strategies[name]

    def one(self, entry: Entry) -> Contestant:
        runs = self.runs(entry)
        if len(runs) > 1:
            raise InputError("only a comparison's variants can be several runs; name one run")
        return runs[0]


class Stopped(Exception):
    """The play that a question needs for its preparation was stopped."""


@dataclass
class Finding:
    """A row whose figures still wait for their intervals, which depend on all other rows."""

    row: Row
    metrics: dict[str, Statistic] = field(default_factory=dict)
    differences: dict[str, Statistic] = field(default_factory=dict)
    primary: tuple[str, ...] = ()  # differences that were named beforehand, and are tested apart
    samples: dict[str, dict[str, Any]] = field(default_factory=dict)  # unlike those of the row

    @classmethod
    def of(
        cls, cell: Cell, tallies: Tallies, label: str, series: str, baseline: str | None = None
    ) -> Self:
        """For what was played in that cell, as yet without metrics."""
        row = Row(
            setting=cell.table.title,
            label=label,
            series=series,
            subject=str(cell.subject),
            opponents=str(cell.opponents),
            baseline=baseline,
            deals=tallies[cell].deals,
            **cell.table.as_data(),
        )
        return cls(row)

    def note_sample(self, metric: str, deals: int, episode: str) -> None:
        if (deals, episode) != (self.row.deals, self.row.episode):
            self.samples[metric] = {"deals": deals, "episode": episode}

    @property
    def primary_tests(self) -> int:
        return len(self.differences.keys() & self.primary)

    @property
    def tests(self) -> int:
        return len(self.differences) + sum(METRICS[name].is_tested for name in self.metrics)

    def judged(self, level: float, primary_level: float) -> Row:
        figures = {
            name: self._figure(name, statistic, level if METRICS[name].is_tested else None)
            for name, statistic in self.metrics.items()
        }
        differences = {
            name: self._figure(name, one, primary_level if name in self.primary else level)
            for name, one in self.differences.items()
        }
        return self.row.model_copy(update={"figures": figures, "differences": differences})

    def _figure(self, name: str, statistic: Statistic, level: float | None) -> Figure:
        return Figure.of(statistic, level).model_copy(update=self.samples.get(name))


class Question(Strict):
    """docs/studies.md explains each key."""

    title: str | None = None
    note: str = ""
    rules: Annotated[list[str], OneOrMore, Field(min_length=1)] = [DEFAULT_PRESET]
    options: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    one_at_a_time: bool = False
    players: Annotated[list[Annotated[int, Field(ge=2, le=MAX_SEATS)]], OneOrMore] = []
    deals: int = Field(2000, ge=FEWEST_DEALS, le=MOST_DEALS)
    free_table_share: float = Field(1, gt=0, le=1)
    judged_by: Literal["score", "margin", "win_rate"] | None = None
    yes_or_no: bool = False

    kind: ClassVar[str]
    strictness: ClassVar[int] = 1  # its primary tests together may err in 5 % / this
    # The key whose default is the agent, and what stands in where a study is to do without it.
    scripted: ClassVar[dict[str, Any]] = {"opponents": {"the bot": BOT}}

    def prepared(self, context: Context, play: Callable[[list[Cell]], Tallies]) -> Self:
        """For a question that has to play before it knows its cells."""
        return self

    @abstractmethod
    def cells(self, context: Context) -> Iterator[Cell]:
        """All that has to be played."""

    @abstractmethod
    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]: ...

    def is_answerable(self, context: Context, tallies: Tallies) -> bool:
        """After a stop, some cells may have few deals or none."""
        return all(tally.deals >= FEWEST_DEALS for tally in tallies.values())

    @property
    def headline(self) -> list[str]:
        """The metrics that the verdict and the first plot are about."""
        return [self.judged_by or "margin"]

    def verdict(self, claims: Claims) -> list[str]:
        """The answer in at most three sentences, for a reader who reads nothing else."""
        return verdicts.compared(claims, verdicts.yes_or_no(claims) if self.yes_or_no else "")

    def summary(self, claims: Claims) -> list[str]:
        """All that is worth a sentence."""
        return verdicts.every_effect(claims)

    def conclude(self, claims: Claims) -> None:
        """Writes the words into the answer."""
        answer = claims.answer
        for row in answer.results:
            row.sentence = verdicts.sentence_of(claims, row)
        answer.verdict, answer.summary = "\n".join(self.verdict(claims)), self.summary(claims)

    def answer(self, name: str, context: Context, runs: list[Tallies]) -> Answer:
        """From each adapted run's tallies, or the only ones. Its signs hold together at 95 %."""
        with np.errstate(divide="ignore", invalid="ignore"):
            by_run = zip(*(self.findings(context, tallies) for tallies in runs), strict=True)
            findings = list(map(_joined, by_run))
            tests = sum(finding.tests for finding in findings)
            primaries = sum(finding.primary_tests for finding in findings)
            levels = joint_level(max(tests, 1)), joint_level(max(primaries, 1) * self.strictness)
            rows = [finding.judged(*levels) for finding in findings]
        answer = Answer(
            name=name,
            kind=self.kind,
            title=self.title or name,
            note=self.note,
            headline=self.headline,
            comparisons=tests,
            results=rows,
        )
        self.conclude(Claims(answer))
        return answer

    def with_scripted_defaults(self) -> Self:
        unset = self.scripted.keys() - self.model_fields_set
        return self.model_copy(update={key: self.scripted[key] for key in unset})

    def without_the_agent(self) -> Self:
        """Where it is only one of several opponents or players."""
        question = self.with_scripted_defaults()
        for key in self.scripted:
            if isinstance(entries := getattr(question, key), dict):
                others = {
                    label: one for label, one in entries.items() if "{agent}" not in one.player
                }
                question = question.model_copy(update={key: others or entries})
        return question

    def asks_for(self, role: str) -> bool:
        return f"{{{role}}}" in self.model_dump_json(exclude={"title", "note"})

    def tables(self, episode: str = "round") -> list[Setting]:
        """A size that a ruleset does not allow becomes the nearest that it does."""
        count = len(self.rules) * self.size_of(self.sweep) * len(self.players or [0])
        if count > MOST_TABLES:
            raise InputError(
                f"rules, sweep and players make {count:,} tables; the limit is {MOST_TABLES}"
            )
        tables = []
        for name, rules, swept in self._rulesets():
            title = ", ".join(filter(None, (self._short(name), _settings(self.options))))
            for size in self.players or [rules.min_players]:
                size = min(max(size, rules.min_players), rules.max_players)
                rules.seats(size)
                tables.append(Setting(rules, size, episode, title, _settings(swept)))
        unique: dict[object, Setting] = {}
        for table in tables:
            unique.setdefault((table.rules, table.places), table)
        return list(unique.values())

    def sweep_of(self, written: Rules) -> list[dict[str, Any]]:
        return self.tries_of(self.sweep)

    def tries_of(self, sweep: dict[str, list[Any]]) -> list[dict[str, Any]]:
        """Every combination of the values, or else each value by itself."""
        if self.one_at_a_time and sweep:
            return [{name: value} for name, values in sweep.items() for value in values]
        return [dict(zip(sweep, one, strict=True)) for one in product(*sweep.values())]

    def size_of(self, sweep: dict[str, list[Any]]) -> int:
        """How many tries it has, without making them."""
        sizes = list(map(len, sweep.values()))
        return sum(sizes) if self.one_at_a_time and sweep else math.prod(sizes)

    def _rulesets(self) -> Iterator[tuple[str, Rules, dict[str, Any]]]:
        for name in self.rules:
            written = load_rules(name, **self.options)
            swept = [(with_options(written, one), one) for one in self.sweep_of(written)]
            for option in self.sweep:
                values = [getattr(rules, option) for rules, _ in swept]
                reasons = [
                    why_idle(rules, option, other)
                    for rules, _ in swept
                    for other in {*values, getattr(written, option)} - {getattr(rules, option)}
                ]
                if reasons and all(reasons):
                    raise InputError(f"{option} cannot be swept under {name}: {reasons[0]}")
            yield from (
                (name, rules, {key: getattr(rules, key) for key in one}) for rules, one in swept
            )

    def _short(self, name: str) -> str:
        """A file keeps its path where its name could be taken for another ruleset."""
        stem, stems = Path(name).stem, [Path(other).stem for other in self.rules]
        return stem if stems.count(stem) == 1 and stem.lower() not in PRESETS else name

    def deals_at(self, table: Setting, context: Context, share: float = 1) -> int:
        share *= context.scale * (1 if table.rules.table == "fixed" else self.free_table_share)
        return max(FEWEST_DEALS, math.ceil(self.deals * share))


def plain(jackknife: Array) -> Statistic:
    return partial(interval, jackknife)


def absolute(name: str, jackknife: Array, trials: int) -> Statistic:
    is_rate = METRICS[name].unit == RATE
    return partial(rate_interval, jackknife, trials) if is_rate else plain(jackknife)


def across_runs(statistics: list[Statistic]) -> Statistic:
    """Their mean, with an interval that also covers runs that were not made."""

    def statistic(level: float) -> Estimate:
        estimates = np.array([one(level) for one in statistics])
        return over_runs(Estimate(*estimates.mean(0)), [estimates[:, 0]], level)

    return statistic


def _joined(alike: tuple[Finding, ...]) -> Finding:
    if len(alike) == 1:
        return alike[0]
    metrics, differences = (
        {
            name: across_runs([one[name] for one in runs])
            for name in runs[0]
            if all(name in one for one in runs)
        }
        for runs in ([one.metrics for one in alike], [one.differences for one in alike])
    )
    for name in (name for name in metrics if METRICS[name].unit == RATE):
        metrics[name] = partial(_as_share, metrics[name])
    row = alike[0].row.model_copy(update={"runs": len(alike)})
    return replace(alike[0], row=row, metrics=metrics, differences=differences)


def _as_share(statistic: Statistic, level: float) -> Estimate:
    return Estimate(*np.clip(statistic(level), 0, 1))


def _settings(options: dict[str, Any]) -> str:
    return ", ".join(f"{option} = {spell(value)}" for option, value in options.items())
