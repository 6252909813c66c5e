"""Work in the words of the first release, so that either version can do it: `FILE SCALE`."""

import json
import os
import sys
import time

import numpy as np

from romme_env import Batch, play_deals

SECONDS, GAMES, WARM_UP, DEALS = 1.5, 4096, 150, 256


def batch(scale: float) -> float:
    """Decisions a second, without the time that choosing at random takes."""
    tables, generator = Batch(num_games=GAMES, seed=0), np.random.default_rng(0)
    step, times = tables.reset(), list[float]()
    while sum(times[WARM_UP:]) < SECONDS * scale:
        actions = (step.masks * generator.integers(1, 127, step.masks.shape, np.int8)).argmax(1)
        began = time.process_time()
        step = tables.step(actions)
        times.append(time.process_time() - began)
    return GAMES * len(times[WARM_UP:]) / sum(times[WARM_UP:])


def rounds(bot: str, scale: float) -> float:
    play_deals([bot], [[0, 0]], 1)
    played, began = 0, time.process_time()
    while (elapsed := time.process_time() - began) < SECONDS * scale or not played:
        play_deals([bot], [[0, 0]], range(played, played + DEALS))
        played += DEALS
    return played / elapsed


if __name__ == "__main__":
    if sys.platform == "linux":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    scale = float(sys.argv[1])
    print(json.dumps([batch(scale), *(rounds(bot, scale) for bot in ("greedy", "expert"))]))
