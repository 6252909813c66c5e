import re
import shutil
import tomllib

import pytest

from benchmarks.reference import refresh
from romme_env import load_rules, play_deals
from tests.support.paths import ROOT

PAGE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
HOUSE_RULES = re.findall(
    r"\| `(\w+ = .*)` \|", PAGE[PAGE.index("| house rule") : PAGE.index("### Refused")]
) + [
    f"{option} = {value}"
    for option, values in [
        ("jokers", (0, 2)),
        ("opening_points", (30, 40)),
        ("joker_penalty", (25, 30, 40)),
    ]
    for value in values
]


@pytest.mark.parametrize("line", HOUSE_RULES)
def test_a_house_rule_can_be_played(line):
    options = tomllib.loads(line.replace("` and `", "\n"))
    rules = load_rules("schmidt", **options)
    assert options.items() <= rules.model_dump().items()
    assert play_deals(["greedy"], [[0, 0, 0]], 3, rules).won.any()


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("rules.md", "| any_time† |"),
        ("environment.md", "| `hand` | 0 |"),
        ("strategies.md", "| `lead` |"),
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
