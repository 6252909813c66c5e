"""Playing games on to their ends."""

from collections.abc import Sequence

import numpy as np

from romme_env.core.arrays import Array
from romme_env.game.game import Game
from romme_env.players import PlayerLike, as_player
from romme_env.sim.driver import Driver, PlayerError
from romme_env.sim.duplicate import GAMES_AT_ONCE
from romme_env.sim.setups import Setup, table_of


def play_out(games: Sequence[Game], player: PlayerLike) -> Array:
    """The final scores of `games`, by game and seat, when `player` plays every seat on.

    The games share their rules and seats, and stay as they are. A round of a match is played as a
    lone one. Raises `PlayerError` for a fault of the player.
    """
    setup = Setup.of(*table_of(games), "round")
    driver = Driver([setup], min(len(games), GAMES_AT_ONCE), [as_player(player)])
    scores = np.empty((len(games), setup.seats), np.int64)
    for start in range(0, len(games), GAMES_AT_ONCE):
        some = games[start : start + GAMES_AT_ONCE]
        chosen = np.arange(len(some))
        try:
            driver.start_from(chosen, some, np.zeros((len(some), setup.seats), np.int64))
        except PlayerError as error:
            error.game += start
            raise
        scores[start + chosen] = driver.games["scores"][chosen, : setup.seats]
    return scores
