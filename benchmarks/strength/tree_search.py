"""The docs' own IS-MCTS, and OpenSpiel's, against our players."""

from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

from benchmarks.strength.duels import duel
from benchmarks.support.page import Table
from benchmarks.support.recipes import recipe
from romme_env import View, load_rules
from romme_env.core.arrays import Array
from romme_env.envs.openspiel import RommeState

SIMULATIONS = 50
OWN_ROUNDS, PEER_ROUNDS = 100, 10


class OpenSpiels:
    """Its exploration constant is the spread of a round's margin."""

    def __init__(self, simulations: int = SIMULATIONS) -> None:
        self._game, self._simulations = pyspiel.load_game("romme"), simulations

    def choose(self, view: View, mask: Array) -> int:
        chance = np.random.RandomState(view.noise % 2**32)
        rollouts = mcts.RandomRolloutEvaluator(random_state=chance)
        bot = ismcts.ISMCTSBot(self._game, rollouts, 50, self._simulations, random_state=chance)
        bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, chance.uniform))
        return int(bot.step(RommeState(self._game, view.sample(view.noise))))


def measure(scale: float) -> Table:
    searches: list[tuple[str, Any, int, tuple[str, ...]]] = [
        ("the one above, 200 iterations", recipe("search.md", "ISMCTS"), OWN_ROUNDS, ("greedy",)),
        (
            f"OpenSpiel's, {SIMULATIONS} simulations",
            OpenSpiels,
            PEER_ROUNDS,
            ("random", "greedy", "expert", "pretrained-v1"),
        ),
    ]
    rows = []
    for name, player, rounds, opponents in searches:
        for opponent in opponents:
            result = duel(player, opponent, load_rules(), 2, rounds * scale)
            rows.append([name, f"`{opponent}`", str(result.rounds), str(result)])
    return Table(["search", "against", "rounds", "margin"], rows, ("open-spiel",))
