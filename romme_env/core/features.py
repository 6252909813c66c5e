"""The features of many decisions, packed as our network reads them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from romme_env.core.mixes import RuleMix
from romme_env.core.observations import FEATURE_NAMES, as_records
from romme_env.core.rounds import as_bytes
from romme_env.core.rules import Rules
from romme_env.core.workspaces import workspace
from romme_env.engine.calls import preview_all
from romme_env.engine.compiler.record import Array, taken
from romme_env.engine.observe.features import calls
from romme_env.engine.observe.features.best_turn import Preview
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import Privileged, Summary, Token

HIDDEN_NAMES = tuple(Privileged.entries())
PRIVILEGED_NAMES = tuple(
    name
    for seats in ("own", "next", "others_mean", "others_most")
    for name in Privileged.entries(f"{seats}.")
)
# A belief names the cards that a hand must still exchange, and its jokers, among so many classes.
# The last of each also holds all larger numbers.
DISTANCES, JOKER_COUNTS = 6, 3
ABSENT = -1


class Decisions(NamedTuple):
    """All that features are made of, with a row for each decision: no more than its seat knows."""

    views: Array
    masks: Array
    previews: Array
    rulesets: Array  # the row of `rules` for each
    rules: Array  # (rulesets, rule inputs)

    @classmethod
    def of(cls, mix: RuleMix, which: Array, views: Array, masks: Array) -> Self:
        previews = Preview.zeros(len(views))
        for rules, rows in mix.by_workspace(which):
            some = taken(previews, rows)
            preview_all(workspace(rules), taken(views, rows), masks[rows], some)
            as_bytes(previews)[rows] = as_bytes(some)
        return cls(views, masks, previews, which, mix.inputs)

    @classmethod
    def under(cls, rules: Rules, views: Array, masks: Array) -> Self:
        return cls.of(RuleMix([rules]), np.zeros(len(views), np.int64), views, masks)


@dataclass(frozen=True)
class Features:
    """The tokens of all decisions lie end to end, since hands differ widely in size."""

    summaries: Array  # (decisions, summary inputs)
    masks: Array  # (decisions, 166)
    counts: Array  # (decisions,) tokens of each
    rulesets: Array  # (decisions,) the row of `rules` for each
    tokens: Array  # (tokens, card inputs)
    cards: Array  # (tokens,)
    rules: Array  # (rulesets, rule inputs)

    @classmethod
    def of(cls, decisions: Decisions, rows: Array | None = None) -> Self:
        views, masks, previews, rulesets, rules = decisions
        rows = np.arange(len(views)) if rows is None else rows
        counts = np.empty(len(rows), np.int64)
        calls.count_tokens(views, masks, rows, counts)
        cards = np.empty(counts.sum(), np.int64)
        tokens = np.empty((len(cards), len(FEATURE_NAMES["cards"])), np.float32)
        summaries = np.empty((len(rows), len(FEATURE_NAMES["summary"])), np.float32)
        records = as_records(tokens, Token), as_records(summaries, Summary)
        calls.describe(Survey.zeros(), views, masks, previews, rows, cards, *records)
        return cls(
            summaries, masks.take(rows, axis=0), counts, rulesets[rows], tokens, cards, rules
        )

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """They must share their `rules`."""
        *arrays, rules = zip(*(vars(one).values() for one in parts), strict=True)
        return cls(*map(np.concatenate, arrays), rules[0])  # type: ignore[call-arg]

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Array) -> Self:
        counts = self.counts[rows]
        shifts = np.cumsum(self.counts)[rows] - np.cumsum(counts)
        places = np.arange(counts.sum()) + np.repeat(shifts, counts)
        return type(self)(
            self.summaries.take(rows, axis=0),
            self.masks.take(rows, axis=0),
            counts,
            self.rulesets[rows],
            self.tokens.take(places, axis=0),
            self.cards[places],
            self.rules,
        )

    def first(self, count: int) -> Self:
        """So many decisions, without a copy."""
        tokens = self.counts[:count].sum()
        by_decision = (
            one[:count] for one in (self.summaries, self.masks, self.counts, self.rulesets)
        )
        return type(self)(*by_decision, self.tokens[:tokens], self.cards[:tokens], self.rules)  # type: ignore[call-arg]

    def spread(self, observations: Array) -> Array:
        """Writes them in the fixed shape of `observation="features"`."""
        rest = self.summaries, self.rules, self.rulesets, self.masks
        calls.spread(self.counts, self.cards, self.tokens, *rest, observations)
        return observations


class HiddenHands(NamedTuple):
    """What the observers of some views may not know. Seats count clockwise from the observer."""

    features: Array  # by row, seat and `HIDDEN_NAMES`; zeros for a seat that the table lacks
    counts: Array  # by row and seat: the distance from going out, and the jokers
    seats: Array  # by row

    def privileged_features(self) -> Array:
        """For a critic, as `PRIVILEGED_NAMES` lists them."""
        own, *others = self.features.swapaxes(0, 1)
        seats, most = self.seats[:, None], others[0]
        for seat, hand in enumerate(others[1:], 2):
            most = np.where(seat < seats, np.maximum(most, hand), most)
        return np.hstack([own, others[0], sum(others) / (seats - 1), most])

    def belief_classes(self) -> Array:
        """By row, distance or jokers, and opponent. One whom the table lacks has `ABSENT`."""
        classes = self.counts[:, 1:].clip(0, (DISTANCES - 1, JOKER_COUNTS - 1)).swapaxes(1, 2)
        opponents = np.arange(1, self.counts.shape[1])
        return np.where(opponents < self.seats[:, None, None], classes, ABSENT)


def hidden_hands(views: Array, games: Array, rows: Array) -> HiddenHands:
    """There is a view for each game."""
    shape = len(rows), games["seats"].max()
    hands = np.zeros((*shape, len(HIDDEN_NAMES)), np.float32)
    counts, records = np.zeros((*shape, 2), np.int64), np.ndarray(shape, Privileged.dtype, hands)
    calls.reveal(Survey.zeros(), views, games, rows, records, counts)
    return HiddenHands(hands, counts, games["seats"][rows])
