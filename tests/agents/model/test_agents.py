import warnings

import numpy as np
import pytest
import torch

from agents import load_player
from agents.model.experience import Experience
from agents.model.network import Network
from agents.model.shipped import SHIPPED
from romme_env import (
    PRESETS,
    Batch,
    Game,
    Match,
    action_id,
    action_name,
    load_rules,
    play_deals,
)
from romme_env.core.features import PRIVILEGED_NAMES, Features
from romme_env.core.views import packed_features
from tests.support.features import after_drawing, features_of
from tests.support.paths import SAMPLES

SAMPLE = SAMPLES / "agent-v1.safetensors"


@pytest.fixture
def network():
    """With PyTorch's own start, whose heads are large enough for a mix-up to show."""
    torch.manual_seed(0)
    return Network(8, blocks=1).requires_grad_(False)


def decisions(preset, steps=60):
    """Each step of some games between random players."""
    batch, generator = Batch(preset, num_games=8, seed=1), np.random.default_rng(1)
    step = batch.reset()
    for _ in range(steps):
        yield batch.views(), step
        step = batch.step((generator.random(step.masks.shape) * step.masks).argmax(axis=1))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_policy_scores_every_legal_action_and_no_other(preset, network):
    for views, step in decisions(preset):
        chances = network.policy(packed_features(views, step.masks)).chances()
        assert ((chances > 0) == step.masks).all()
        # An action that no head reaches would not move with their biases.
        network.card_head.bias += 3
        network.plain_head.bias += 3
        shifted = network.policy(packed_features(views, step.masks)).chances()
        assert np.allclose(shifted, chances, atol=1e-4)


def test_a_decision_is_scored_alike_in_any_company(network):
    steps = list(decisions("royal", 10))
    parts = [packed_features(views, step.masks) for views, step in steps]
    rows = np.random.default_rng(0).permutation(80)[:30]
    together = network.policy(Features.join(parts)[rows])
    for place, row in enumerate(rows):
        views, step = steps[row // 8]
        alone = network.policy(packed_features(views.select([row % 8]), step.masks[[row % 8]]))
        assert np.allclose(alone.chances()[0], together.chances()[place], atol=1e-5)
        assert torch.allclose(alone.context[0], together.context[place], atol=1e-5)


def test_exchanging_suits_exchanges_the_policy(network):
    hand, swap = "4H 5H 6H 9H 9C KC KD KH 2D 3C", str.maketrans("HC", "CH")
    game, mirrored = after_drawing(hand, "JH"), after_drawing(hand.translate(swap), "JC")
    policy, mirrored_policy = (
        np.log(network.policy(features_of(one)).chances()[0] + 1e-30) for one in (game, mirrored)
    )
    assert len({round(float(policy[action]), 4) for action in game.legal_actions()}) > 8
    for action in game.legal_actions():
        twin = action_id(action_name(action).translate(swap))
        assert float(policy[action]) == pytest.approx(float(mirrored_policy[twin]), abs=1e-5)


def test_privileged_inputs_reach_the_critic(network):
    context = network.policy(features_of(after_drawing("4H 5H 6H 9H 9C KC", "JH"))).context
    told = (np.full((1, len(PRIVILEGED_NAMES)), x, np.float32) for x in (0, 1))
    low, high = (network.informed_values(context, network.values(context), one) for one in told)
    assert low != high


def test_draws_follow_the_policy(network):
    policy = network.policy(features_of(after_drawing("4H 5H 6H 9H 9C KC KD KH", "JH")))
    drawn = [policy.actions[policy.draw(np.array([x]))][0] for x in np.arange(0, 1, 0.001)]
    assert np.bincount(drawn, minlength=166) / 1000 == pytest.approx(policy.chances()[0], abs=0.002)


def test_a_sampling_agent_mixes_its_moves_and_replays_a_deal_alike():
    def moves(name):
        game, player = Game("classic", seed=4), load_player(name)
        while not game.is_over:
            game.step_with(player)
        return game.record()["turns"]

    sampled = moves("pretrained:sample=true")
    assert sampled == moves("pretrained:sample=true") != moves("pretrained")


def test_an_agent_without_the_standing_plays_a_match_as_lone_rounds(network):
    match = Match(load_rules("classic", match_rounds=3), seed=2)
    while len(match.finished_games) < 2:
        match.step_with("greedy")
    lone = Game.from_position(match.game.position())

    def value(game, standing):
        agent = load_player("pretrained", standing=standing)
        agent.network = network
        with warnings.catch_warnings(action="ignore"):
            return agent.assess(game.views(), game.action_mask()[None])[1][0]

    assert value(match.game, True) != value(match.game, False)
    assert value(lone, True) == value(lone, False)


def test_the_pretrained_agent_is_small_and_knows_every_preset():
    assert SHIPPED["pretrained"].stat().st_size < 5_000_000
    assert {rules.preset for rules in load_player("pretrained").experience.rulesets} == set(PRESETS)


@pytest.mark.parametrize(
    ("hand", "offer"),
    [
        ("AC 3C 5C QC 5H QH AD 2D 5D 7D QD * *", "4D"),
        ("5C 6C 7C 8C 9C QC 4S 4H 6H 7H QH QD *", "QS"),
    ],
)
def test_the_pretrained_agent_picks_up_the_card_that_goes_out(hand, offer):
    hands = [hand, "2C 2S 3S 6S 8S 10S KS 2H 9H JH 3D 9D KD"]
    game = Game.from_position(
        {"rules": "classic", "hands": hands, "opened": [False, False], "pile": offer, "turn": 6}
    )
    while not game.is_over and game.to_move == 0:
        game.step_with(load_player("pretrained"))
    assert game.is_over and game.scores()[0] == 0


def test_the_pretrained_agent_outscores_the_counter():
    result = play_deals([load_player("pretrained"), "counter"], [[0, 1], [1, 0]], 200)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 0


def test_a_version_1_checkpoint_still_outscores_greedy():
    result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1], [1, 0]], 300)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 5


def test_an_agent_plays_other_rules_and_names_the_options_that_are_new_to_it():
    with pytest.warns(UserWarning, match="not trained on .*scoring = drov"):
        result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1, 1]], 4, "drov")
    assert result.scores.shape == (4, 1, 3)
    with pytest.warns(UserWarning, match="not trained on hand_size = 3, turn_limit = 4$"):
        play_deals([load_player(SAMPLE)], [[0, 0]], 4, load_rules(turn_limit=4, hand_size=3))


@pytest.mark.parametrize(
    ("options", "unmet"),
    [
        ({"joker_penalty": 35, "wrap": True}, []),
        ({"joker_penalty": 500, "wrap": True}, ["joker_penalty = 500"]),
        ({"turn_limit": 2}, ["turn_limit = 2"]),
    ],
)
def test_an_agent_of_usual_random_rules_names_the_numbers_beyond_them(options, unmet):
    header = {"config": {"random_rules": 0.2}, "rulesets": [{"rules": "ass", "options": {}}]}
    assert Experience.read(header).unmet(load_rules(**options)) == unmet
