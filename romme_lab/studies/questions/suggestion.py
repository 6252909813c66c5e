"""Which single change makes a ruleset fairer, more a game of skill, or shorter?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr

from romme_env import InputError
from romme_env.core.arrays import Array
from romme_env.core.options import OPTIONS
from romme_env.core.random_rules import changed
from romme_env.core.rules import spell, why_idle
from romme_lab.reports.metrics import METRICS, in_words, number
from romme_lab.studies.cells import Cell, Table
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.questions.balance import DEFAULT_SKILL, Balance, edge_of, gaps
from romme_lab.studies.questions.judgement import DEGENERATE, degeneration
from romme_lab.studies.questions.question import Context, Entry, Finding, Question, absolute, plain
from romme_lab.studies.runner import Tallies

# The metric, whether more of it is better, and how many of the deals it needs.
AIMS = {
    "fairness": ("unfairness", -1, 1),
    "skill": ("skill_edge", 1, 1),
    "length": ("turns", -1, 0.2),
}
WORDS = {"fairness": "fairer", "skill": "more a game of skill", "length": "shorter"}
# Successive halving: each stage's share of the deals, and the changes that go on from it.
STAGES = ((0.25, 12), (1, 3))
CONFIRMING_SHARE = 4


class Suggestion(Question):
    metric: Literal["fairness", "skill", "length"]
    skill: list[Entry] = Field(DEFAULT_SKILL, min_length=2, max_length=2)

    scripted = Balance.scripted
    # For each ruleset, its changes from the best to the worst, with what the screening saw.
    _ranked: dict[Table, list[tuple[Table, float]]] = PrivateAttr({})

    def prepared(self, context: Context, play: Callable[[list[Cell]], Tallies]) -> Self:
        question, (name, sign, _) = self.model_copy(), AIMS[self.metric]
        question._ranked = {}
        for table in self.tables():
            left, ranked = single_changes(table), list[tuple[Table, float]]()
            for share, kept in STAGES:
                cells = [replace(self._cell(context, one, share), stream="tuning") for one in left]
                tallies = play(cells)
                with np.errstate(divide="ignore", invalid="ignore"):
                    seen = [
                        (cell.table, float(self._metrics(tallies, cell)[name][0])) for cell in cells
                    ]
                seen = [pair for pair in seen if np.isfinite(pair[1])]
                ranked[: len(left)] = sorted(seen, key=lambda pair: -sign * pair[1])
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
                label = "as they are" if cell.table == table else cell.table.change
                finding = Finding(
                    cell.table, table.title, label, player, player, player, cell.deals
                )
                finding.metrics = {key: absolute(key, own[key], cell.deals) for key in own}
                if cell.table != table:
                    finding.baseline = "as they are"
                    finding.differences = {name: plain(own[name] - metrics[0][name])}
                else:
                    ranked = self._ranked[table]
                    finding.extra = {
                        "ranking": [{"change": one.change, name: seen} for one, seen in ranked]
                    }
                yield finding

    def sentence(self, result: dict[str, Any]) -> str:
        name = AIMS[self.metric][0]
        text = f"{result['label']}: {METRICS[name].title} {in_words(name, result['figures'][name])}"
        if not result["baseline"]:
            return f"{result['setting']}, {text}."
        change = in_words(name, result["differences"][name], True)
        return f"{text}, a change of {change}. {degeneration(result)}"

    def summary(self, results: list[dict[str, Any]]) -> list[str]:
        name = AIMS[self.metric][0]
        return [
            f"{result['setting']}, all changes, best first, by screened {METRICS[name].title}: "
            + "; ".join(f"{one['change']} ({number(name, one[name])})" for one in result["ranking"])
            + "."
            for result in results
            if not result["baseline"]
        ]

    def verdict(self, results: list[dict[str, Any]]) -> list[str]:
        (name, sign, _), lines = AIMS[self.metric], []
        for base in (result for result in results if not result["baseline"]):
            tried = [
                one for one in results if one["baseline"] and one["setting"] == base["setting"]
            ]
            confirmed = [one["label"] for one in tried if one["differences"][name]["sign"] == sign]
            answer = (
                f"set {', or '.join(confirmed)}" if confirmed else "no single change is confirmed"
            )
            lines.append(
                f"To make {base['setting']} {WORDS[self.metric]}, {answer}. "
                f"Of {len(base['ranking'])} changes, {base['series']} played the best "
                f"{len(tried)} again on fresh deals."
            )
            lines += [one["sentence"] for one in (base, *tried)]
        return lines

    def _finalists(self, table: Table) -> list[Table]:
        return [table, *(one for one, _ in self._ranked.get(table, [])[: STAGES[-1][1]])]

    def _cell(self, context: Context, table: Table, share: float) -> Cell:
        weaker, stronger = map(context.one, self.skill)
        subject, deals = (
            weaker if self.metric == "skill" else stronger,
            self.deals_at(table, context, share * AIMS[self.metric][2]),
        )
        return Cell(count_outcomes, table, subject, stronger, deals, context.seed)

    def _metrics(self, tallies: Tallies, cell: Cell) -> dict[str, Array]:
        tally = tallies[cell]
        aimed = {"skill_edge": -edge_of(tally)} if self.metric == "skill" else gaps(tally)
        return aimed | {name: tally[name] for name in ("turns", *DEGENERATE)}


def single_changes(table: Table) -> list[Table]:
    """To each usual value that acts. Robbing is left out, as it takes fifty times as long."""
    found: dict[object, Table] = {}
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
