"""A file is either the old one or the new one."""

import pytest

from romme_env import InputError
from romme_env.core.files import remove_drafts, replacing, write_whole
from tests.support.full_disk import full_disk


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_old_file_stays_until_the_new_one_is_whole(path):
    with replacing(path) as first:
        first.write(b"first")
        first.flush()
        assert path.read_bytes() == b"old"
        write_whole(path, b"a second writer")
        assert path.read_bytes() == b"a second writer"
    assert contents(path.parent) == {"file": b"first"}


@pytest.mark.parametrize("size", [100, 100_000])
def test_a_full_disk_leaves_only_the_old_file(path, size, capsys):
    with full_disk(room=10), pytest.raises(OSError, match="File too large"):
        write_whole(path, bytes(size))
    assert contents(path.parent) == {"file": b"old"}


def test_an_error_in_the_block_is_not_hidden_by_a_full_disk(path, capsys):
    with full_disk(), pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert contents(path.parent) == {"file": b"old"}


def test_a_link_is_followed_and_a_folder_is_refused(path):
    link = path.with_name("link")
    link.symlink_to(path)
    write_whole(link, b"new")
    assert link.is_symlink() and path.read_bytes() == b"new"
    with pytest.raises(InputError, match="not a plain file"):
        write_whole(path.parent, b"")


def test_abandoned_drafts_are_removed_and_nothing_else(path):
    path.with_name(".hidden").write_bytes(b"")
    abandoned = replacing(path)
    abandoned.__enter__().close()
    assert len(contents(path.parent)) == 3
    remove_drafts(path.parent)
    assert contents(path.parent) == {"file": b"old", ".hidden": b""}
