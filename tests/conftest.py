import shlex
import shutil
from pathlib import Path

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


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        found = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(found).exists():
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=found)
