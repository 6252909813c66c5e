"""Racing: find the best of some variants on few deals, and then measure it on fresh ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from agents.evaluation.tally import Tally, interval
from agents.statistics import samples_needed
from romme_env.core.arrays import Array
from romme_lab.studies.cells import Cell
from romme_lab.studies.runner import Tallies

SCREENING, CONFIRMING = "tuning", "tournament"  # the streams of their deals
FIRST_STAGE = {"round": 256, "match": 100}
# Fewer deals say too little about their own spread to stop on, above all for a rare habit.
PILOT = {"round": 1024, "match": 200}
# Screening may take this share of the confirming deals, for each variant that enters it.
SCREENING_SHARE = 1 / 8
# Against its own copies a base has a margin of 0 on every deal, so more deals would add only to
# its score and wins. Past the pilot, it plays this share of them.
BASE_SHARE = 1 / 4
OVERSHOOT = 1.02  # spares a last stage of a few deals


class Stage(NamedTuple):
    """Further deals for some variants, and for the base."""

    base: Cell
    variants: dict[str, Cell]


class Pair(NamedTuple):
    """A variant and the base, on the same deals."""

    own: Tally
    base: Tally

    def difference(self, metric: str) -> Array:
        return self.own[metric] - self.base[metric]


@dataclass
class Race:
    """At one table. Each cell has the most deals to confirm on, and `precision` may need fewer."""

    base: Cell
    variants: dict[str, Cell]
    metric: str
    precision: float | None
    best: str | None = None
    is_tied: bool = False  # whether another variant played the screening exactly as the best did
    stages: list[Stage] = field(default_factory=list)

    def cells(self) -> Iterator[Cell]:
        for stage in self.stages:
            yield from (stage.base, *stage.variants.values())

    def run(self, play: Callable[[list[Cell]], Tallies]) -> None:
        """If `play` raises, the stages so far stay."""
        tallies: Tallies = {}

        def extend(
            labels: list[str], stream: str, first: int, deals: int, share: float = 1
        ) -> None:
            cells = {
                label: replace(self.variants[label], stream=stream, first=first, deals=deals)
                for label in labels
            }
            base = replace(self.base, stream=stream, first=first, deals=round(share * deals))
            self.stages.append(Stage(base, cells))
            tallies.update(play([base, *cells.values()]))

        left, played, size = list(self.variants), 0, FIRST_STAGE[self.base.table.episode]
        budget = len(left) * SCREENING_SHARE
        while len(left) > 1:
            extend(left, SCREENING, played, size)
            pairs = {label: self.pair(label, SCREENING, tallies) for label in self.variants}
            left, played = self._contenders({label: pairs[label] for label in left}), played + size
            sums = [pair.own.sums[self.metric] for pair in pairs.values()]
            leading = pairs[left[0]].own.sums[self.metric]
            self.is_tied = sum(np.array_equal(one, leading) for one in sums) > 1
            spent = sum(pair.own.deals for pair in pairs.values())
            size = min(played, int(budget * self._wanted(pairs[left[0]]) - spent) // len(left))
            if size < FIRST_STAGE[self.base.table.episode] // 2:
                break

        self.best, played = left[0], 0
        pilot = PILOT[self.base.table.episode] if self.precision else self.base.deals
        wanted, is_level = min(pilot, self.base.deals), self.base.subject == self.base.opponents
        while played < wanted:
            share = BASE_SHARE if played and is_level else 1
            extend([self.best], CONFIRMING, played, wanted - played, share)
            played, needed = wanted, self._wanted(self.pair(self.best, CONFIRMING, tallies))
            if needed > played:  # in steps, since the first estimates of the spread are rough
                wanted = min(round(OVERSHOOT * needed), 4 * played, self.base.deals)

    def pair(self, label: str, stream: str, tallies: Tallies) -> Pair:
        own = [one for one in self.stages if label in one.variants and one.base.stream == stream]
        return Pair(
            Tally.merged([tallies[stage.variants[label]] for stage in own]),
            Tally.merged([tallies[stage.base] for stage in own]),
        )

    def deals_needed(self, pair: Pair) -> int:
        """For the precision."""
        assert self.precision
        estimate = interval(pair.difference(self.metric))
        return samples_needed(estimate, pair.own.deals, self.precision)

    def _wanted(self, pair: Pair) -> int:
        return min(self.deals_needed(pair), self.base.deals) if self.precision else self.base.deals

    def _contenders(self, pairs: dict[str, Pair]) -> list[str]:
        """The leader, and those that may still beat it by more than the precision.

        One whose habits never acted is only the base again, and no contender.
        """
        acting = [label for label, pair in pairs.items() if pair.own.mean("changed").any()]
        if not acting:
            return list(pairs)
        values = {label: pairs[label].own[self.metric] for label in acting}
        leader = max(values, key=lambda label: values[label][0])
        rivals = (label for label in acting if label != leader)
        least = self.precision or 0
        return [
            leader,
            *(one for one in rivals if interval(values[one] - values[leader]).high > least),
        ]
