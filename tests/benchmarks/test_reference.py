import shutil

import pytest

from benchmarks.reference import refresh
from tests.support.paths import ROOT

PAGE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("rules.md", "| any_time† |"),
        ("strategies.md", "`lead`"),
    ],
)
def test_a_page_is_up_to_date(name, cell, tmp_path):
    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    stored = (docs / name).read_text("utf-8")
    assert cell in stored
    (docs / name).write_text(stored.replace(cell, "| stale |"), "utf-8")
    refresh(docs)
    is_current = (docs / name).read_text("utf-8") == stored
    assert is_current, "run: python -m benchmarks.reference"


def test_the_page_shows_defaults_ranges_needs_and_refusals():
    assert "| `joker_penalty` | `N` (0 to 1,000, default 20) |" in PAGE
    assert "counts N. | `scoring` ≠ melded |" in PAGE
    assert "| `pickup` = whole_pile | `knocking` ≠ never; `opening_points` ≠ 0 |" in PAGE
    assert "| `pickup` | `free` (default) |" in PAGE
