import re
from typing import get_args

import pytest

from romme_env import PRESETS, Rules, load_rules
from romme_env.core.rules import spell
from romme_lab.rulebook.explain import SENTENCES, SOURCES, compare, describe, explain
from tests.support.paths import ROOT

# The specification's table. A blank cell repeats the first column, with its †.
HEADER, *TABLE = (
    [cell.strip() for cell in line.strip("|").split("|")]
    for line in (ROOT / "tests/samples/preset-table.txt").read_text(encoding="utf-8").splitlines()
)
VARIANTS = {
    "ass-single-meld": ("ass", {"opening_melds": "single"}),
    "ass-anlegen": ("ass", {"opening_lay_offs_count": True, "scoring": "ass_anlegen"}),
    "wiener": ("one-joker", {"opening_points": 30, "joker_limit": "two_with_three"}),
    "one-joker-raeuber": ("one-joker", {"table": "rearrange"}),
    "romme-51": ("classic", {"opening_points": 51}),
}


@pytest.mark.parametrize("preset", HEADER[1:])
def test_a_preset_is_its_column_of_the_table(preset):
    rules = load_rules(preset)
    for row in TABLE:
        option, cell = row[0], row[HEADER.index(preset)] or row[1]
        if option == "match":
            option = "match_rounds" if "rounds" in cell else "match_target"
            cell = re.sub(r"to | rounds", "", cell)
        found = describe(rules, option)
        assert spell(found["value"]) + "†" * found["is_choice"] == cell, option
    assert (rules.jokers, rules.joker_penalty, rules.turn_limit) == (6, 20, 400)
    assert rules.going_out_bonus == 25


@pytest.mark.parametrize("preset", VARIANTS)
def test_a_variant_changes_only_what_it_says(preset):
    base, changes = VARIANTS[preset]
    assert load_rules(preset).model_dump() == load_rules(base).model_dump() | changes
    assert SOURCES[preset]["base"] == base


def test_every_preset_is_covered_and_has_a_source():
    assert set(PRESETS) == {*HEADER[1:], *VARIANTS} == set(SOURCES)


def test_a_choice_is_inherited_only_with_its_value():
    assert describe(load_rules("ass-anlegen"), "opening_melds")["is_choice"]
    assert not describe(load_rules("ass-single-meld"), "opening_melds")["is_choice"]
    assert describe(load_rules("wiener"), "joker_limit")["is_choice"]
    own = describe(load_rules("ass", wrap=True), "wrap")
    assert own["is_changed"] and not own["is_choice"]


def test_every_value_of_every_option_has_a_sentence():
    for option, field in Rules.model_fields.items():
        values = [value for value in get_args(field.annotation) if isinstance(value, str)]
        if field.annotation is bool:
            values = ["true", "false"]
        if values:
            assert set(SENTENCES[option]) == set(values)
        elif option not in ("preset", "min_players", "max_players"):
            assert "{}" in SENTENCES[option]["N"]


def test_an_explanation_holds_what_applies_and_nothing_else():
    def text(preset):
        found = explain(preset)
        return " ".join(
            [sentence["text"] for sentence in found["sentences"]] + found["other_choices"]
        )

    assert "Knocking needs two cards" in text("ass") and "Knocking needs" not in text("drov")
    assert "freed joker" in text("classic") and "freed joker" not in text("raeuber")
    assert "gets 25 more" in text("pik-dame") and "gets 25 more" not in text("classic")
    assert explain("drov")["edition"] == "2013" and "newer edition" in explain("drov")["notes"][-1]


def test_a_comparison_lists_exactly_what_differs():
    (difference,) = compare("classic", "romme-51")
    assert difference["option"] == "opening_points"
    assert (difference["first"]["value"], difference["second"]["value"]) == (40, 51)
    assert compare("ass", load_rules("ass-single-meld", opening_melds="sum")) == []


def test_an_explanation_lists_what_a_file_changes():
    assert explain(ROOT / "configs/house-rules.toml")["changes"]["jokers"] == 4
