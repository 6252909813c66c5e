"""Each level against the one below it, and against `greedy`."""

import math

from agents.levels import LEVELS
from agents.statistics import Estimate
from benchmarks.strength.duels import SEED, duel
from benchmarks.support.page import Figures
from romme_env import load_rules
from romme_lab.tournament import tournament

ROUNDS = 6_000
TABLES = (("classic", 2), ("classic", 3), ("drov", 3), ("schmidt", 2))


def wins_against_greedy(level: str, rounds: int) -> str:
    own = tournament([level, "greedy"], "classic", players=2, games=rounds, seed=SEED)["players"][0]
    return Estimate.read(own, "win_rate").text(lambda share: f"{100 * share:.1f}")


def measure(scale: float) -> Figures:
    rounds, rows = math.ceil(ROUNDS * scale), []
    for below, level in zip([None, *LEVELS], LEVELS, strict=False):
        steps = [
            str(duel(level, below, load_rules(preset), seats, rounds)) if below else "–"
            for preset, seats in TABLES
        ]
        rows.append([f"`{level}`", *steps, wins_against_greedy(level, rounds)])
    headers = [f"`{preset}` for {seats}" for preset, seats in TABLES]
    note = f"{rounds:,} rounds in each cell."
    return Figures(["player", *headers, "% won against `greedy`"], rows, note)
