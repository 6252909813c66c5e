import json
import shutil
from pathlib import Path

import pytest
from torch import nn

from agents import load_player, train
from agents.training.runs import Run
from romme_env import ACTIONS, InputError
from tests.support.paths import ROOT
from tests.support.training import TINY, about, same


class Tied(nn.Module):
    """With a layer whose name the built-in network has too, and with tied weights."""

    def __init__(self):
        super().__init__()
        self.cards = self.twin = nn.Linear(9, ACTIONS)

    def forward(self, features):
        logits = self.cards(features[:, -400:-391])
        return logits, logits[:, :1]


class Valueless(Tied):
    def forward(self, features):
        return super().forward(features)[0]


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "configs" / "networks.py", "nets.py")
    Path("short.toml").write_text('extends = "classic"\nturn_limit = 6')


@pytest.mark.parametrize("name", ["MLP", "Transformer"])
def test_an_example_trains_resumes_and_plays_only_when_its_class_is_named(name, romme):
    named = f"nets.py:{name}"
    Path("mine.toml").write_text(f'network = "{named}"\nrules = "short.toml"\nnum_games = 8')
    romme("train mine.toml --steps 256 --out run")
    for line in ("train --resume run --steps 512", "tournament run greedy"):
        assert "never runs code by itself" in romme(line, status=1).err
    before = load_player("run", network=named).network.state_dict()
    romme(f"train --resume run --steps 512 --set network={named}")
    assert not same(before, load_player(f"run:network={named}").network.state_dict())
    line = f"tournament run:sample=true,network={named} greedy --rules short.toml --games 4 --json"
    assert json.loads(romme(f"{line} --workers 1").out)["games"] == 4


def test_a_class_from_python_trains_alike_each_time_and_resumes():
    first, second = (train(**TINY, steps=512, network=Tied) for _ in range(2))
    assert same(*(load_player(one, network=Tied).network.state_dict() for one in (first, second)))
    Run.resume(first, {"steps": 768, "network": Tied}).train()
    assert (about(first)["steps"], about(first)["config"]["network"]) == (768, "Tied")
    with pytest.raises(InputError, match=r"do not fit nets\.py:MLP"):
        load_player(first, network="nets.py:MLP")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"network": Valueless}, r"logits of shape \(2, 166\) and values"),
        ({"network": "nets.py:Mlp"}, "did you mean 'MLP'"),
        ({"network": "MLP"}, r"file\.py:Class"),
        ({"network": dict}, r"torch\.nn\.Module"),
        ({"network": Tied, "belief_coef": 0.1}, "needs the built-in network"),
        ({"network": Tied, "init": "pretrained"}, "holds the built-in network"),
    ],
)
def test_a_bad_network_is_refused_before_there_is_a_run(settings, message):
    with pytest.raises(InputError, match=message):
        train(**TINY, **settings)
    assert not Path("runs").exists()
