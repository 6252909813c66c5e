"""What `search` gains over the player that it wraps."""

import time

import numpy as np

from agents.search import Search
from agents.search.player import DEFAULT_PLAYOUTS
from benchmarks.strength.worth import mean_text, true_gain
from benchmarks.support.page import Figures, rounded
from romme_env import Bot, Game

# Of the process's own clock. Deals are played until these are spent, whatever their results.
SECONDS = {"counter": 60, "expert": 900}


def play_round(base: str, deal: int, seat: int, playouts: int) -> tuple[int, float, int]:
    """The margin of search, the summed gains of its departures from the base, and their number."""
    game, bot, search = Game(seed=deal), Bot(base), Search(base, playouts)
    generator, gains = np.random.default_rng([deal, seat]), []
    while not game.is_over:
        seen = game.views(), game.action_mask()[None]
        usual = int(bot.act(*seen)[0])
        action = search.act(*seen)[0] if game.to_move == seat else usual
        assert isinstance(action, int | np.integer)
        action = int(action)
        if action != usual:
            gains.append(true_gain((game, action), (game, usual), seat, bot, generator))
        game.step(action)
    scores = game.scores()
    return scores[seat] - scores[1 - seat], sum(gains), len(gains)


def row(base: str, seconds: float, playouts: int = DEFAULT_PLAYOUTS) -> list[str]:
    played: list[list[tuple[int, float, int]]] = []
    deadline = time.process_time() + seconds
    while len(played) < 2 or time.process_time() < deadline:
        played.append([play_round(base, len(played), seat, playouts) for seat in (0, 1)])
    margins, gains, departures = np.mean(played, axis=1).T
    cells = [rounded(departures.mean()), mean_text(margins), mean_text(gains)]
    return [f"`{base}`", f"{2 * len(played):,}", *cells]


def measure(scale: float) -> Figures:
    rows = [row(base, seconds * scale) for base, seconds in SECONDS.items()]
    return Figures(["base", "rounds", "departures a round", "margin", "summed gains"], rows)
