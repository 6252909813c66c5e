import re
import tomllib

import pytest

from romme_env import load_rules, play_deals
from romme_lab.rulebook.page import refreshed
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


def test_the_page_is_up_to_date():
    assert refreshed(PAGE) == PAGE, "run: python -m romme_lab.rulebook.page docs/rules.md"
    assert refreshed(PAGE.replace("| any_time† |", "| any_time |")) == PAGE
    assert "| any_time† |" in PAGE


def test_the_page_shows_defaults_ranges_needs_and_refusals():
    assert "| `joker_penalty` | `N` (0 to 1,000, default 20) |" in PAGE
    assert "counts N. | `scoring` ≠ melded |" in PAGE
    assert "| `pickup` = whole_pile | `knocking` ≠ never; `opening_points` ≠ 0 |" in PAGE
    assert "| `pickup` | `free` (default) |" in PAGE
