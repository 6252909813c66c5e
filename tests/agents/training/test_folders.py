"""Two runs never share a folder, and a failure never spoils one."""

import errno
from pathlib import Path

import pytest
from filelock import FileLock

from agents import train
from agents.model import checkpoints
from agents.training.config import load_config
from agents.training.runs import Run
from romme_env import InputError
from tests.support.full_disk import full_disk
from tests.support.locks import without_flock
from tests.support.training import TINY, about


@pytest.mark.parametrize("flock_error", [None, errno.ENOLCK])
def test_a_second_resume_is_refused_while_the_first_runs_and_after_it(
    tmp_path, monkeypatch, flock_error
):
    without_flock(monkeypatch, flock_error)
    train(out=tmp_path, **TINY, steps=256)
    first, second = (Run.resume(tmp_path, {"steps": steps}) for steps in (1024, 512))

    def intrude():
        with pytest.raises(InputError, match="in use by another process"):
            second.train()

    first.train(intrude)
    with pytest.raises(InputError, match="another process has saved since"):
        second.train()
    assert about(tmp_path)["steps"] == 1024


def test_of_two_runs_that_start_together_only_one_gets_the_folder(tmp_path):
    first, second = (Run.start(load_config(**TINY, steps=256), tmp_path) for _ in range(2))
    first.train()
    with pytest.raises(InputError, match="not empty"):
        second.train()


def test_a_folder_whose_first_save_failed_takes_a_new_run(tmp_path):
    with full_disk(), pytest.raises(InputError, match="File too large"):
        train(out=tmp_path, **TINY, steps=256)
    assert about(train(out=tmp_path, **TINY, steps=256))["steps"] == 256


def test_an_unwritable_folder_is_named(tmp_path, monkeypatch):
    def refuse(lock):
        raise PermissionError(13, "Permission denied")

    train(out=tmp_path, **TINY, steps=256)
    monkeypatch.setattr(FileLock, "acquire", refuse)
    with pytest.raises(InputError, match=f"{tmp_path.name}: Permission denied"):
        Run.resume(tmp_path, {"steps": 512}).train()


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads /proc")
def test_a_file_that_was_read_stays_mapped_nowhere(tmp_path):
    train(out=tmp_path, **TINY, steps=256)
    with checkpoints.reading(tmp_path / "state.safetensors") as (state, _):
        assert state and str(tmp_path) not in Path("/proc/self/maps").read_text()
