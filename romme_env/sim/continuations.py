"""One game played on to its end many times, with what is still open drawn anew for each key.

These start from a whole `Game`, and serve to judge moves. Players have only a view, and use
`playouts`.
"""

import numpy as np

from romme_env.core.actions import NO_ACTION
from romme_env.core.arrays import Array
from romme_env.core.result import margins
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.game.game import Game
from romme_env.players import Player
from romme_env.sim.driver import Driver


def margins_with_real_hands(
    game: Game, action: int, player: Player, keys: Array, orders: Array
) -> Array:
    """By key and seat, after a legal action or `NO_ACTION`.

    For each key, `orders` has a permutation of the places in the stock.
    """
    driver = _driver(game, player, len(keys))
    games = driver.games
    games.view(np.uint8).reshape(len(keys), -1)[:] = game._state.view(np.uint8)
    games["key"], games["stock"][:, : orders.shape[1]] = keys, game._state["stock"][0, orders]
    return _play_on(driver, action)


def margins_when_determinized(game: Game, seat: int, player: Player, keys: Array) -> Array:
    """By key and seat, with all that this seat has not seen dealt anew."""
    driver, first = _driver(game, player, len(keys)), np.zeros(len(keys), np.int64)
    calls.determinize(workspace(game.rules), game._look(seat), first, keys, driver.games)
    return _play_on(driver, NO_ACTION)


def _driver(game: Game, player: Player, size: int) -> Driver:
    return Driver(game.rules, game.seats, "round", size, [player])


def _play_on(driver: Driver, action: int) -> Array:
    everyone = np.arange(len(driver.games))
    driver.seat(everyone, np.zeros((len(everyone), driver.seats), np.int64))
    driver.advance(everyone, np.full(len(everyone), action))
    return margins(driver.games["scores"][:, : driver.seats])
