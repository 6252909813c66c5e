"""What does a player do? How often it lets a chance go, by turn and by the opponents' hands."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np

from agents.statistics import rate
from romme_lab.reports import verdicts
from romme_lab.reports.claims import Claims
from romme_lab.studies.cells import Cell
from romme_lab.studies.questions.question import (
    AGENT,
    THE_AGENT,
    Context,
    Entries,
    Entry,
    Finding,
    Question,
    absolute,
)
from romme_lab.studies.runner import Tallies
from romme_lab.studies.watching import HAND_BINS, RATES, TURN_BINS, count_behaviour

EVERY_TURN = "all turns"


def _spans(starts: Sequence[int]) -> list[str]:
    return [f"{start}–{stop - 1}" for start, stop in pairwise(starts)] + [f"{starts[-1]}+"]


LABELS = (
    EVERY_TURN,
    *(f"own turns {span}" for span in _spans(TURN_BINS)),
    *(f"shortest other hand {span}" for span in _spans(HAND_BINS)),
)


class Behaviour(Question):
    kind = "behaviour"

    choice: Literal["opening", "joker"] | None = None
    player: Entry = AGENT
    opponents: Entries = THE_AGENT

    @property
    def headline(self) -> list[str]:
        return [RATES[self.choice]] if self.choice else list(RATES.values())

    def cells(self, context: Context) -> Iterator[Cell]:
        return (cell for _, cell in self._cells(context))

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        for series, cell in self._cells(context):
            tally = tallies[cell]
            for column, label in enumerate(LABELS):
                finding = Finding.of(cell, tallies, label, series)
                chances = finding.row.chances = {
                    name: int(tally.sums[f"{name}_chances"][:, column].sum())
                    for name in RATES.values()
                }
                for name in filter(chances.get, chances):
                    share = tally[name][:, column] / tally[f"{name}_chances"][:, column]
                    # If all chances lie in one group of deals, they count as one.
                    finding.metrics[name] = (
                        absolute(name, share, chances[name])
                        if np.isfinite(share).all()
                        else partial(rate, share[0], 1)
                    )
                yield finding

    def verdict(self, claims: Claims) -> list[str]:
        return verdicts.behaviour(claims, EVERY_TURN)

    def summary(self, claims: Claims) -> list[str]:
        return [row.sentence for row in claims.rows if row.label == EVERY_TURN]

    def _cells(self, context: Context) -> Iterator[tuple[str, Cell]]:
        for table in self.tables():
            for series, entry in self.opponents.items():
                players = context.one(self.player), context.one(entry)
                deals = self.deals_at(table, context)
                yield series, Cell(count_behaviour, table, *players, deals, context.seed)
