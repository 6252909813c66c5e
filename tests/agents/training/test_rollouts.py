import numpy as np
import pytest

from agents import load_player
from agents.model.network import Network
from agents.training.config import load_config
from agents.training.opponents import Opponents
from agents.training.rollouts import NO_TARGET, NOBODY, Collector, advantages, would_open_early
from agents.training.tables import Tables
from romme_env import Game, action_id, load_rules
from tests.support.features import features_of


def collected(network, patient=0.0, teacher=None, **settings):
    config = load_config(num_games=16, rollout_steps=16, **settings)
    generator, opponents = np.random.default_rng(0), Opponents(config)
    rulesets = [load_rules(), *(load_rules(one.rules, **one.options) for one in config.also)]
    tables = Tables(config, rulesets, opponents, config.num_games, generator)
    teacher = teacher and load_player(teacher)
    collector = Collector(config, generator, opponents, network, Network(8), patient, teacher)
    return collector.collect(tables)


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


def test_a_patient_learner_is_not_taught_to_open():
    rollout = collected(Network(8), 1.0, "greedy")
    (taught,) = (rollout.targets != NO_TARGET).nonzero()
    assert 0 < len(taught) < len(rollout.targets)
    assert rollout.features.masks[taught, rollout.targets[taught]].all()


@pytest.mark.parametrize("teacher", ["greedy", "pretrained-v1", "search:base=greedy,playouts=50"])
def test_a_teacher_gives_its_own_moves_as_targets(teacher):
    rollout = collected(Network(8), teacher=teacher)
    masks = rollout.features.masks
    assert masks[np.arange(len(masks)), rollout.targets].all()
    assert (rollout.targets != rollout.actions).mean() > 0.3
    if teacher == "greedy":
        may_lay = masks[:, action_id("play-best")] > 0
        assert may_lay.any() and (rollout.targets[may_lay] == action_id("play-best")).all()


@pytest.mark.parametrize(
    ("opponent", "least", "most"),
    [("self", 0.9, 1), ("snapshots", 0.3, 0.6), ("pretrained-v1", 0.3, 0.7)],
)
def test_only_the_learning_networks_decisions_are_learnt_from(opponent, least, most):
    network = Network(8)
    rollout = collected(network, opponents={opponent: 1})
    assert least < len(rollout.actions) / 256 <= most
    chances = network.policy(rollout.features).chances()
    chosen = chances[np.arange(len(chances)), rollout.actions]
    assert np.log(chosen) == pytest.approx(rollout.log_probs, abs=1e-4)


def test_the_belief_is_told_of_as_many_hands_as_there_are():
    hidden = collected(Network(8), belief_coef=1.0, players=3).hidden
    assert (hidden[..., :2] >= 0).all() and (hidden[..., 2:] == NO_TARGET).all()
    assert set(hidden[:, 1, :2].ravel()) == {0, 1, 2}


def test_a_table_of_huge_penalties_weighs_no_more_than_the_others():
    dear = {"rules": "classic", "players": [2], "options": {"joker_penalty": 1000, "turn_limit": 2}}
    usual = {"rules": "classic", "players": [2], "options": {"turn_limit": 2}, "weight": 3}
    rollout = collected(Network(8), also=[usual, dear], tables_at_once=5)
    is_dear = rollout.features.rulesets == rollout.features.rulesets.max()
    assert rollout.stakes[is_dear].min() > 10 and rollout.stakes[~is_dear].max() < 2
