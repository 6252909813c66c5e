import numpy as np
import pytest
import torch

from agents import load_player
from agents.model.agent import PRETRAINED_FILE
from agents.model.network import Network
from romme_env import (
    PRESETS,
    Batch,
    action_id,
    action_name,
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
    return Network(8).requires_grad_(False)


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
        log_probs, _ = network(packed_features(views, step.masks))
        assert ((log_probs.exp() > 0).numpy() == step.masks).all()
        # An action that no head reaches would not move with their biases.
        network.card_head.bias += 3
        network.plain_head.bias += 3
        shifted, _ = network(packed_features(views, step.masks))
        assert torch.allclose(shifted.exp(), log_probs.exp(), atol=1e-4)


def test_a_decision_is_scored_alike_in_any_company(network):
    steps = list(decisions("royal", 10))
    parts = [packed_features(views, step.masks) for views, step in steps]
    rows = np.random.default_rng(0).permutation(80)[:30]
    together = network(Features.join(parts)[rows])
    for place, row in enumerate(rows):
        views, step = steps[row // 8]
        alone = packed_features(views.select([row % 8]), step.masks[[row % 8]])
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


def test_privileged_inputs_reach_the_critic_and_never_the_policy(network):
    features = features_of(after_drawing("4H 5H 6H 9H 9C KC", "JH"))
    policy, value = network(features)
    informed = [
        network(features, np.full((1, len(PRIVILEGED_NAMES)), x, np.float32)) for x in (0, 1)
    ]
    assert all(one.equal(policy) and values[0].equal(value) for one, values in informed)
    assert informed[0][1][1] != informed[1][1][1]


def test_the_pretrained_agent_is_small_and_knows_every_preset():
    assert PRETRAINED_FILE.stat().st_size < 5_000_000
    assert {rules.preset for rules in load_player("pretrained").rulesets} == set(PRESETS)


def test_the_pretrained_agent_outscores_the_counter():
    result = play_deals([load_player("pretrained"), "counter"], [[0, 1], [1, 0]], 200)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 0


def test_a_version_1_checkpoint_still_outscores_greedy():
    result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1], [1, 0]], 300)
    margins = result.margins[:, [0, 1], [0, 1]].mean(axis=1)
    assert margins.mean() - 2 * margins.std() / np.sqrt(len(margins)) > 5


def test_an_agent_plays_other_rules_and_says_so():
    with pytest.warns(UserWarning, match=r"trained on other rules \(classic\)"):
        result = play_deals([load_player(SAMPLE), "greedy"], [[0, 1, 1]], 4, "drov")
    assert result.scores.shape == (4, 1, 3)
