"""Plays many rounds under all presets and under random options, and checks each of them.

    NUMBA_BOUNDSCHECK=1 python -m tests.support.soak 1000000

Bots and random players share the tables. Every round is checked at its end: cards, melds, what the
seats know, and the referee's scores. One in `WATCHED` is also checked after every decision.
"""

import argparse
import math
import sys
from collections import Counter

import numpy as np

from romme_env import load_rules
from romme_env.core.random_rules import random_rules
from romme_env.core.rounds import stream_number
from romme_env.engine.observe.plain import LIMIT
from romme_env.sim.driver import Driver
from romme_env.sim.setups import Setup
from tests.support.invariants import check, check_scores
from tests.support.playing import RANDOM, ROSTER, TABLES

AT_ONCE = 500
WATCHED = 500
RANDOM_SHARE = 0.3
FREE_SHARE = 0.03
DRAWN = "random options"


def soak(rounds, seed=0, report=lambda endings: None):
    """Plays at least so many rounds, and counts their endings by preset."""
    rng, endings = np.random.default_rng(seed), Counter()
    presets = [(preset, load_rules(preset), players) for preset, players in TABLES]
    each = min(AT_ONCE, math.ceil(rounds / (2 * len(TABLES))))
    while endings.total() < rounds:
        for name, rules, players in [*presets, *(_drawn(rng) for _ in TABLES)]:
            deals = endings.total() + np.arange(math.ceil(each * _share(rules, players)))
            try:
                for game in _play(rules, players, deals, seed, rng):
                    check_scores(game)
                    endings[name, game.ending] += 1
            except Exception as error:
                error.add_note(f"{rules!r}, {players} players, seed {seed}, from deal {deals[0]}")
                raise
            report(endings)
    return endings


def _drawn(rng):
    rules = random_rules(rng)
    return DRAWN, rules, int(rng.integers(rules.min_players, rules.max_players + 1))


def _share(rules, players):
    """Tables whose rounds take longer get fewer of them."""
    return (2 / players) ** 2 * (1 if rules.table == "fixed" else FREE_SHARE)


def _play(rules, players, deals, seed, rng):
    # In a watched round every seat is left to the caller, so it stops at its first decision.
    driver = Driver([Setup.of(rules, players, "round")], len(deals), [None, RANDOM, *ROSTER])
    shape = len(deals), driver.places
    bots = rng.integers(2, len(driver.roster), size=shape)
    seated = np.where(rng.random(shape) < RANDOM_SHARE, 1, bots)
    is_watched = rng.random((len(deals), 1)) < 1 / WATCHED
    driver.start(np.arange(len(deals)), stream_number("play"), seed, deals, seated * ~is_watched)
    for index in range(len(deals)):
        game = driver.game(index)
        assert game.is_over or is_watched[index]
        while not game.is_over:
            check(game)
            assert np.abs(game.observation()).max() <= LIMIT
            game.step_with(driver.roster[seated[index, game.to_move]])
        yield game


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rounds", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    endings = soak(
        arguments.rounds,
        arguments.seed,
        lambda endings: print(f"{endings.total()} rounds", end="\r", file=sys.stderr),
    )
    for (preset, ending), count in sorted(endings.items()):
        print(f"{preset:20} {ending:16} {count:8}")
    print(f"{endings.total()} rounds, no fault")


if __name__ == "__main__":
    main()
