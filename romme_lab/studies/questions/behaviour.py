"""What does a player do? How often it lets a chance go, by turn and by the opponents' hands."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from agents.evaluation.statistics import rate
from romme_lab.reports.metrics import METRICS, in_words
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
from romme_lab.studies.watching import HAND_BINS, TURN_BINS, count_behaviour

RATES = ("declined_opening_rate", "kept_joker_rate")
EVERY_TURN = "all turns"


def _spans(starts: Sequence[int]) -> list[str]:
    return [f"{start}–{stop - 1}" for start, stop in pairwise(starts)] + [f"{starts[-1]}+"]


LABELS = (
    EVERY_TURN,
    *(f"own turns {span}" for span in _spans(TURN_BINS)),
    *(f"shortest other hand {span}" for span in _spans(HAND_BINS)),
)


class Behaviour(Question):
    player: Entry = AGENT
    opponents: Entries = THE_AGENT

    def cells(self, context: Context) -> Iterator[Cell]:
        return (cell for _, cell in self._cells(context))

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        for series, cell in self._cells(context):
            table, tally = cell.table, tallies[cell]
            names = str(cell.subject), str(cell.opponents)
            for column, label in enumerate(LABELS):
                finding = Finding(table, table.title, label, series, *names, cell.deals)
                chances = {n: int(tally.sums[f"{n}_chances"][:, column].sum()) for n in RATES}
                finding.extra = {"chances": chances}
                for name in filter(chances.get, RATES):
                    share = tally[name][:, column] / tally[f"{name}_chances"][:, column]
                    # If all chances lie in one group of deals, they count as one.
                    finding.metrics[name] = (
                        absolute(name, share, chances[name])
                        if np.isfinite(share).all()
                        else partial(rate, share[0], 1)
                    )
                yield finding

    def sentence(self, result: dict[str, Any]) -> str:
        parts = [
            f"{METRICS[name].title} in {in_words(name, entry)} of {result['chances'][name]:,} "
            "chances"
            for name, entry in result["figures"].items()
        ]
        return (
            f"{result['setting']}, against {result['series']}, {result['label']}: "
            f"{result['subject']} {', and '.join(parts) or 'had no chance to hold back'}."
        )

    def summary(self, results: list[dict[str, Any]]) -> list[str]:
        return [result["sentence"] for result in results if result["label"] == EVERY_TURN]

    def _cells(self, context: Context) -> Iterator[tuple[str, Cell]]:
        for table in self.tables():
            for series, entry in self.opponents.items():
                players = context.one(self.player), context.one(entry)
                deals = self.deals_at(table, context)
                yield series, Cell(count_behaviour, table, *players, deals, context.seed)
