import shlex

import pytest

from romme_lab.cli import main


@pytest.fixture
def romme(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, checks its exit status, and gives its output."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as caught:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert caught.value.code == status, printed.err
        return printed

    return run
