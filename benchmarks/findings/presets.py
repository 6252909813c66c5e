"""The presets by fairness, skill and length, with ranks that show ties as ties."""

from math import comb

import numpy as np
from scipy import special

from agents import load_player
from agents.statistics import joint_level
from benchmarks.strength.duels import SEED
from benchmarks.support.measuring import on_two_cores
from benchmarks.support.page import Figures
from romme_env import PRESETS, load_rules, play_deals, rotations
from romme_env.core.arrays import Array

ROUNDS, PLAYERS = 2400, 3
RANKED = [preset for preset in PRESETS if load_rules(preset).table != "rob"]  # `royal` stalls


def figures_of(preset: str, rounds: int) -> Array:
    """The first seat's edge, the edge of skill and the turns, each with its standard error."""
    agent, casual = load_player("pretrained"), load_player("level-2")
    alike = play_deals([agent], [[0] * PLAYERS], rounds, preset, seed=SEED)[:, 0]
    seatings = rotations([0] + [1] * (PLAYERS - 1))
    mixed = play_deals([agent, casual], seatings, max(2, rounds // PLAYERS), preset, seed=SEED)
    leads = mixed.margins[:, np.array(seatings) == 0]
    by_deal = (
        alike.margins[:, 0] / alike.margins.std(),
        leads.mean(axis=1) / leads.std(),
        alike.turns,
    )
    return np.array([(one.mean(), one.std(ddof=1) / np.sqrt(len(one))) for one in by_deal])


def rank_ranges(values: Array, errors: Array) -> list[tuple[int, int]]:
    """The best and the worst rank of each, the smallest first, that no pairwise test rules out."""
    bar = special.ndtri((1 + joint_level(comb(len(values), 2))) / 2)
    is_above = values[:, None] - values > bar * np.hypot(errors[:, None], errors)
    best, worst = 1 + is_above.sum(axis=1), len(values) - is_above.sum(axis=0)
    return list(zip(best.tolist(), worst.tolist(), strict=True))


def measure(scale: float) -> Figures:
    rounds = max(2 * PLAYERS, round(ROUNDS * scale))
    found = np.array(on_two_cores(figures_of, [(preset, rounds) for preset in RANKED]))
    columns = []
    for at, (ranked_by, style) in enumerate(
        ((np.abs, "+.2f"), (np.negative, "+.2f"), (np.abs, ".1f"))
    ):
        means, errors = found[:, at].T
        places = (f"{a}–{b}" if a < b else str(a) for a, b in rank_ranges(ranked_by(means), errors))
        columns.append(
            [
                f"{mean:{style}} ± {1.96 * error:{style.lstrip('+')}}, **{place}**"
                for mean, error, place in zip(means, errors, places, strict=True)
            ]
        )
    rows = [
        [f"`{RANKED[at]}`", *(one[at] for one in columns)] for at in np.argsort(-found[:, 1, 0])
    ]
    headers = ["preset", "first seat's edge", "edge of skill", "turns in a round"]
    return Figures(headers, rows, f"{rounds:,} rounds for each figure.")
