import numpy as np
import pytest

from agents.training.rollouts import NOBODY, advantages, would_open_early
from romme_env import Game
from tests.support.features import features_of


def test_advantages_follow_each_players_own_decisions():
    # Player 0 decides twice and player 1 once, then player 0 ends the round. Then a new one starts.
    deciders = np.array([0, 0, 1, NOBODY, 0, 1, 0, 1])[:, None]
    values = np.array([1, 2, -3, 0, 4, 10, 20, 16], np.float32)[:, None]
    rewards, done = np.zeros((8, 1, 2), np.float32), np.zeros((8, 1), bool)
    rewards[4], done[4] = [8, -8], True
    gains, is_known = advantages(deciders, values, rewards, done, 0.5)
    assert is_known[:, 0].tolist() == [True, True, True, False, True, True, False, False]
    assert gains[is_known].tolist() == [1 + 2 / 2 + 4 / 4, 2 + 4 / 2, -8 + 3, 8 - 4, 16 - 10]


def test_a_reward_within_a_match_reaches_an_idle_player():
    deciders, values = np.array([[1], [0], [1]]), np.array([[1], [0], [2]], np.float32)
    rewards = np.array([[[0, 0]], [[5, -5]], [[7, 7]]], np.float32)
    gains, is_known = advantages(deciders, values, rewards, np.zeros((3, 1), bool), 0.5)
    assert gains[is_known].tolist() == [-5 + 2 - 1]


@pytest.mark.parametrize(("opponent", "waits"), [("2C 5C 9C 3D", True), ("2C 5C 9C", False)])
def test_forced_exploration_ends_when_an_opponent_is_nearly_out(opponent, waits):
    hands = ["10H JH QH KH 2S 7D", opponent]
    game = Game.from_position({"rules": "classic", "hands": hands, "stock": "4S", "turn": 4})
    game.step("draw")
    assert would_open_early(features_of(game)).tolist() == [waits]
