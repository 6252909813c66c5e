"""Belief sampling: making determinized hands look like hands that somebody has played with.

A random hand is further from going out than one that has seen ten draws, and may hold cards that
its owner would have laid long ago. So each opponent plays some imagined turns against the stock.
"""

from typing import Any

import numpy as np

from romme_env.core.rounds import copy_rounds
from romme_env.core.views import View
from romme_env.engine.actions import DISCARD, END, NO_ACTION, PLAY, TAKE
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import Phase
from romme_env.players import Player, ask
from romme_env.sim.driver import Driver

MOST_TURNS = 10


def sample_beliefs(
    view: View, driver: Driver, player: Player, generator: np.random.Generator
) -> None:
    """Exchanges hidden cards in the driver's games, which are determinizations of this view.

    `player` models the opponents. What the view knows stays as it is.
    """
    games, seats, size = driver.games, driver.seats, view.stock_size
    if not size or games["stock_is_known"][0] or games["stock_is_recycled"][0]:
        return  # such a stock holds only old discards
    samples, turns = copy_rounds(games), min(view.turn // seats, MOST_TURNS)
    hands, stock = samples["hands"], samples["stock"][:, :size]
    everyone = np.arange(len(games))
    for seat in (seat for seat in range(seats) if seat != view.seat):
        known = samples["known"][0, view.seat, seat]
        stock[:] = generator.permuted(stock, axis=1)
        for turn in range(turns):
            drawn = stock[:, turn % size]
            hands[everyone, seat, drawn] += 1
            _put_to_move(driver, seat, hands[:, seat])
            drawn[:] = _given_back(driver, player, drawn, hands[:, seat] > known, generator)
            hands[everyone, seat, drawn] -= 1
    stock[:] = generator.permuted(stock, axis=1)
    games.view(np.uint8)[:] = samples.view(np.uint8)


def _put_to_move(driver: Driver, seat: int, hands: Array) -> None:
    """As if the seat had just drawn. The engine readies a mover only at the start of a turn."""
    games, everyone = driver.games, np.arange(len(hands))
    games["hands"][:, seat], games["on_turn"], games["melded_is_current"] = hands, seat, 0
    games["pile_size"], pile_size = 0, games["pile_size"].copy()  # spares the search for a pickup
    games["phase"] = Phase.BETWEEN_TURNS
    driver.advance(everyone, np.full(len(hands), NO_ACTION))
    games["phase"], games["pile_size"] = Phase.PLAY, pile_size
    driver.advance(everyone, np.full(len(hands), NO_ACTION))


def _given_back(
    driver: Driver, player: Player, drawn: Array, is_hidden: Array, generator: np.random.Generator
) -> Array:
    """The player's discard. One who would lay cards cannot have held them, and gives one back."""
    everyone, masks = np.arange(len(drawn)), driver.games["mask"].copy()
    views = driver.views(everyone, driver.to_move(everyone))
    answers: Any = ask(player, views, masks.copy(), np.ones(len(drawn), bool))
    if not isinstance(answers, np.ndarray):
        answers = np.array([one if isinstance(one, int | np.integer) else PLAY for one in answers])
    wishes = np.zeros(is_hidden.shape)
    lays = answers < DISCARD
    wishes[lays] = masks[lays, PLAY:TAKE] * (1 + generator.random(wishes[lays].shape))
    wishes[everyone, drawn] = np.where(wishes[everyone, drawn], 2, 0.5)
    discards = np.flatnonzero(~lays & (answers < END))
    wishes[discards, answers[discards] - DISCARD] = 2
    return (wishes * is_hidden).argmax(axis=1)
