"""The shipped agent under rules, and at tables, that its training never met."""

import warnings
from typing import Any

from benchmarks.strength.duels import duel
from benchmarks.support.page import Figures
from romme_env import load_rules

ROUNDS = 4_000
CHANGES: list[tuple[str, dict[str, Any], int]] = [
    ("classic", {"jokers": 2}, 2),
    ("classic", {"jokers": 0}, 2),
    ("classic", {"hand_size": 10, "opening_points": 30}, 2),
    ("classic", {"joker_penalty": 50}, 3),
    ("classic", {"hand_romme_doubles": False}, 2),
    ("classic", {"knocking": "anyone"}, 3),
    ("classic", {}, 6),
    ("drov", {"jokers": 4}, 3),
]


def measure(scale: float) -> Figures:
    rows = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* was not trained on")
        for preset, options, players in CHANGES:
            rules = load_rules(preset, **options)
            changes = [f"`{key} = {str(value).lower()}`" for key, value in options.items()]
            cells = [
                str(duel("pretrained", bot, rules, players, ROUNDS * scale))
                for bot in ("expert", "counter")
            ]
            rows.append([", ".join([f"`{preset}`", *changes]), str(players), *cells])
    note = f"{ROUNDS * scale:,.0f} rounds in each cell."
    return Figures(["rules", "seats", "`expert`", "`counter`"], rows, ("torch",), note)
