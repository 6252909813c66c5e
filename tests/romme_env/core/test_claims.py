"""One holder at a time, also on drives without flock, and nothing is left behind."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from romme_env import InputError
from romme_env.core.claims import InUse, claimed
from tests.support.locks import without_flock
from tests.support.paths import ROOT

HOLDER = """
import sys, pytest
from romme_env.core.claims import claimed
from tests.support.locks import without_flock
without_flock(pytest.MonkeyPatch(), int(sys.argv[2]))
with claimed(sys.argv[1]):
    print(flush=True)
    input()
"""


def claim(path):
    with claimed(path):
        pass


@pytest.mark.parametrize("flock_error", [None, errno.EOPNOTSUPP, errno.ENOLCK, errno.ENOSYS])
@pytest.mark.parametrize("name", ["", "ä b" * 60])
def test_a_second_thread_is_refused_until_the_first_is_done(
    tmp_path, monkeypatch, flock_error, name
):
    without_flock(monkeypatch, flock_error)
    with claimed(tmp_path / name), ThreadPoolExecutor() as threads:
        with pytest.raises(InUse, match="in use by another process"):
            threads.submit(claim, tmp_path / name).result()
        claim(tmp_path / "another")
    claim(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("flock_error", [0, errno.ENOLCK])
def test_a_killed_holder_frees_its_claim(tmp_path, monkeypatch, flock_error):
    without_flock(monkeypatch, flock_error)
    command = [sys.executable, "-c", HOLDER, tmp_path, str(flock_error)]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as it:
        it.stdout.readline()
        with pytest.raises(InUse):
            claim(tmp_path)
        it.kill()
    claim(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_link_shares_the_claim_of_its_file(tmp_path):
    (tmp_path / "link").symlink_to("file")
    with claimed(tmp_path / "file"), pytest.raises(InUse):
        claim(tmp_path / "link")


def test_a_missing_folder_is_named_and_not_made(tmp_path):
    with pytest.raises(InputError, match="file: No such file"):
        claim(tmp_path / "none" / "file")
    assert not list(tmp_path.iterdir())
