"""Two ranks on 127.0.0.1 under the real torchrun, and runs that are killed."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from safetensors.torch import load_file

from agents import load_player, train
from agents.model import checkpoints
from agents.training.runs import Run
from romme_lab.studies import study
from romme_lab.tournament import tournament
from tests.support.paths import TESTS

TOURNAMENT = "tournament greedy counter random --games 900 --seed 4 --json --deals-csv ranks.csv"


def torchrun(folder, *arguments):
    """The docs' line for one machine. Its interface for several must play no part."""
    launch = ["--nproc-per-node", "2", "--rdzv-backend", "c10d", "--rdzv-conf", "store_type=file"]
    variables = {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1", "GLOO_SOCKET_IFNAME": "elsewhere"}
    return subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *launch, *arguments],
        cwd=folder,
        env=os.environ | variables | {"PYTHONPATH": str(TESTS.parent), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )


def steps_of(run):
    return json.loads((run / "run.json").read_text())["steps"]


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """One launch serves many tests, because each costs three imports of torch."""
    folder = tmp_path_factory.mktemp("ranks")
    return folder, torchrun(folder, TESTS / "support" / "on_ranks.py", *TOURNAMENT.split())


@pytest.fixture
def seen(launch):
    folder, done = launch
    assert (folder / "rank-1.json").exists(), done.stderr
    return [json.loads((folder / f"rank-{rank}.json").read_text()) for rank in (0, 1)]


def test_ranks_take_tasks_in_turn_and_share_out_nothing_twice(seen):
    expected = [[task, task % 2, [1, 2, 3]] for task in range(5)]
    assert [one["tasks"] for one in seen] == [[expected] * 2] * 2


def test_neither_the_ranks_nor_torchrun_listen_beyond_loopback(seen):
    assert [one["listening"] for one in seen] == [["127.0.0.1"]] * 2


def test_an_error_on_one_rank_reaches_all(seen):
    assert [one["error"] for one in seen] == ["task 3, on rank 1"] * 2
    assert all("not empty" in one["used"] for one in seen)


def test_weights_stay_identical_on_ranks_that_play_different_games(seen):
    first, second = seen
    assert first["means"] == second["means"] == [[[1.5, 1.5], [1.5, 1.5]], [2.0]]
    assert first["states"] == second["states"] and len(set(first["states"])) == 4
    assert first["games"] != second["games"]


def test_a_signal_to_one_rank_saves_and_stops_all(launch, seen):
    run = launch[0] / "stopped"
    assert steps_of(run) == 1536
    assert len(list(run.glob("events.*"))) == 1


def test_ranks_stop_at_a_precision_where_one_process_does(seen):
    alone = tournament(["greedy", "counter"], games=4000, precision=5, workers=1)
    assert alone["games"] < 4000
    assert seen[0]["precise"] == seen[1]["precise"] == alone


def test_a_sharded_study_equals_the_unsharded_one_and_only_the_first_rank_writes(launch, seen):
    alone = study(TESTS / "samples" / "study-v1.toml", only=["aces", "waiting"], workers=1)
    assert seen[0]["study"] == seen[1]["study"] == alone
    assert json.loads((launch[0] / "study-0" / "result.json").read_text()) == alone
    assert not (launch[0] / "study-1").exists()


def test_a_sharded_tournament_equals_the_unsharded_one(launch, tmp_path):
    folder, done = launch
    names, csv = ["greedy", "counter", "random"], tmp_path / "alone.csv"
    assert json.loads(done.stdout) == tournament(names, games=900, seed=4, workers=1, deals_csv=csv)
    assert (folder / "ranks.csv").read_bytes() == csv.read_bytes()


def test_a_run_resumes_after_a_rank_is_killed(launch, seen):
    folder, done = launch
    run = folder / "killed"
    assert done.returncode != 0 and steps_of(run) == 2048
    before = load_file(run / "state.safetensors")["optimizer.step.cards.bias"].item()
    shutil.copytree(run, folder / "alone")

    resumed = torchrun(folder, "-m", "romme_lab", "train", "--resume", "killed", "--json")
    assert resumed.returncode == 0, resumed.stderr
    assert json.loads(resumed.stdout)["steps"] == steps_of(run) == 4096
    state = load_file(run / "state.safetensors")
    assert state["optimizer.step.cards.bias"] > before + 4 and "snapshots.4.cards.bias" in state

    Run.resume(folder / "alone", {"steps": 2304}).train()
    assert steps_of(folder / "alone") == 2304


class Killed(BaseException):
    """Like kill -9, it lets nothing more be written."""


@pytest.mark.parametrize("fatal_write", range(5, 9))
def test_a_death_while_any_file_is_written_leaves_a_run_that_resumes(
    fatal_write, tmp_path, monkeypatch
):
    writes = iter(range(100))

    def die_halfway(descriptor):
        if next(writes) == fatal_write:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "fsync", die_halfway)
        train(out=tmp_path, num_games=8, rollout_steps=8, width=8, steps=64)
    for agent in [tmp_path, *tmp_path.glob("checkpoints/[0-9]*")]:
        assert load_player(agent).network.width == 8
    assert steps_of(tmp_path) == 0
    with (
        checkpoints.reading(tmp_path / "state.safetensors") as (_, state),
        checkpoints.reading(tmp_path / "agent.safetensors") as (_, agent),
    ):
        assert agent["steps"] >= state["steps"]
    Run.resume(tmp_path, {"steps": 128}).train()
    assert steps_of(tmp_path) == 128 and not list(tmp_path.rglob(".*"))
