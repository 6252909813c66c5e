import re
import tomllib
from itertools import chain
from typing import get_args

import numpy as np
import pytest

from romme_env import PRESETS, InputError, Rules, load_rules, play_deals
from romme_env.core.rules import spell
from romme_env.engine.declaring import settings_in
from romme_env.engine.options import OPTIONS, Options
from romme_lab.rulebook.explain import SENTENCES, SOURCES, compare, describe, explain
from romme_lab.rulebook.page import refreshed
from tests.support.paths import ROOT

PAGE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
SAMPLE = ROOT / "tests/samples/rules-v1.toml"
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


@pytest.mark.parametrize("line", HOUSE_RULES)
def test_a_house_rule_can_be_played(line):
    options = tomllib.loads(line.replace("` and `", "\n"))
    rules = load_rules("schmidt", **options)
    assert options.items() <= rules.model_dump().items()
    assert play_deals(["greedy"], [[0, 0, 0]], 3, rules).won.any()


@pytest.mark.parametrize(
    ("preset", "changes", "other"),
    [
        ("royal", {"knocking": "anyone"}, "final_discard"),
        ("royal", {"pickup": "free"}, "final_discard"),
        ("royal", {"start": "upcard"}, "final_discard"),
        ("pik-dame", {"knocking": "opened"}, "pickup"),
        ("pik-dame", {"opening_points": 30}, "pickup"),
        ("pik-dame", {"lay_off_on": "any"}, "scoring"),
        ("pik-dame", {"table": "rearrange"}, "scoring"),
        ("raeuber", {"lay_off_on": "own"}, "table"),
        ("ass-anlegen", {"lay_off_from": "next_turn"}, "opening_lay_offs_count"),
        ("ass-anlegen", {"opening_melds": "single"}, "opening_lay_offs_count"),
        ("ass-anlegen", {"table": "rob"}, "opening_lay_offs_count"),
        ("drov", {"start": "dealer_extra_card"}, "dealer_sits_out"),
        ("drov", {"min_players": 5}, "max_players"),
        ("ass", {"match_rounds": 3, "match_target": 100}, "match_target"),
        ("ass", {"hand_size": 55}, "jokers"),
    ],
)
def test_a_senseless_combination_is_refused_with_both_names(preset, changes, other):
    with pytest.raises(InputError) as caught:
        load_rules(preset, **changes)
    assert f"{next(iter(changes))} = " in str(caught.value) and f"{other} = " in str(caught.value)


def test_the_kept_rules_file_loads_however_it_was_saved(tmp_path):
    changes = {"jokers": 4, "joker_limit": "two_naturals", "wrap": False, "match_target": 60}
    saved = tmp_path / "Omas Rommé-Regeln.TOML"
    saved.write_text(SAMPLE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_rules(SAMPLE) == load_rules(saved) == load_rules("drov", **changes)
    assert load_rules(SAMPLE).overrides() == changes
    assert load_rules(SAMPLE, match_rounds=2).match_target is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("jokers = 4", "names the preset that it changes"),
        ('extends = "drof"', "did you mean 'drov'"),
        ('extends = "drov"\njoker = 4', "did you mean 'jokers'"),
        ('extends = "drov"\njokers = 7', "jokers = 7"),
        ('extends = "drov"\nwrap = "no"', "wrap = 'no'"),
        ('extends = "drov"\npickup = "all"', "to_open, none, whole_pile"),
        ('extends = "drov"\nversion = 2', "version 2"),
        ("extends = drov", "line 1"),
    ],
)
def test_a_bad_rules_file_is_refused_with_its_name_and_the_cause(tmp_path, text, message):
    (tmp_path / "ours.toml").write_text(text)
    with pytest.raises(InputError, match=f"ours.toml: .*{message}"):
        load_rules(tmp_path / "ours.toml")


def test_the_example_of_house_rules_can_be_played():
    rules = load_rules(ROOT / "configs/house-rules.toml")
    assert explain(rules)["changes"]["jokers"] == 4
    assert play_deals(["counter"], [[0, 0, 0]], 1, rules, episode="match").scores.min() <= -500


def test_every_value_of_every_option_has_a_sentence():
    for option, field in Rules.model_fields.items():
        values = [value for value in get_args(field.annotation) if isinstance(value, str)]
        if field.annotation is bool:
            values = ["true", "false"]
        if values:
            assert set(SENTENCES[option]) == set(values)
        elif option not in ("preset", "min_players", "max_players"):
            assert "{}" in SENTENCES[option]["N"]


@pytest.mark.parametrize("name", OPTIONS)
def test_a_declaration_fits_its_field_and_names_only_what_exists(name):
    option = OPTIONS[name]
    if option.within:
        assert option.within[1] <= np.iinfo(Options.dtype[name]).max
        assert all(option.within[0] <= value <= option.within[1] for value in option.usual)
    assert set(option.readings) <= set(option.meanings)
    settings = chain(*map(settings_in, option.needs), *option.refuses.values())
    for other, values in [(name, option.refuses), *(setting[:2] for setting in settings)]:
        assert OPTIONS[other].within or set(values) <= set(OPTIONS[other].usual)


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


def test_the_page_is_up_to_date():
    assert refreshed(PAGE) == PAGE, "run: python -m romme_lab.rulebook.page docs/rules.md"
    assert refreshed(PAGE.replace("| any_time† |", "| any_time |")) == PAGE
    assert "| any_time† |" in PAGE


def test_the_page_shows_defaults_ranges_needs_and_refusals():
    assert "| `joker_penalty` | `N` (0 to 1,000, default 20) |" in PAGE
    assert "counts N. | `scoring` ≠ melded |" in PAGE
    assert "| `pickup` = whole_pile | `knocking` ≠ never; `opening_points` ≠ 0 |" in PAGE
    assert "| `pickup` | `free` (default) |" in PAGE
