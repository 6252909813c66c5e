import ast
import subprocess
import sys

import pytest

from tests.support.paths import ROOT

FORBIDDEN = {"romme_env": {"agents", "romme_lab", "torch"}, "agents": {"romme_lab"}}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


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


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    found = {path: set(imported_by(path)) for path in (ROOT / package).rglob("*.py")}
    assert any("romme_env" in names for names in found.values())
    assert not [path for path, names in found.items() if names & FORBIDDEN[package]]


def test_commands_without_a_network_never_import_torch():
    modules = modules_after("rules drov", "odds --hands 5", "tournament greedy random --games 4")
    assert "romme_env" in modules and "torch" not in modules


def test_help_loads_no_engine():
    modules = modules_after("--help", "tournament --help", "train --help")
    assert "typer" in modules and not modules & {"numba", "torch", "romme_env"}
