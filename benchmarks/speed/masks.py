"""How long a mask takes on a crowded free table."""

import random
import time

import numpy as np

from benchmarks.speed.crowding import crowded_position
from benchmarks.support.page import Figures, rounded
from romme_env import PRESETS, Game, Rules, load_rules
from romme_env.core.actions import DRAW, PLAY, PLAY_BEST

POSITIONS = 300
MOST_MARKS = 12
QUICK_MS = 2


def mask_times(rules: Rules, positions: int) -> list[float]:
    """In ms: after the draw, and after each of some random marks."""
    generator, times = random.Random(0), []
    for _ in range(positions):
        game, choices = Game.from_position(crowded_position(rules, generator)), [DRAW]
        for _ in range(1 + MOST_MARKS):
            action, began = generator.choice(choices), time.thread_time()
            game.step(action)
            times.append(1000 * (time.thread_time() - began))
            choices = [action for action in game.legal_actions() if PLAY <= action < PLAY_BEST]
            if not choices:
                break
    return times


def measure(scale: float) -> Figures:
    rows = []
    for rules in (rules for rules in map(load_rules, PRESETS) if rules.table != "fixed"):
        times = np.array(mask_times(rules, max(1, round(POSITIONS * scale))))
        share = float(np.mean(times < QUICK_MS))
        spread = (times.mean(), np.quantile(times, 0.99), times.max())
        cells = [f"{len(times):,}", *map(rounded, spread), f"{100 * share:.2f} %"]
        rows.append([f"`{rules.preset}`", *cells])
    headers = ["preset", "masks", "mean, ms", "99th percentile, ms", "slowest, ms"]
    return Figures([*headers, f"under {QUICK_MS} ms"], rows)
