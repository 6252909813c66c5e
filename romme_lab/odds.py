"""The share of hands that hold an opening."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from agents.evaluation.statistics import rate
from romme_env import load_rules
from romme_env.core.arrays import Array
from romme_env.core.errors import whole_number
from romme_env.core.rounds import LARGEST_SEED
from romme_env.core.rules import DEFAULT_PRESET, RulesLike, deck_size
from romme_env.sim.odds import count_openings
from romme_lab.common.output import provenance
from romme_lab.common.parallel import chunks, in_order

CHUNK_HANDS = 20_000
MOST_HANDS = 10**12


def odds(
    rules: RulesLike = DEFAULT_PRESET,
    *,
    hands: int = 100_000,
    draws: int = 0,
    seed: int = 0,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """What `romme odds --json` prints. `rate` is at the deal, and `table` has the rest."""
    rules, seed = load_rules(rules), whole_number("seed", seed, 0, LARGEST_SEED)
    hands = whole_number("hands", hands, 1, MOST_HANDS)
    draws = whole_number("draws", draws, 0, deck_size(rules) - rules.hand_size)
    dealt = np.zeros(rules.jokers + 1, np.int64)
    openings = np.zeros((rules.jokers + 1, draws + 1), np.int64)
    count = partial(count_openings, rules, seed, draws=draws)
    with closing(in_order(count, chunks(range(hands), CHUNK_HANDS), workers)) as counted:
        for more_dealt, more_openings in counted:
            dealt += more_dealt
            openings += more_openings
            if progress:
                progress(int(dealt.sum()), hands)

    table = _rows(None, hands, openings.sum(0))
    for jokers in np.flatnonzero(dealt).tolist():
        table += _rows(jokers, int(dealt[jokers]), openings[jokers])
    return provenance("odds", rules, seed) | {
        "hands": hands,
        "hand_size": rules.hand_size,
        "rate": table[0]["rate"],
        "ci": table[0]["rate_ci"],
        "table": table,
    }


def _rows(jokers: int | None, hands: int, openings: Array) -> list[dict[str, Any]]:
    rates = rate(openings, hands)
    return [
        {"jokers_dealt": jokers, "draws": draws, "hands": hands} | rates.at(draws).named("rate")
        for draws in range(len(openings))
    ]
