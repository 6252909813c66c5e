from pathlib import Path

import numpy as np
import pytest

from agents import train
from agents.training.config import load_config
from agents.training.opponents import Opponents
from agents.training.runs import Run
from romme_env import InputError
from tests.support.training import TINY, curves

COUNTING = """
from pathlib import Path

class First:
    def act(self, views, masks):
        Path("asked").touch()
        return [int(mask.nonzero()[0][-1]) for mask in masks]
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(COUNTING)


def test_runs_checkpoints_and_shipped_agents_are_opponents():
    earlier = train(**TINY, steps=256)
    names = [str(earlier), f"{earlier}/agent.safetensors", "pretrained-v1:sample=true"]
    folder = train(**TINY, steps=256, opponents=dict.fromkeys(names, 1), teacher=earlier)
    assert {f"margin/{name}" for name in names} <= set(curves(folder))


@pytest.mark.parametrize(
    "role", [{"opponents": {"mine.py:First": 1}}, {"teacher": "mine.py:First"}]
)
def test_a_users_class_plays_but_a_stored_run_never_runs_it_unasked(role):
    folder = train(**TINY, steps=256, **role)
    Path("asked").unlink()
    with pytest.raises(InputError, match="never runs code by itself"):
        Run.resume(folder, {"steps": 512})
    assert not Path("asked").exists()
    Run.resume(folder, {"steps": 512} | role).train()
    assert Path("asked").exists()


@pytest.mark.parametrize(("hardness", "ratio"), [(0.0, 2), (2.0, 2 / np.e)])
def test_an_opponent_who_is_beaten_is_met_less_often(hardness, ratio):
    opponents = Opponents(load_config(opponents={"greedy": 2, "expert": 1}, hardness=hardness))
    opponents.note(np.repeat([0, 1], 5000), np.repeat([0.6, 0.1], 5000))
    beaten, hard = opponents.shares()
    assert beaten / hard == pytest.approx(ratio)
