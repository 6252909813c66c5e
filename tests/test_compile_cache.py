import shutil

import numba
import pytest

from romme_env.engine import calls, jit


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(jit.PACKAGE, tmp_path / "romme_env", ignore=ignored)


def test_the_stamp_changes_with_every_compiled_source(package):
    sources = [path for part in ("engine", "bots") for path in (package / part).rglob("*.py")]
    stamps = {jit.source_stamp(package)}
    for path in sources:
        path.write_bytes(path.read_bytes() + b"\n")
        stamps.add(jit.source_stamp(package))
    assert len(stamps) == len(sources) + 1 > 30


def test_the_stamp_changes_with_bounds_checks(package, monkeypatch):
    before = jit.source_stamp(package)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert jit.source_stamp(package) != before


def test_the_cache_is_keyed_on_the_stamp_and_not_on_rulesets(package):
    (package / "rulesets" / "ass.toml").write_text("")
    assert calls.play._cache._cache_file._source_stamp == jit.source_stamp(package)


def test_compiled_code_is_made_from_stamped_files_only():
    for part in ("engine", "bots"):
        for path in (jit.PACKAGE / part).rglob("*.py"):
            for line in path.read_text("utf-8").splitlines():
                if line.startswith(("from romme_env", "import romme_env")):
                    assert line.split()[1].startswith(("romme_env.engine", "romme_env.bots")), path
