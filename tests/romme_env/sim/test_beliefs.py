"""Belief sampling keeps what the seat knows, and makes the other hands look played with."""

import numpy as np
import pytest

from romme_env import PRESETS, Bot, Game, View, load_rules
from romme_env.core import rounds
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.sim.beliefs import sample_beliefs
from romme_env.sim.driver import Driver
from tests.support.early_games import early_games


def uniform_and_believed(game, count):
    driver = Driver(game.rules, game.seats, "round", count, [None])
    first, keys = np.zeros(count, np.int64), np.arange(count)
    calls.determinize(workspace(game.rules), game._look(None), first, keys, driver.games)
    uniform = rounds.copy_rounds(driver.games)
    sample_beliefs(game.view(), driver, Bot("counter"), np.random.default_rng(0))
    return uniform, driver.games


@pytest.mark.parametrize("preset", PRESETS)
def test_the_samples_fit_the_view(preset):
    for game in early_games(preset):
        uniform, believed = uniform_and_believed(game, 3)
        assert (uniform["hands"] != believed["hands"]).any()
        seats = np.full(3, game.to_move)
        for record in rounds.look(game.rules, believed, np.arange(3), seats):
            for field in ("hand", "hand_sizes", "known", "unseen", "table", "pile", "stock_size"):
                assert getattr(View(game.rules, record), field) == getattr(game.view(), field)
        for sample in believed:
            stock = np.bincount(sample["stock"][: sample["stock_size"]], minlength=53)
            held = sample["hands"][: game.seats] - sample["known"][game.to_move, : game.seats]
            held[game.to_move] = 0
            assert held.min() >= 0 and (stock + held.sum(0) == game._look(None)["unseen"]).all()


def test_believed_hands_hold_more_melds_than_uniform_ones():
    game = Game(load_rules(opening_points=1000, hand_romme_waives_opening=False), seed=2)
    while game.view().turn < 12:
        game.step_with("counter")
    seats = np.full(200, 1 - game.to_move)
    uniform, believed = (
        rounds.look(game.rules, games, np.arange(200), seats)["melded"].sum(1).mean()
        for games in uniform_and_believed(game, 200)
    )
    assert believed > uniform + 1
