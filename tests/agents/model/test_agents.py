import json
import pickle

import numpy as np
import pytest
import safetensors.torch
import torch

from agents import load_player
from agents.model import checkpoints
from agents.model.agent import PRETRAINED_FILE
from agents.model.features import Features
from agents.model.network import Network
from agents.model.prospects import CARD_PROSPECTS, HAND_PROSPECTS
from agents.model.secrets import SECRET_FEATURES, secrets_of
from agents.training.rollouts import NOBODY, _would_open_early, advantages
from romme_env import (
    PRESETS,
    Batch,
    Game,
    InputError,
    action_id,
    action_name,
    load_rules,
    play_deals,
)
from tests.support.paths import SAMPLES

SAMPLE = SAMPLES / "agent-v1.safetensors"
LAST_TURN = HAND_PROSPECTS + 40


@pytest.fixture
def network():
    """With PyTorch's own start, whose heads are large enough for a mix-up to show."""
    torch.manual_seed(0)
    return Network(8).requires_grad_(False)


def decisions(preset, steps=60):
    """Each step of some games between random players."""
    batch, generator = Batch(preset, num_games=8, seed=1), np.random.default_rng(1)
    step = batch.reset()
    for _ in range(steps):
        yield step
        step = batch.step((generator.random(step.masks.shape) * step.masks).argmax(axis=1))


def after_drawing(hand, stock, rules="classic"):
    position = {"rules": rules, "hands": [hand, "*"], "opened": [False, False], "table": []}
    game = Game.from_position(position | {"pile": "*", "stock": stock, "to_move": 0, "turn": 4})
    game.step(action_id("draw"))
    return game


def features_of(game):
    mask = np.zeros((1, 166), np.int8)
    mask[0, game.legal_actions()] = 1
    return Features.of(game.rules, game.observation(0)[None], mask)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_policy_scores_every_legal_action_and_no_other(preset, network):
    for step in decisions(preset):
        log_probs, _ = network(Features.of(load_rules(preset), step.observations, step.masks))
        assert ((log_probs.exp() > 0).numpy() == step.masks).all()
        # An action that no head reaches would not move with their biases.
        network.card_head.bias += 3
        network.plain_head.bias += 3
        shifted, _ = network(Features.of(load_rules(preset), step.observations, step.masks))
        assert torch.allclose(shifted.exp(), log_probs.exp(), atol=1e-4)


def test_a_decision_is_scored_alike_in_any_company(network):
    steps = list(decisions("royal", 10))
    parts = [Features.of(load_rules("royal"), step.observations, step.masks) for step in steps]
    rows = np.random.default_rng(0).permutation(80)[:30]
    together = network(Features.join(parts)[rows])
    for place, row in enumerate(rows):
        step = steps[row // 8]
        alone = Features.of(load_rules("royal"), step.observations, step.masks, row[None] % 8)
        for one, many in zip(network(alone), together, strict=True):
            assert torch.allclose(one[0], many[place], atol=1e-5)


def test_exchanging_suits_exchanges_the_policy(network):
    hand, swap = "4H 5H 6H 9H 9C KC KD KH 2D 3C", str.maketrans("HC", "CH")
    game, mirrored = after_drawing(hand, "JH"), after_drawing(hand.translate(swap), "JC")
    policy, mirrored_policy = (network(features_of(one))[0][0] for one in (game, mirrored))
    assert len({round(float(policy[action]), 4) for action in game.legal_actions()}) > 8
    for action in game.legal_actions():
        twin = action_id(action_name(action).translate(swap))
        assert float(policy[action]) == pytest.approx(float(mirrored_policy[twin]), abs=1e-5)


@pytest.mark.parametrize(
    ("rules", "hand", "is_meld"),
    [
        ("classic", "2H 3H", True),
        ("classic", "QH KH", True),
        ("classic", "KH 2H", False),
        ("royal", "KH 2H", True),
    ],
)
def test_an_ace_has_the_neighbours_that_the_rules_give_it(rules, hand, is_meld):
    features = features_of(after_drawing(hand, "AH", rules))
    runs_in_hand = features.tokens[:, CARD_PROSPECTS + 26]
    assert runs_in_hand.tolist() == [is_meld] * 3


@pytest.mark.parametrize(
    ("hand", "distance"),
    [
        ("4H 5H 6H", 0),
        ("4H 5H *", 0),
        ("4H 5H KC", 1),
        ("4H 9S KC", 2),
        ("4H 5H 6H 9S 9C 2D", 1),
    ],
)
def test_the_distance_is_the_cards_still_to_exchange(hand, distance):
    position = {"rules": "schmidt", "hands": [hand, "2C"], "pile": "JD", "turn": 4}
    assert features_of(Game.from_position(position)).summaries[0, 0] * -3 == pytest.approx(distance)


@pytest.mark.parametrize(
    ("rules", "turn", "stock", "is_last"),
    [
        ("classic", 396, None, False),
        ("classic", 397, None, True),
        ("royal", 9, 4, False),
        ("royal", 9, 3, True),
        ("classic", 9, 3, False),  # its pile becomes a new stock
    ],
)
def test_the_agent_is_told_of_its_last_turn(rules, turn, stock, is_last):
    position = {"rules": rules, "hands": ["4H 9S", "2C", "3C"], "turn": turn, "to_move": 0}
    game = Game.from_position(position)
    if stock:
        cards = game.position()["stock"].split()
        parts = {"stock": " ".join(cards[:stock]), "pile": " ".join(cards[stock:])}
        game = Game.from_position(position | parts)
    before = features_of(game)
    game.step("draw")
    for features in (before, features_of(game)):
        assert (features.summaries[0, LAST_TURN] > 0) == is_last


def test_the_critic_foresees_who_draws_a_useful_card():
    def gains(stock):
        position = {"rules": "schmidt", "hands": ["4H 5H KC", "9S 9C 2D"], "pile": "JD", "turn": 4}
        game = Game.from_position(position | {"stock": stock})
        seen, hidden = game.observation(0)[None], game.hidden_state(0)[None]
        told = secrets_of(game.rules, seen, hidden, np.arange(1))
        return told.reshape(4, -1)[:2, -3:].tolist()

    assert gains("6H QS 7D 9H AS 3C") == [[1, 1, 1], [0, 1, 1]]
    assert gains("9H 6H 7D QS AS 3C") == [[0, 0, 0], [0, 0, 0]]


def test_secrets_reach_the_critic_and_never_the_policy(network):
    features = features_of(after_drawing("4H 5H 6H 9H 9C KC", "JH"))
    policy, value = network(features)
    informed = [network(features, np.full((1, SECRET_FEATURES), x, np.float32)) for x in (0, 1)]
    assert all(one.equal(policy) and values[0].equal(value) for one, values in informed)
    assert informed[0][1][1] != informed[1][1][1]


def test_the_pretrained_agent_is_small_and_knows_every_preset():
    assert PRETRAINED_FILE.stat().st_size < 5_000_000
    assert {rules.preset for rules in load_player("pretrained").rulesets} == set(PRESETS)


def test_the_pretrained_agent_outscores_the_counter():
    result = play_deals([load_player("pretrained"), "counter"], [[0, 1], [1, 0]], 200)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 0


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


def test_a_version_1_checkpoint_still_outscores_greedy():
    result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1], [1, 0]], 300)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 5


def test_an_agent_plays_other_rules_and_says_so():
    with pytest.warns(UserWarning, match=r"trained on other rules \(classic\)"):
        result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1, 1]], 4, "drov")
    assert result.scores.shape == (4, 1, 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2 is unknown"),
        ({"observation_version": 99}, "observation version 99"),
        ({"rulesets": None}, "damaged"),
    ],
)
def test_a_checkpoint_from_another_version_is_refused(tmp_path, change, message):
    with checkpoints.reading(SAMPLE) as (weights, header):
        metadata = {"romme-env": json.dumps(header | change)}
    safetensors.torch.save_file(weights, tmp_path / "other", metadata)
    with pytest.raises(InputError, match=message):
        load_player(tmp_path / "other")


@pytest.mark.parametrize("kind", ["empty", "cut", "pickle", "foreign"])
def test_a_file_that_is_no_agent_is_refused_by_name(tmp_path, kind):
    content = {
        "empty": b"",
        "cut": SAMPLE.read_bytes()[:-100],
        "pickle": pickle.dumps({"card.weight": [1.0]}),
        "foreign": safetensors.torch.save({"weight": torch.ones(2)}),
    }
    (tmp_path / "agent.safetensors").write_bytes(content[kind])
    with pytest.raises(InputError, match=r"agent\.safetensors: damaged, or no agent"):
        load_player(tmp_path)


def test_a_folder_without_an_agent_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"holds no agent\.safetensors"):
        load_player(tmp_path)
    with pytest.raises(InputError, match="no such file or folder"):
        load_player(tmp_path / "missing")


@pytest.mark.parametrize(("opponent", "waits"), [("2C 5C 9C 3D", True), ("2C 5C 9C", False)])
def test_patience_ends_when_an_opponent_is_nearly_out(opponent, waits):
    hands = ["10H JH QH KH 2S 7D", opponent]
    game = Game.from_position({"rules": "classic", "hands": hands, "stock": "4S", "turn": 4})
    game.step("draw")
    assert _would_open_early(game.observation()[None], game.action_mask()[None]).tolist() == [waits]
