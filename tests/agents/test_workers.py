"""`workers` in real processes, stopped in each way that a run can be."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from agents import ranks, train, workers
from agents.training.runs import Run
from romme_env import InputError
from tests.support.paths import ROOT
from tests.support.training import TINY, about, same, weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


SCRIPT = """
import torch
from agents import train
from romme_env.core.observations import FEATURES
from tests.support.training import TINY

class Mine(torch.nn.Linear):
    def __init__(self):
        super().__init__(FEATURES.size, 167)

    def forward(self, features):
        return super().forward(features).split(166, 1)

print(train(**TINY, rules="short.toml", evaluation_rounds=2, steps=256, network=Mine, workers=2))
"""


def workers_of(pid):
    """Beside them, loky starts processes that tidy up after it."""
    return [one.pid for one in psutil.Process(pid).children() if "--pipe" in one.cmdline()]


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
    earlier = set(workers_of(os.getpid()))
    first, second, alone = (
        weights(train(out=tmp_path / name, **TINY, rules=rules, steps=1024, workers=workers))
        for name, workers in (("first", 2), ("second", 2), ("alone", 1))
    )
    assert same(first, second) and not same(first, alone)
    assert set(workers_of(os.getpid())) <= earlier


def test_a_plain_script_trains_its_own_network_whatever_its_folders_hold(tmp_path):
    """No `if __name__`, a module named like one of Python's, and a path that no URL could be."""
    (tmp_path / "short.toml").write_text('extends = "classic"\nturn_limit = 6')
    (tmp_path / "random.py").write_text("raise SystemExit('it was run')")
    (temporary := tmp_path / "Jörg Müller #1?%20").mkdir()
    (script := temporary / "script.py").write_text(SCRIPT)
    variables = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(temporary)}
    done = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.stdout, done.stderr) == ("runs/classic-1\n", "")
    assert about(tmp_path / "runs/classic-1")["steps"] == 256
    assert not list(temporary.glob("romme-*"))


def test_a_worker_that_dies_before_the_meeting_is_named_and_spoils_no_later_one():
    class Fatal:
        def __reduce__(self):
            return os._exit, (3,)

    with (
        pytest.raises(ConnectionError, match="worker 1 failed with status 3"),
        workers.joined_by(Fatal(), 2),
    ):
        pass
    with workers.joined_by(lambda: ranks.gather("second"), 2):
        assert ranks.gather("first") == ["first", "second"]


def test_errors_and_objects_of_one_rank_are_raised_on_all():
    def refuse():
        raise InputError("no such player")

    def job():
        seen = []
        for work in (refuse, lambda: 1 / 0, Path):
            try:
                list(ranks.each(work if ranks.rank() else lambda: None))
            except Exception as error:
                seen.append(f"{type(error).__name__}: {error}"[:40])
        return ranks.gather(seen)

    with workers.joined_by(job, 2):
        first, second = job()
    assert first == [
        "InputError: no such player",
        "RuntimeError: division by zero",
        "RuntimeError: ranks exchange only plain ",
    ]
    assert [one.split(":")[0] for one in second] == ["InputError", "ZeroDivisionError", "TypeError"]
    assert "GLOO_SOCKET_IFNAME" not in os.environ


@pytest.mark.parametrize(
    ("victim", "number", "status", "words"),
    [
        ("all", signal.SIGINT, 130, "To go on: romme train --resume"),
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
        start_new_session=True,
    ) as first:
        wait_for(lambda: (folder / "run.json").exists() and about(folder)["steps"])
        (worker,), all_started = workers_of(first.pid), psutil.Process(first.pid).children()
        os.kill({"all": -first.pid, "first": first.pid, "worker": worker}[victim], number)
        said = first.communicate(timeout=300)[1]
    assert first.returncode == status and words in said and "Traceback" not in said
    wait_for(lambda: not any(is_running(one.pid) for one in all_started))

    steps = about(folder)["steps"] + 4096
    Run.resume(folder, {"steps": steps, "workers": 1}).train()
    assert about(folder)["steps"] == steps
