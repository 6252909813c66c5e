"""How far playouts misjudge the dearest choice: whether to open now."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from agents import load_player
from agents.search.playouts import LAPS, margins_after
from benchmarks.strength.worth import mean_text
from benchmarks.support.page import Figures
from romme_env import Game
from romme_env.core.actions import DISCARD, PLAY_BEST
from romme_env.game.sampling import with_stock_shuffled

AGENTS = ("pretrained-v1", "pretrained")
CHOICES, SAMPLES, TO_THE_END = 200, 24, 1000


def choices(agent: Any) -> Iterator[tuple[Game, list[list[int]]]]:
    """One from each round of its self-play: opening, and its likeliest discard."""
    for seed in range(10**9):
        game, found = Game(seed=seed), []
        while not game.is_over:
            mask = game.action_mask()
            if mask[PLAY_BEST] and mask[DISCARD:].any() and not game.view().opened[0]:
                chances = agent.assess(game.views(), mask[None])[0][0] + 1e-30 * mask
                found.append(
                    (game.copy(), [[PLAY_BEST], [DISCARD + int(chances[DISCARD:].argmax())]])
                )
            game.step_with(agent)
        if found[:-1]:  # the last is often a Hand-Rommé
            yield found[seed % (len(found) - 1)]


def errors(agent: Any, count: int) -> list[str]:
    found = []
    for seed, (game, lines) in zip(range(count), choices(agent), strict=False):
        real = with_stock_shuffled(game, SAMPLES, seed)
        imagined = game.view().samples(SAMPLES, seed, agent)
        ways = (
            (real, TO_THE_END),
            (real, 0),
            (real, LAPS),
            (game.view().samples(SAMPLES, seed), TO_THE_END),
            (imagined, TO_THE_END),
        )
        truth, *others = (
            np.subtract(*margins_after(lines, games, agent, laps).mean(1)) for games, laps in ways
        )
        found.append([one - truth for one in others])
    return [mean_text(column) for column in np.transpose(found)]


def measure(scale: float) -> Figures:
    count = max(2, round(CHOICES * scale))
    rows = [[f"`{name}`", *errors(load_player(name), count)] for name in AGENTS]
    values = "its value at its next choice", f"its value after {LAPS} turns each"
    headers = ["agent", *values, "uniform hands", "its sampled hands"]
    return Figures(
        headers, rows, ("torch",), f"{count} choices, with {SAMPLES} playouts of each move."
    )
