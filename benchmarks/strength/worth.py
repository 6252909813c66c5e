"""What a change of move is worth, with far less noise than the result of a round has.

A player's lead over the bot that it departs from is the sum of what each departure gains, given
that the bot plays on (the performance difference lemma of Kakade and Langford, 2002).
"""

from collections.abc import Sequence

import numpy as np

from romme_env import Bot, Game
from romme_env.sim.continuations import margins_with_real_hands
from romme_lab.common.statistics import Mean

JUDGING_PLAYOUTS = 100
Move = tuple[Game, int]  # a game, and the action to take in it or NO_ACTION


def true_gain(new: Move, old: Move, seat: int, bot: Bot, generator: np.random.Generator) -> float:
    """By fresh playouts with the real hands. Only the stock is shuffled, alike for both moves."""
    first, size = new[0], new[0].view().stock_size
    keys = generator.integers(2**62, size=JUDGING_PLAYOUTS)
    order = np.tile(np.arange(size), (len(keys), 1))
    if not first.view().stock:
        order = generator.permuted(order, axis=1)
    after, before = (
        margins_with_real_hands(game, action, bot, keys, order)[:, seat].mean()
        for game, action in (new, old)
    )
    return float(after - before)


def with_interval(samples: Sequence[float], digits: int = 1) -> str:
    mean, low, high = (f"{part:+.{digits}f}" for part in Mean().add(samples).estimate())
    return f"{mean} [{low}, {high}]"
