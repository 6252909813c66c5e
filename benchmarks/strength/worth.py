"""What a change of move is worth, with far less noise than the result of a round has.

A player's lead over the bot that it departs from is the sum of what each departure gains, given
that the bot plays on (the performance difference lemma of Kakade and Langford, 2002).
"""

from collections.abc import Sequence

import numpy as np

from agents.statistics import mean_of
from romme_env import Game, Player, play_out
from romme_env.core.actions import NO_ACTION
from romme_env.core.result import margins
from romme_env.game.sampling import with_stock_shuffled

JUDGING_PLAYOUTS = 100
Move = tuple[Game, int]  # a game, and the action to take in it or NO_ACTION


def true_gain(
    new: Move, old: Move, seat: int, bot: Player, generator: np.random.Generator
) -> float:
    """By fresh playouts with the real hands. Only the stock is shuffled, alike for both moves."""
    seed, means = int(generator.integers(2**62)), []
    for game, action in (new, old):
        copies = with_stock_shuffled(game, JUDGING_PLAYOUTS, seed)
        for copy in copies if action != NO_ACTION else ():
            copy.step(action)
        means.append(margins(play_out(copies, bot))[:, seat].mean())
    return float(means[0] - means[1])


def mean_text(samples: Sequence[float], style: str = "+.1f") -> str:
    return mean_of(samples).text(style)
