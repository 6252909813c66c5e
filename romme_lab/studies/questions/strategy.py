"""What does a user's strategy gain or cost against its base, and which thresholds are best?"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr

from agents.evaluation.tally import MANY_GROUPS, Tally
from agents.spec import StrategySpec
from romme_env import InputError, Strategy
from romme_env.core.files import naming
from romme_env.core.options import OPTIONS
from romme_lab.reports import verdicts
from romme_lab.reports.claims import GAMES, Claim, Claims, grouped
from romme_lab.reports.metrics import scale_of
from romme_lab.studies.cells import Cell, Contestant
from romme_lab.studies.counting import OUTCOMES, count_every_seat
from romme_lab.studies.questions.question import (
    FEWEST_DEALS,
    Context,
    Entry,
    Finding,
    Question,
    Stopped,
    absolute,
    plain,
)
from romme_lab.studies.racing import CONFIRMING, SCREENING, Pair, Race
from romme_lab.studies.runner import Tallies

MOST_VARIANTS = 100
DEFAULT_DEALS = {"round": 2000, "match": 200}
DEALS_FOR_A_PRECISION = {"round": 500_000, "match": 50_000}


class StrategyQuestion(Question):
    kind = "strategy"

    strategy: str
    opponents: dict[str, Entry] = {}  # by default, the base
    episode: Literal["round", "match"] = "round"
    precision: float | None = Field(None, gt=0)

    scripted = {}
    _races: list[tuple[str, Race]] | None = PrivateAttr(None)

    @property
    def headline(self) -> list[str]:
        return [self.judged_by or ("win_rate" if self.episode == "match" else "margin")]

    def prepared(self, context: Context, play: Callable[[list[Cell]], Tallies]) -> Self:
        question = self.model_copy()
        question._races = list(self._entries(context))
        with suppress(Stopped):
            for _, race in question._races:
                race.run(play)
        return question

    def cells(self, context: Context) -> Iterator[Cell]:
        if self._races is not None:
            return (cell for _, race in self._races for cell in race.cells())
        entries = self._entries(context)
        return (cell for _, race in entries for cell in (race.base, *race.variants.values()))

    def is_answerable(self, context: Context, tallies: Tallies) -> bool:
        return any(self.findings(context, tallies))

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        """The best variant on the fresh deals, and the others as far as they were screened."""
        for series, race in self._races or ():
            found: dict[str, tuple[bool, Pair]] = {}  # by label: whether it is confirmed, and how
            for stream, label in product((SCREENING, CONFIRMING), race.variants):
                pair = race.pair(label, stream, tallies)
                if min(pair.own.deals, pair.base.deals) >= FEWEST_DEALS:
                    found[label] = stream == CONFIRMING, pair
            if not found:
                continue
            baseline = str(race.base.subject)
            _, longest = max(found.values(), key=lambda one: (one[0], one[1].base.deals))
            yield _finding(race.base, longest.base, baseline, series, None)
            for label, (is_confirmed, pair) in found.items():
                finding = _finding(race.variants[label], pair.own, label, series, baseline)
                finding.differences = {name: plain(pair.difference(name)) for name in OUTCOMES}
                finding.row.habits = _changes(race.variants[label], pair.own)
                finding.row.confirmed = is_confirmed
                finding.row.chosen = is_confirmed and len(race.variants) > 1 and not race.is_tied
                if is_confirmed:
                    finding.primary = (race.metric,)
                if is_confirmed and race.precision:
                    finding.row.deals_needed = race.deals_needed(pair)
                yield finding

    def verdict(self, claims: Claims) -> list[str]:
        caveats = [_choice(claims)]
        if short := [row for row in claims.rows if (row.deals_needed or 0) > row.deals]:
            unit = "deals" if self.episode == "round" else GAMES[self.episode]
            needed = float(f"{max(row.deals_needed or 0 for row in short):.2g}")
            caveats.append(f"a precision of ±{self.precision:g} needs about {needed:,.0f} {unit}")
        if any(row.confirmed for row in claims.rows):  # the screening is too rough to quote
            quoted = [
                row.model_copy(update={"chosen": None})
                for row in claims.rows
                if row.confirmed is not False or row.is_idle
            ]
            claims = Claims(claims.answer.model_copy(update={"results": quoted}))
        lines = verdicts.compared(claims, caveats=caveats)
        confirmed = [row for row in claims.rows if row.confirmed and not row.is_idle]
        has_room = len(lines) < verdicts.MOST_SENTENCES and not verdicts.measures_differ(claims)
        if len(confirmed) == 1 and has_room:
            lines.append(verdicts.as_sentence(verdicts.other_measures(claims, confirmed[0])))
        return lines

    def _entries(self, context: Context) -> Iterator[tuple[str, Race]]:
        """A race for each table and kind of opponent, with nothing played yet."""
        spec = context.player(self.strategy, context.home)
        if not isinstance(spec, StrategySpec):
            raise InputError(f"{self.strategy} is no strategy file, whose name ends in .toml")
        base, metric = Contestant(spec.base), self.headline[0]
        options = OPTIONS.keys() - spec.strategy.parameters.keys()
        swept = {name: values for name, values in self.sweep.items() if name not in options}
        strategies = self._variants(spec.strategy, swept)
        opponents = {label: context.one(entry) for label, entry in self.opponents.items()}
        usual = (DEALS_FOR_A_PRECISION if self.precision else DEFAULT_DEALS)[self.episode]
        changes = {
            "deals": self.deals if "deals" in self.model_fields_set else usual,
            "sweep": {name: values for name, values in self.sweep.items() if name in options},
        }
        sized = self.model_copy(update=changes)
        precision = self.precision and self.precision / scale_of(metric)
        for table, (series, other) in product(
            sized.tables(self.episode), (opponents or {str(base): base}).items()
        ):
            deals = sized.deals_at(table, context)
            cell = Cell(
                count_every_seat, table, base, other, deals, context.seed, groups=MANY_GROUPS
            )
            variants = {
                label: replace(cell, subject=base._replace(habit=strategy))
                for label, strategy in strategies.items()
            }
            yield series, Race(cell, variants, metric, precision)

    def _variants(self, strategy: Strategy, swept: dict[str, list[Any]]) -> dict[str, Strategy]:
        """By label."""
        if not strategy.habits:
            raise InputError(f"{self.strategy} has no habit; begin each with the line [[habit]]")
        if (count := self.size_of(swept)) > MOST_VARIANTS:
            raise InputError(f"the sweep makes {count:,} variants; the limit is {MOST_VARIANTS}")
        variants = {}
        for given in self.tries_of(swept):
            with naming(self.strategy):
                variant = strategy.with_parameters(given)
            label = ", ".join(f"{name} = {variant.parameters[name]}" for name in given)
            variants[label or Path(self.strategy).name] = variant
        return variants


def _choice(claims: Claims) -> str:
    """Which variant of a sweep is best."""
    variants = [row for row in claims.rows if row.baseline and not row.is_idle]
    tables, count = grouped(variants, lambda row: row.place), len({row.label for row in variants})
    if count < 2 or not any(row.confirmed for row in variants):
        return ""
    stars = grouped(claims.starred, lambda row: row.label)
    if not stars:
        return "the screening could not tell the best of the variants"
    if len(stars) > 1 or len(claims.starred) < len(tables):
        names = verdicts.listed([f"“{label}”" for label in stars], "or")
        return (
            f"the best of the {count} variants on separate deals is {names}, depending on the table"
        )
    signs = {Claim(row, claims.answer.headline[0], True).sign for row in claims.starred}
    did = "lost least" if signs == {-1} else "came out best"
    return f"of the {count} variants, “{next(iter(stars))}” {did} on separate deals"


def _finding(cell: Cell, tally: Tally, label: str, series: str, baseline: str | None) -> Finding:
    finding = Finding.of(cell, {cell: tally}, label, series, baseline)
    finding.metrics = {name: absolute(name, tally[name], tally.deals) for name in OUTCOMES}
    finding.row.games = int(tally.sums["games"].sum())
    return finding


def _changes(cell: Cell, tally: Tally) -> dict[str, int]:
    """The moves that each habit changed. Of two habits that read alike, only the first can act."""
    assert isinstance(cell.subject.habit, Strategy)
    changes: dict[str, int] = {}
    for habit, moves in zip(cell.subject.habit.habits, tally.sums["changed"].sum(0), strict=True):
        changes.setdefault(str(habit), int(np.rint(moves)))
    return changes
