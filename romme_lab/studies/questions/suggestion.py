"""Which single change makes a ruleset fairer, more a game of skill, shorter, or free of stalls?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr

from romme_env import InputError
from romme_env.core.arrays import Array
from romme_env.core.options import OPTIONS
from romme_env.core.random_rules import changed
from romme_env.core.rules import spell, why_idle
from romme_lab.reports import rule_verdicts
from romme_lab.reports.claims import Claims
from romme_lab.reports.judging import ASPECTS
from romme_lab.reports.metrics import METRICS
from romme_lab.reports.rule_verdicts import DEGENERATE
from romme_lab.reports.verdicts import AS_THEY_ARE
from romme_lab.studies.cells import Cell, Setting
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.questions.balance import DEFAULT_SKILL, Balance, edge_of, first_seat_edge
from romme_lab.studies.questions.question import Context, Entry, Finding, Question, absolute, plain
from romme_lab.studies.runner import Tallies

# The metric, whether more of it is better, and how many of the deals it needs.
AIMS = {
    "fairness": ("first_seat_edge", -1, 1),
    "skill": ("skill_edge", 1, 1),
    "length": ("turns", -1, 0.2),
    "stalling": ("turn_limit_rate", -1, 0.1),
}
# Successive halving: each stage's share of the deals, and the changes that go on from it.
STAGES = ((0.25, 12), (1, 3))
CONFIRMING_SHARE = 4


class Suggestion(Question):
    kind = "suggestion"

    metric: Literal["fairness", "skill", "length", "stalling"]
    skill: list[Entry] = Field(DEFAULT_SKILL, min_length=2, max_length=2)

    scripted = Balance.scripted
    # For each ruleset, its changes from the best to the worst, with what the screening saw.
    _ranked: dict[Setting, list[tuple[Setting, float]]] = PrivateAttr({})

    @property
    def headline(self) -> list[str]:
        return [AIMS[self.metric][0]]

    def prepared(self, context: Context, play: Callable[[list[Cell]], Tallies]) -> Self:
        question, name = self.model_copy(), AIMS[self.metric][0]
        question._ranked = {}
        for table in self.tables():
            left, ranked = single_changes(table), list[tuple[Setting, float]]()
            for share, kept in STAGES:
                cells = [replace(self._cell(context, one, share), stream="tuning") for one in left]
                tallies = play(cells)
                with np.errstate(divide="ignore", invalid="ignore"):
                    seen = {cell.table: self._metrics(tallies, cell) for cell in cells}
                usable = [one for one in left if np.isfinite(seen[one][name][0])]
                usable.sort(key=lambda one: self._badness(seen[one]))
                ranked[: len(left)] = [(one, float(seen[one][name][0])) for one in usable]
                left = [one for one, _ in ranked[:kept]]
            question._ranked[table] = ranked
        return question

    def cells(self, context: Context) -> Iterator[Cell]:
        for table in self.tables():
            yield from (
                self._cell(context, one, CONFIRMING_SHARE) for one in self._finalists(table)
            )

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        name, player = AIMS[self.metric][0], str(context.one(self.skill[1]))
        for table in self.tables():
            cells = [self._cell(context, one, CONFIRMING_SHARE) for one in self._finalists(table)]
            metrics = [self._metrics(tallies, cell) for cell in cells]
            for cell, own in zip(cells, metrics, strict=True):
                finding = Finding.of(cell, tallies, cell.table.change, player, AS_THEY_ARE)
                row = finding.row
                row.setting, row.subject = table.title, player
                finding.metrics = {key: absolute(key, own[key], tallies[cell].deals) for key in own}
                if cell.table != table:
                    finding.differences = {name: plain(own[name] - metrics[0][name])}
                else:
                    row.label, row.baseline = AS_THEY_ARE, None
                    row.ranking = [
                        {"change": one.change, name: seen} for one, seen in self._ranked[table]
                    ]
                yield finding

    def conclude(self, claims: Claims) -> None:
        is_claimed = any(claim.sign for claim in claims.differences(*self.headline))
        claims.answer.changed = [self.metric] if is_claimed and self.metric in ASPECTS else []
        super().conclude(claims)

    def verdict(self, claims: Claims) -> list[str]:
        return rule_verdicts.suggestion(claims, AIMS[self.metric][1])

    def summary(self, claims: Claims) -> list[str]:
        name = AIMS[self.metric][0]
        return [
            f"{row.setting}, all changes, best first, by screened {METRICS[name].title}: "
            + "; ".join(f"{one['change']} ({one[name]:.3g})" for one in row.ranking)
            + ". Only the best were played again on fresh deals."
            for row in claims.rows
            if not row.baseline
        ]

    def _badness(self, metrics: dict[str, Array]) -> tuple[bool, float]:
        """A cure for stalls comes first only if play does not degenerate in another way."""
        name, sign, _ = AIMS[self.metric]
        degenerates = any(metrics[key][0] > most for key, (most, _) in DEGENERATE.items())
        return degenerates and self.metric == "stalling", float(-sign * metrics[name][0])

    def _finalists(self, table: Setting) -> list[Setting]:
        return [table, *(one for one, _ in self._ranked.get(table, [])[: STAGES[-1][1]])]

    def _cell(self, context: Context, table: Setting, share: float) -> Cell:
        weaker, stronger = map(context.one, self.skill)
        subject, deals = (
            weaker if self.metric == "skill" else stronger,
            self.deals_at(table, context, share * AIMS[self.metric][2]),
        )
        return Cell(count_outcomes, table, subject, stronger, deals, context.seed)

    def _metrics(self, tallies: Tallies, cell: Cell) -> dict[str, Array]:
        tally = tallies[cell]
        if self.metric == "skill":
            aimed = {"skill_edge": -edge_of(tally)}
        else:  # a seat that is behind is as unfair as one that is ahead
            aimed = {"first_seat_edge": np.abs(first_seat_edge(tally))}
        return aimed | {name: tally[name] for name in ("turns", *DEGENERATE)}


def single_changes(table: Setting) -> list[Setting]:
    """To each usual value that acts. Robbing is left out, as it takes fifty times as long."""
    found: dict[object, Setting] = {}
    for name, option in OPTIONS.items():
        for value in (value for value in option.usual if (name, value) != ("table", "rob")):
            rules = changed(table.rules, **{name: value})
            if rules == table.rules or why_idle(rules, name, getattr(table.rules, name)):
                continue
            try:
                if rules.seats(table.players) == table.places:
                    found[rules] = replace(table, rules=rules, change=f"{name} = {spell(value)}")
            except InputError:  # the cards would not go round
                continue
    return list(found.values())
