"""`workers` in real processes, stopped in each way that a run can be."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agents import train
from agents.training.runs import Run
from tests.support.paths import ROOT
from tests.support.training import TINY, about, same, weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def children(pid):
    return [int(one) for one in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except FileNotFoundError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_seed_steps_and_workers_fix_the_weights(tmp_path):
    (rules := tmp_path / "short.toml").write_text('extends = "classic"\nturn_limit = 6')
    earlier = set(children(os.getpid()))  # such as another test's fork server
    first, second, alone = (
        weights(train(out=tmp_path / name, **TINY, rules=rules, steps=1024, workers=workers))
        for name, workers in (("first", 2), ("second", 2), ("alone", 1))
    )
    assert same(first, second) and not same(first, alone)
    assert set(children(os.getpid())) <= earlier


@pytest.mark.parametrize(
    ("victim", "number", "status", "words"),
    [
        ("first", signal.SIGINT, 130, "To go on: romme train --resume"),
        ("first", signal.SIGKILL, -signal.SIGKILL, ""),
        ("worker", signal.SIGKILL, 1, "worker 1 was killed by signal 9"),
    ],
)
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, victim, number, status, words):
    (tmp_path / "short.toml").write_text('extends = "classic"\nturn_limit = 6')
    settings = TINY | {"evaluate_every": 2048, "evaluation_rounds": 2, "rules": '"short.toml"'}
    (tmp_path / "tiny.toml").write_text("".join(f"{key} = {settings[key]}\n" for key in settings))
    folder = tmp_path / "run"
    with subprocess.Popen(
        [sys.executable, "-m", "romme_lab", "train", "tiny.toml", "--workers", "2", "--out", "run"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
    ) as first:
        wait_for(lambda: (folder / "run.json").exists() and about(folder)["steps"])
        (worker,) = children(first.pid)
        os.kill(worker if victim == "worker" else first.pid, number)
        said = first.communicate(timeout=300)[1]
    assert first.returncode == status and words in said and "Traceback" not in said
    wait_for(lambda: not is_running(worker))

    steps = about(folder)["steps"] + 4096
    Run.resume(folder, {"steps": steps, "workers": 1}).train()
    assert about(folder)["steps"] == steps
