"""What a change of move is worth, with far less noise than the result of a round has.

A player's lead over the bot that it departs from is the sum of what each departure gains, given
that the bot plays on (the performance difference lemma of Kakade and Langford, 2002).
"""

from collections.abc import Sequence

import numpy as np

from romme_env import Bot, Game
from romme_env.core.actions import NO_ACTION
from romme_env.core.arrays import Array
from romme_env.core.result import margins
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.sim.driver import Driver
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
    results = []
    for game, action in (new, old):
        driver = _driver(game, bot, len(keys))
        games = driver.games
        games.view(np.uint8).reshape(len(keys), -1)[:] = game._state.view(np.uint8)
        games["key"], games["stock"][:, :size] = keys, game._state["stock"][0, order]
        results.append(_play_on(driver, action, seat).mean())
    return float(results[0] - results[1])


def guessed_margins(games: Sequence[Game], seat: int, bot: Bot, keys: Array) -> Array:
    """By game and key, with all that the seat has not seen dealt anew."""
    results = []
    for game in games:
        driver, first = _driver(game, bot, len(keys)), np.zeros(len(keys), np.int64)
        calls.determinize(workspace(game.rules), game._look(seat), first, keys, driver.games)
        results.append(_play_on(driver, NO_ACTION, seat))
    return np.array(results)


def with_interval(samples: Sequence[float], digits: int = 1) -> str:
    mean, low, high = (f"{part:+.{digits}f}" for part in Mean().add(samples).estimate())
    return f"{mean} [{low}, {high}]"


def _driver(game: Game, bot: Bot, size: int) -> Driver:
    return Driver(game.rules, game.seats, "round", size, [bot])


def _play_on(driver: Driver, action: int, seat: int) -> Array:
    everyone = np.arange(len(driver.games))
    driver.seat(everyone, np.zeros((len(everyone), driver.seats), np.int64))
    driver.advance(everyone, np.full(len(everyone), action))
    return margins(driver.games["scores"][:, : driver.seats])[:, seat]
