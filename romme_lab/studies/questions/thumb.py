"""Which rule could a person follow at the table, and what does it cost?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Literal

import numpy as np

from romme_lab.reports.claims import Claims, in_words
from romme_lab.reports.metrics import METRICS
from romme_lab.studies.cells import Cell, Table
from romme_lab.studies.counting import OUTCOMES, count_outcomes
from romme_lab.studies.questions.question import (
    AGENT,
    THE_AGENT,
    Context,
    Entries,
    Entry,
    Finding,
    Question,
    absolute,
    plain,
)
from romme_lab.studies.runner import Tallies
from romme_lab.studies.timing import Leaves, count_with_rule

# The habit of laying at once, its label, and the words for laying and for not laying.
CHOICES = {
    "opening": ("open_at_once", "open at once", "open", "wait"),
    "joker": ("play_jokers", "play jokers at once", "play the joker", "hold it"),
}
OWN, RULE, COST = "own timing", "rule of thumb", "rule of thumb, against own timing"
FITTING_SHARE = 0.5  # of the deals, and on top of them


class Thumb(Question):
    kind = "thumb"

    choice: Literal["opening", "joker"]
    player: Entry = AGENT
    opponents: Entries = THE_AGENT

    def cells(self, context: Context) -> Iterator[Cell]:
        for table, series in product(self.tables(), self.opponents):
            yield from self._sides(context, table, series).values()

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        at_once = CHOICES[self.choice][1]
        for table, series in product(self.tables(), self.opponents):
            sides = self._sides(context, table, series)
            rows = (
                (at_once, at_once, None),
                (OWN, OWN, at_once),
                (RULE, RULE, at_once),
                (COST, RULE, OWN),
            )
            for label, side, baseline in rows:
                cell, tally = sides[side], tallies[sides[side]]
                finding = Finding.of(cell, tallies, label, series, baseline)
                finding.metrics = {
                    name: absolute(name, tally[name], tallies[cell].deals) for name in OUTCOMES
                }
                if baseline:
                    other = tallies[sides[baseline]]
                    finding.differences = {
                        name: plain(tally[name] - other[name]) for name in OUTCOMES
                    }
                if label == RULE:
                    leaves = Leaves(*(np.rint(tally[name][0]) for name in Leaves._fields))
                    finding.row.rule = self._in_words(leaves)
                yield finding

    def verdict(self, claims: Claims) -> list[str]:
        (name,), rows, lines = self.headline, claims.rows, []
        for own, rule, cost in zip(rows[1::4], rows[2::4], rows[3::4], strict=True):
            gain, kept, lost = (one.differences[name] for one in (own, rule, cost))
            worth = (
                f"That keeps about {kept.estimate.mean / gain.estimate.mean:.0%} of the agent's "
                "own gain"
                if gain.sign == 1
                else "The agent's own timing shows no gain here"
            )
            lines.append(
                f"{rule.setting}, against {rule.series}: {rule.rule} "
                f"Against “{rule.baseline}”, it changes the {METRICS[name].title} by "
                f"{in_words(name, kept, True)} a round. {worth}, {in_words(name, gain, True)}; "
                f"against its timing, the rule brings {in_words(name, lost, True)}."
            )
        return lines

    def _in_words(self, leaves: Leaves) -> str:
        """By the rarer answer, which needs fewer conditions."""
        verbs = dict(zip((True, False), CHOICES[self.choice][2:], strict=True))
        rarer = min(verbs, key=lambda lays: len(leaves.conditions(lays)))
        if not (conditions := leaves.conditions(rarer)):
            return (
                f"always {verbs[not rarer]}, unless you can go out."
                if rarer
                else f"always {verbs[True]}."
            )
        when = "; or with ".join(conditions)
        return f"unless you can go out, {verbs[rarer]} with {when}. Otherwise {verbs[not rarer]}."

    def _sides(self, context: Context, table: Table, series: str) -> dict[str, Cell]:
        habit, at_once, *_ = CHOICES[self.choice]
        player, opponents = context.one(self.player), context.one(self.opponents[series])
        own = Cell(
            count_outcomes, table, player, opponents, self.deals_at(table, context), context.seed
        )
        fitting = self.choice, self.deals_at(table, context, FITTING_SHARE)
        return {
            at_once: replace(own, subject=player._replace(habit=habit)),
            OWN: own,
            RULE: replace(own, count=count_with_rule, detail=fitting),
        }
