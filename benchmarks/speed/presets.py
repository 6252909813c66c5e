"""The speed of every preset, and its slowest decision."""

import itertools
import random
import time
from functools import partial

from benchmarks.speed import workloads
from benchmarks.strength.duels import MAIN_PRESETS
from benchmarks.support.measuring import each_within, rate
from benchmarks.support.page import Figures, rounded
from romme_env import Bot, Game, Rules, load_rules

SECONDS = 0.4
TRIES = 3  # other programs on a shared machine only ever slow one down
ROW_TIME_LIMIT = 60  # seconds for a row: masks are exact, so no decision has a time limit
# A free table takes so long that the warm-up of a large batch would outlast the measurement.
GAMES, GAMES_WITH_FREE_TABLES = 512, 32
GAMES_OF_RANDOM_ROBBERS = 2  # a round takes them thousands of decisions


def slowest_decision(rules: Rules, player: str, seconds: float) -> tuple[float, int]:
    """Its seconds, and among how many. The thread's clock leaves out other programs."""
    bot, choice = Bot(player), random.Random(0).choice
    slowest, count, deadline = 0.0, 0, time.thread_time() + seconds
    for seed in itertools.count():
        game = Game(rules, seed=seed)
        before = time.thread_time()
        while not game.is_over:
            game.observation()
            if player == "random":
                game.step(choice(game.legal_actions()))
            else:
                game.step_with(bot)
            now = time.thread_time()
            slowest, count, before = max(slowest, now - before), count + 1, now
        if before >= deadline:
            break
    return slowest, count


def row(preset: str, player: str, scale: float) -> list[str]:
    rules = load_rules(preset)
    games = GAMES if rules.table == "fixed" else GAMES_WITH_FREE_TABLES
    if rules.table == "rob" and player == "random":
        games = GAMES_OF_RANDOM_ROBBERS
    games = max(1, round(games * min(scale, 1)))
    workload = partial(workloads.batch, rules=preset, player=player, games=games)
    speed = max(rate(workload, SECONDS * scale) for _ in range(TRIES))
    slowest, count = slowest_decision(rules, player, SECONDS * scale)
    cells = [rounded(speed.decisions), rounded(speed.rounds), rounded(1000 * slowest)]
    return [f"`{preset}`", f"`{player}`", *cells, rounded(count)]


def measure(scale: float) -> Figures:
    headers = ["preset", "player", "decisions/s", "rounds/s", "slowest, ms", "among"]
    calls = list(itertools.product(MAIN_PRESETS, ["greedy"], [scale]))
    limit = ROW_TIME_LIMIT * max(scale, 1)
    rows = [
        found or [f"`{preset}`", f"`{player}`", f"**stopped after {limit:g} s**", "", "", ""]
        for (preset, player, _), found in zip(calls, each_within(limit, row, calls), strict=True)
    ]
    return Figures(headers, rows)
