import re
import runpy
import shutil
import subprocess
import sys

import numba
import pytest

from romme_env.engine import calls
from romme_env.engine.compiler import cache, jit, progress
from tests.support.full_disk import full_disk
from tests.support.paths import ROOT


@pytest.fixture
def engine(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(jit.ENGINE, tmp_path / "engine", ignore=ignored)


def test_the_stamp_changes_with_every_compiled_source(engine):
    sources = list(engine.rglob("*.py"))
    stamps = {cache.source_stamp(engine)}
    for path in sources:
        path.write_bytes(path.read_bytes() + b"\n")
        stamps.add(cache.source_stamp(engine))
    assert len(stamps) == len(sources) + 1 > 30


def test_the_stamp_changes_with_bounds_checks(engine, monkeypatch):
    before = cache.source_stamp(engine)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert cache.source_stamp(engine) != before


def test_the_cache_is_keyed_on_the_stamp(engine):
    assert cache.source_stamp(engine).encode() in calls.play._cache._made_of


def test_all_compiled_code_lies_in_the_engine():
    """The import rules keep the engine from reading anything that the stamp misses."""
    sources = [
        path
        for name in ("romme_env", "agents", "romme_lab")
        for path in (ROOT / name).rglob("*.py")
    ]
    compiling = [
        path
        for path in sources
        if re.search("@compiled|@entry_point|njit", path.read_text("utf-8"))
    ]
    assert len(compiling) > 30 and all(path.is_relative_to(jit.ENGINE) for path in compiling)


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Compiles a file with one small entry point, as a new process would, and calls it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(jit, "_entry_points", {})
    progress.say_once.cache_clear()

    def write(number):
        source = "from romme_env.engine.compiler import jit\n@jit.entry_point()\ndef answer():\n"
        (tmp_path / "small.py").write_text(f"{source} return {number}")
        return call

    def call():
        function = runpy.run_path(tmp_path / "small.py", run_name="__main__")["answer"]
        return function()

    return write


def make_read_only(monkeypatch):
    """Permissions would not hold back root."""

    def refuse(**_):
        raise PermissionError

    monkeypatch.setattr(cache, "TemporaryFile", refuse)


def test_a_baked_cache_serves_a_user_who_cannot_write_to_it(answer, monkeypatch, capsys):
    call = answer(1)
    call()
    assert "Compiling" in capsys.readouterr().err
    progress.say_once.cache_clear()
    make_read_only(monkeypatch)
    assert call() == 1 and not capsys.readouterr().err


def test_a_job_loads_only_what_it_calls():
    script = """
import romme_env
from romme_env.engine.compiler.jit import _entry_points
romme_env.Game(seed=1).view()
print(*(dispatcher.__name__ for dispatcher, _ in _entry_points.values() if dispatcher.overloads))
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert sorted(loaded) == ["deal", "look", "own_masks", "pack", "play", "recall"]


def test_a_helper_compiles_what_nobody_has_claimed(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    names = [jit._name(one) for one in (calls.own_masks, calls.reveal)]
    with calls.own_masks._cache.claimed(waits=False):
        subprocess.run([sys.executable, "-c", jit._HELP, *names], cwd=ROOT, check=True)
    assert calls.reveal._cache.is_filled and not calls.own_masks._cache.is_filled


def test_a_read_only_install_compiles_and_says_how_to_keep_the_result(answer, monkeypatch, capsys):
    make_read_only(monkeypatch)
    assert answer(1)() == 1
    assert "read-only" in (said := capsys.readouterr().err) and "NUMBA_CACHE_DIR" in said


@pytest.mark.parametrize("damage", [lambda code: code[:-40], lambda code: code[:900] + code[::-1]])
def test_a_damaged_cache_is_compiled_anew(answer, tmp_path, damage):
    call = answer(1)
    call()
    (file,) = tmp_path.rglob("*.nbc")
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert call() == 1 and file.read_bytes() != damage(sound)


def test_without_the_compiler_the_engine_says_that_it_cannot_run(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(OSError, match="unset NUMBA_DISABLE_JIT"):
        jit.load_engine()


def test_a_full_disk_never_leaves_old_code_that_passes_for_new(answer, capsys):
    assert answer(1)() == 1
    changed = answer(2)
    with full_disk(room=2000):
        assert changed() == 2
    assert "cannot be kept" in capsys.readouterr().err
    assert changed() == 2
