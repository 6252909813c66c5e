import gymnasium
import numpy as np
import pytest
import torch

from agents import CardNetwork, load_player, save_agent, train
from agents.model.policy import likeliest
from romme_env import Batch, Game, InputError, action_id, load_rules, sb3_env
from tests.support.training import same, weights


def chance_to_lay(network, opponent, hand="10H JH QH KH 2S 7D"):
    game = Game.from_position(
        {"rules": "classic", "hands": [hand, opponent], "stock": "4S", "turn": 4}
    )
    game.step("draw")
    logits, _ = network(torch.from_numpy(game.views().features(game.action_mask()[None])))
    return logits.softmax(1)[0, action_id("play-best")].item()


def test_a_new_network_is_slow_to_open_unless_that_is_urgent():
    network = CardNetwork()
    assert chance_to_lay(network, "2C 5C 9C 3D") < 0.01
    assert chance_to_lay(network, "2C 5C 9C") > 0.15
    assert chance_to_lay(network, "2C 5C 9C 3D", hand="10H JH QH KH") > 0.15


def test_any_leading_axes_are_kept():
    seen, network = (
        Batch(num_games=6, seed=1, observation="features").reset().observations,
        CardNetwork(),
    )
    flat = network(torch.from_numpy(seen))
    for shaped, part in zip(network(torch.from_numpy(seen).view(2, 3, -1)), flat, strict=True):
        assert shaped.shape[:2] == (2, 3) and shaped.flatten(0, 1).equal(part)
    assert network(torch.from_numpy(seen[0]))[0].shape == (166,)


def test_a_saved_network_plays_its_own_moves_and_starts_a_run(tmp_path):
    network, path = CardNetwork(16, 1), tmp_path / "mein Netz.safetensors"
    save_agent(network, path, ["classic", "drov"])
    agent, batch = load_player(path), Batch(num_games=32, seed=1, observation="features")
    step = batch.reset()
    chances = network(torch.from_numpy(step.observations))[0].softmax(1).detach().numpy()
    assert batch.ask(agent).tolist() == likeliest(chances).tolist()
    assert agent.knows(load_rules("drov")) and not agent.knows(load_rules("ass"))
    run = train(init=path, out=tmp_path / "run", steps=1, num_games=4)
    assert same(weights(run / "checkpoints/000000000000.safetensors"), network.state_dict())


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(InputError, match="takes a CardNetwork, not 'Linear'"):
        save_agent(torch.nn.Linear(1, 1), tmp_path / "agent.safetensors")
    with pytest.raises(InputError, match="nowhere"):
        save_agent(CardNetwork(), tmp_path / "nowhere" / "agent.safetensors")
    assert not list(tmp_path.iterdir())


def test_the_two_environments_differ_only_in_their_observation():
    new, old = gymnasium.make("Romme-v1"), gymnasium.make("Romme-v0", observation="features")
    assert np.array_equal(new.reset(seed=1)[0], old.reset(seed=1)[0])
    assert gymnasium.make("Romme-v0").observation_space.shape == (1883,)
    assert gymnasium.make_vec("Romme-v1", 2).single_observation_space.shape == (4088,)


def test_a_card_policy_saves_loads_and_plays_as_its_agent(tmp_path):
    sb3 = pytest.importorskip("sb3_contrib")
    from agents.sb3 import CardPolicy

    model = sb3.MaskablePPO(
        CardPolicy, "Romme-v1", n_steps=64, n_epochs=1, policy_kwargs={"width": 8}, seed=1
    ).learn(64)
    model.save(tmp_path / "model")
    model.policy.save(tmp_path / "policy")
    save_agent(model.policy.network, tmp_path / "agent.safetensors")
    batch = Batch(num_games=64, seed=1, observation="features")
    step = batch.reset()
    moves = batch.ask(load_player(tmp_path / "agent.safetensors"))
    for loaded in (sb3.MaskablePPO.load(tmp_path / "model"), CardPolicy.load(tmp_path / "policy")):
        chosen, _ = loaded.predict(step.observations, action_masks=step.masks, deterministic=True)
        assert chosen.tolist() == moves.tolist()
    for options in ({}, {"observation": "features", "history": 4}):
        with pytest.raises(InputError, match="reads the features"):
            sb3.MaskablePPO(CardPolicy, sb3_env(**options))
