import json
import pickle
import warnings

import numpy as np
import pytest
import safetensors.torch
import torch

from agents import load_player
from agents.model import checkpoints
from agents.model.network import INPUTS, READERS
from romme_env import PRESETS, InputError, load_rules, play_deals, rotations
from tests.support.paths import SAMPLES

SAMPLE = SAMPLES / "agent-v1.safetensors"
# What the release that wrote version 1 played, with `seeded_scores` below.
RELEASED = json.loads((SAMPLES / "agents-v1-scores.json").read_text())


def seeded_scores(agent, preset):
    with warnings.catch_warnings(action="ignore"):
        deals = 2 if preset == "royal" else 8
        rules = load_rules("drov", match_rounds=12) if preset == "drov" else preset
        return play_deals([agent, "greedy"], rotations([0, 1, 1]), deals, rules).scores.ravel()


@pytest.mark.parametrize("name", ["pretrained-v1", "sample"])
def test_a_released_checkpoint_plays_as_it_did(name):
    agent = load_player(SAMPLE if name == "sample" else name)
    scores = {preset: seeded_scores(agent, preset).tolist() for preset in PRESETS}
    assert scores == RELEASED[name.removesuffix("-v1")]


def stored(folder, change_inputs):
    """The sample in today's format, as if its network had read other inputs."""
    with checkpoints.reading(SAMPLE) as (weights, header):
        inputs = {}
        for layer, group in READERS.items():
            columns = change_inputs(len(INPUTS[group]))
            inputs[group] = [[*INPUTS[group], "novel"][column] for column in columns]
            padded = torch.nn.functional.pad(weights[f"{layer}.weight"], (0, 1))
            weights[f"{layer}.weight"] = padded[:, columns].contiguous()
    metadata = {"romme-env": json.dumps(header | {"version": 2, "inputs": inputs})}
    safetensors.torch.save_file(weights, folder / "agent.safetensors", metadata)
    return folder


def test_weights_are_found_by_name_and_an_unknown_input_gets_zeros(tmp_path):
    all_but_the_first_backwards = stored(tmp_path, lambda count: list(range(count - 1, 0, -1)))
    found = load_player(all_but_the_first_backwards).network.state_dict()
    expected = load_player(SAMPLE).network.state_dict()
    assert expected["cards.weight"][:, 0].any()
    for layer in READERS:
        expected[f"{layer}.weight"][:, 0] = 0
    assert all(found[key].equal(expected[key]) for key in expected)


def test_an_input_from_a_later_release_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="the input 'novel' of a newer"):
        load_player(stored(tmp_path, lambda count: list(range(count + 1))))


def test_a_version_2_checkpoint_loads():
    scores = seeded_scores(load_player(SAMPLES / "agent-v2.safetensors"), "classic")
    assert np.array_equal(scores, RELEASED["sample"]["classic"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format version 3 is unknown"),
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
    with pytest.raises(InputError, match="no run's folder is there"):
        load_player(tmp_path / "missing")
