"""The features of many decisions, packed as our network reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from romme_env.core.observations import FEATURE_NAMES, as_records, observation_field
from romme_env.engine.compiler.jit import load_engine
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.features import calls
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import Privileged, Summary, Token

PRIVILEGED_NAMES = tuple(
    name
    for seats in ("own", "next", "others_mean", "others_most")
    for name in Privileged.entries(f"{seats}.")
)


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
    def of(cls, views: Array, masks: Array, rules: Array, rulesets: Array | None = None) -> Self:
        """From the engine's views and checked masks, which are all that a seat knows."""
        load_engine()
        counts = np.empty(len(views), np.int64)
        calls.count_tokens(views, masks, counts)
        cards = np.empty(counts.sum(), np.int64)
        tokens = np.empty((len(cards), len(FEATURE_NAMES["cards"])), np.float32)
        summaries = np.empty((len(views), len(FEATURE_NAMES["summary"])), np.float32)
        records = as_records(tokens, Token), as_records(summaries, Summary)
        calls.describe(Survey.zeros(), views, masks, cards, *records)
        rulesets = np.zeros(len(views), np.int64) if rulesets is None else rulesets
        return cls(summaries, masks, counts, rulesets, tokens, cards, np.atleast_2d(rules))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        joined = cls(*map(np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)))
        sizes = [len(part.rules) for part in parts]
        joined.rulesets[:] += np.repeat(np.cumsum(sizes) - sizes, [len(part) for part in parts])
        return joined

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

    def spread(self, observations: Array) -> Array:
        """Writes them in the fixed shape of `observation="features"`."""
        cards = observation_field(observations, "cards")
        cards[:] = 0
        cards[np.repeat(np.arange(len(self)), self.counts), self.cards] = self.tokens
        observation_field(observations, "summary")[:] = self.summaries
        observation_field(observations, "rules")[:] = self.rules[self.rulesets]
        observation_field(observations, "action_mask")[:] = self.masks
        return observations


def privileged_features(views: Array, games: Array, chosen: Array) -> Array:
    """For a critic, as `PRIVILEGED_NAMES` lists them. Each view is one of a chosen game."""
    shape = len(views), int(games["seats"][0])
    records = np.empty(shape, Privileged.dtype)
    calls.reveal(Survey.zeros(), views, games, chosen, records)
    own, *others = (
        records.view(np.float32).reshape(*shape, len(PRIVILEGED_NAMES) // 4).swapaxes(0, 1)
    )
    return np.hstack([own, others[0], sum(others) / len(others), np.maximum.reduce(others)])
