"""What is a dealt card worth? The deal is random, so a regression on it measures a cause."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from agents.evaluation.tally import Tally
from romme_env import InputError, Rules
from romme_env.core.arrays import Array
from romme_env.core.cards import PACKS, RANK_NAMES, SUITS
from romme_env.core.errors import unknown
from romme_lab.studies.cells import Cell
from romme_lab.studies.counting import OUTCOMES, count_cards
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
    kind = "cards"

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
            for group in self.cards:
                worths = worth(tallies[cell], contrast(cell.table.rules, group, self.against))
                finding = Finding.of(cell, tallies, _label(group), series, _label(self.against))
                finding.differences = dict(zip(OUTCOMES, map(plain, worths.T), strict=True))
                yield finding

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
