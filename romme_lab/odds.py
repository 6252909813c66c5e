"""The share of hands that hold an opening."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from agents.evaluation.parallel import Workers, chunks
from agents.evaluation.runner import Ending, Progress
from agents.statistics import Estimate, rate
from romme_env import load_rules
from romme_env.core.arrays import Array
from romme_env.core.errors import whole_number
from romme_env.core.rounds import LARGEST_SEED
from romme_env.core.rules import DEFAULT_PRESET, RulesLike, deck_size
from romme_env.sim.odds import count_openings
from romme_lab.common.output import provenance
from romme_lab.common.results import Measurement, as_plain_data
from romme_lab.common.tabular import Data

CHUNK_HANDS = 20_000
MOST_HANDS = 10**12


@dataclass(frozen=True)
class OddsRow:
    jokers_dealt: int | None  # None stands for any number
    draws: int
    hands: int
    rate: Estimate


@dataclass(frozen=True, kw_only=True)
class OddsResult(Measurement):
    hands: int
    hand_size: int
    rate: float | None  # at the deal
    ci: list[float] | None
    table: list[OddsRow]

    @staticmethod
    def rows_in(data: Data) -> Iterable[Data]:
        return data["table"]


def count_odds(
    rules: RulesLike = DEFAULT_PRESET,
    *,
    hands: int = 100_000,
    draws: int = 0,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> OddsResult:
    """Counts the dealt hands that hold an opening.

    Args:
        rules: A preset, a rules file or `Rules`.
        hands: How many to deal.
        draws: Also counts them after up to so many draws.
        seed: Decides the cards.
        workers: Cores to use; by default all.
        progress: Hears of the hands counted and planned.

    Returns:
        What `romme odds --json` prints. `rate` is at the deal, and `table` has the rest.

    Raises:
        InputError: An argument cannot be used, or something stopped the play. What was measured
            until then is the error's `result`.
    """
    rules, seed = load_rules(rules), whole_number("seed", seed, 0, LARGEST_SEED)
    hands = whole_number("hands", hands, 1, MOST_HANDS)
    draws = whole_number("draws", draws, 0, deck_size(rules) - rules.hand_size)
    dealt = np.zeros(rules.jokers + 1, np.int64)
    openings = np.zeros((rules.jokers + 1, draws + 1), np.int64)
    count, ending = partial(count_openings, rules, seed, draws=draws), Ending()
    counted = Workers(workers).in_order(count, chunks(range(hands), CHUNK_HANDS))
    with ending.playing(), closing(counted):
        for more_dealt, more_openings in counted:
            dealt, openings = dealt + more_dealt, openings + more_openings
            if progress:
                progress(int(dealt.sum()), hands)

    table = _rows(None, int(dealt.sum()), openings.sum(0)) if dealt.any() else []
    for jokers in np.flatnonzero(dealt).tolist():
        table += _rows(jokers, int(dealt[jokers]), openings[jokers])
    return OddsResult(
        about=provenance("odds", rules, seed),
        ending=ending,
        hands=int(dealt.sum()),
        hand_size=rules.hand_size,
        rate=float(table[0].rate.mean) if table else None,
        ci=[float(end) for end in table[0].rate[1:]] if table else None,
        table=table,
    )


odds = as_plain_data(count_odds, "odds")


def _rows(jokers: int | None, hands: int, openings: Array) -> list[OddsRow]:
    rates = rate(openings, hands)
    return [OddsRow(jokers, draws, hands, rates.at(draws)) for draws in range(len(openings))]
