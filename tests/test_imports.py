import subprocess
import sys

from tests.support.paths import ROOT


def modules_after(*commands):
    """The top-level modules of a new interpreter that has run these `romme` commands."""
    script = f"""
import sys
from romme_lab.cli import app
for command in {commands!r}:
    app(command.split(), standalone_mode=False)
print(*{{name.partition(".")[0] for name in sys.modules}})
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_commands_without_a_network_never_import_torch():
    modules = modules_after("rules drov", "odds --hands 5", "tournament greedy random --games 4")
    assert "romme_env" in modules and "torch" not in modules


def test_help_loads_no_engine():
    modules = modules_after("--help", "tournament --help", "train --help")
    assert "typer" in modules and not modules & {"numba", "torch", "romme_env"}
