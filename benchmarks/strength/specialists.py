"""What further self-play under one unseen mix of options gains over the shipped agent."""

from functools import cache
from typing import Any

import numpy as np

from agents.spec import parse_player
from benchmarks.strength.duels import SEED, duel
from benchmarks.support.page import DOCS, Figures
from romme_env import Rules, load_rules, play_deals
from romme_lab.studies.adapting import Adaptation
from romme_lab.studies.cells import Setting
from romme_lab.studies.fine_tuning import Job, fine_tune

STEPS, ROUNDS, SIZE_DEALS = 4_000_000, 40_000, 4_000
RUNS = DOCS.parent / "build" / "specialists"  # a stopped benchmark goes on from these
# No table of the recipe has these mixes, and random rules all but never draw one.
MIXES: list[tuple[str, dict[str, Any], int]] = [
    ("classic", {"hand_romme_doubles": False, "joker_penalty": 35, "jokers": 4}, 3),
    ("classic", {"opening_points": 45, "knocking": "anyone", "hand_size": 11}, 2),
    ("ass", {"joker_penalty": 45, "hand_romme_doubles": True, "swap_from": "never"}, 2),
    ("schmidt", {"opening_points": 25, "opening_clean_run": True, "jokers": 2}, 3),
    ("one-joker", {"unopened_penalty": 70, "wrap": True, "set_twins": True}, 2),
    ("drov", {"opening_points": 33, "jokers": 4, "scoring": "dskv"}, 3),
]


@cache
def size_of_points(rules: Rules, players: int, deals: int) -> float:
    """The spread of a seat's score among experts."""
    return float(np.std(play_deals(["expert"], [[0] * players], deals, rules, seed=SEED).scores))


def sized_gain(job: Job, deals: int, rounds: float) -> str:
    rules, players = job.table.rules, job.table.players
    gain = duel(job.agent.player, "pretrained", rules, players, rounds)
    factor = size_of_points(load_rules(), players, deals) / size_of_points(rules, players, deals)
    return gain.margin.text(lambda points: f"{factor * points:+.1f}")


def measure(scale: float) -> Figures:
    steps, deals = max(1, round(STEPS * scale)), max(2, round(SIZE_DEALS * scale))
    adaptation = Adaptation(parse_player("pretrained"), 1, steps, RUNS, SEED, deals)
    jobs = [
        adaptation.job(
            Setting(rules=load_rules(preset, **options), name=preset, players=players), 0
        )
        for preset, options, players in MIXES
    ]
    fine_tune(jobs, 2, None)
    rows = []
    for (preset, options, players), job in zip(MIXES, jobs, strict=True):
        changes = [f"`{key} = {str(value).lower()}`" for key, value in options.items()]
        gain = sized_gain(job, deals, ROUNDS * scale)
        rows.append([", ".join([f"`{preset}`", *changes]), str(players), gain])
    note = f"One run of {steps:,} steps and {ROUNDS * scale:,.0f} rounds for each row."
    return Figures(["rules", "seats", "the specialist's margin"], rows, note)
