"""What is a dealt card worth? The deal is random, so a regression on it measures a cause."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from romme_env import InputError, Rules
from romme_env.core.arrays import Array
from romme_env.core.cards import PACKS, SUITS
from romme_env.core.errors import unknown
from romme_env.core.notation import RANK_NAMES
from romme_lab.reports.metrics import METRICS, change_in_words, in_words
from romme_lab.studies.cells import Cell
from romme_lab.studies.counting import OUTCOMES, count_cards
from romme_lab.studies.questions.advice import SURENESS, disagreement, sizes
from romme_lab.studies.questions.question import (
    BOT,
    THE_AGENT,
    Context,
    Entries,
    Finding,
    OneOrMore,
    Question,
    plain,
)
from romme_lab.studies.runner import Tallies
from romme_lab.studies.tally import Tally

RANKS = (*RANK_NAMES, "joker")
NATURALS = " ".join(RANK_NAMES)


def _ranks(text: str) -> str:
    known = {name.upper(): name for name in RANKS} | {"*": "joker"}
    words = text.replace(",", " ").upper().split()
    for word in words or [text]:
        if word not in known:
            raise unknown("rank", word, RANKS)
    return " ".join(dict.fromkeys(known[word] for word in words))


Ranks = Annotated[str, AfterValidator(_ranks)]


class Cards(Question):
    cards: Annotated[list[Ranks], OneOrMore, Field(min_length=1)]
    against: Ranks = NATURALS
    played_by: Entries = THE_AGENT

    scripted = {"played_by": {"the bot": BOT}}

    def cells(self, context: Context) -> Iterator[Cell]:
        for _, cell in self._cells(context):
            for group in self.cards:
                contrast(cell.table.rules, group, self.against)  # refused before any work
            yield cell

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        for series, cell in self._cells(context):
            table, player = cell.table, str(cell.subject)
            for group in self.cards:
                worths = worth(tallies[cell], contrast(table.rules, group, self.against))
                yield Finding(
                    *(table, table.title, _label(group), series, player, player, cell.deals),
                    baseline=_label(self.against),
                    differences=dict(zip(OUTCOMES, map(plain, worths.T), strict=True)),
                )

    def sentence(self, result: dict[str, Any]) -> str:
        changes = "; ".join(change_in_words(*item) for item in result["differences"].items())
        return (
            f"{result['setting']}, played by {result['series']}, per round: with one dealt "
            f"{result['label']} in place of one {result['baseline']}, {changes}."
        )

    def verdict(self, results: list[dict[str, Any]]) -> list[str]:
        lines: dict[str, list[str]] = {}
        for one in results:
            size = in_words(self.judged_by, one["differences"][self.judged_by], True)
            place = f"{one['setting']}, played by {one['series']}"
            heading = f"One dealt {one['label']} in place of one {one['baseline']}"
            lines.setdefault(heading, []).append(
                f"{place}: {size}{disagreement(one, self.judged_by)}."
            )
        what = f"changes the {METRICS[self.judged_by].title} a round."
        return [
            *(f"{heading} {what} {' '.join(texts)}" for heading, texts in lines.items()),
            SURENESS,
        ]

    def summary(self, results: list[dict[str, Any]]) -> list[str]:
        sentences = []
        for label in dict.fromkeys(map(_label, self.cards)):
            own = [result for result in results if result["label"] == label]
            intro = f"One dealt {label} in place of one {_label(self.against)}"
            sentences.append(sizes(intro, own))
        return sentences

    def _cells(self, context: Context) -> Iterator[tuple[str, Cell]]:
        for table in self.tables():
            for series, entry in self.played_by.items():
                player, deals = context.one(entry), self.deals_at(table, context)
                yield series, Cell(count_cards, table, player, player, deals, context.seed)


def contrast(rules: Rules, group: str, against: str) -> Array:
    """A weight for each rank: one card of the group takes the place of one of the others."""
    copies = np.array([PACKS * SUITS] * len(RANK_NAMES) + [rules.jokers])
    chosen = [np.isin(RANKS, ranks.split()) for ranks in (group, against)]
    if not all(ranks @ copies for ranks in chosen):
        raise InputError("with jokers = 0, no joker is dealt whose worth could be measured")
    if (chosen[0] * copies == chosen[1] * copies).all():
        raise InputError(f"cards and against are both {group!r}")
    first, second = (ranks / (ranks @ copies) for ranks in chosen)
    weights = first - second
    return weights / (weights**2 @ copies)  # so that the exchange counts 1


def worth(tally: Tally, weights: Array) -> Array:
    """The slope of each outcome on the weighted cards, within seats."""
    dealt = tally["ranks"] @ weights
    covariance = weights @ tally["ranks_by_outcomes"] - (dealt[..., None] * tally["outcomes"]).sum(
        1
    )
    variance = weights @ tally["ranks_by_ranks"] @ weights - (dealt**2).sum(1)
    return covariance / variance[:, None]


def _label(ranks: str) -> str:
    return "natural card" if ranks == NATURALS else " or ".join(ranks.split())
