"""Files as people type them."""

import warnings

import pytest

from romme_env import PRESETS, InputError, load_rules
from romme_env.core.notation import read_cards
from romme_env.core.options import OPTIONS


@pytest.fixture
def rules_of(tmp_path):
    def load(text):
        (tmp_path / "ours.toml").write_text(text, "utf-8")
        return load_rules(tmp_path / "ours.toml")

    return load


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("extends = drov", "Invalid value"),
        ("wrap = True", "Invalid value"),
        ("extends = „classic“", "Invalid value"),
        ("jokers\u00a0= 4", "Expected '='"),
        ("jokers: 4", "Expected '='"),
        ("turn_limit = 1,000", "Expected newline"),
        ("version = 1", "Cannot overwrite"),
        ("jokers =", "Invalid value"),
    ],
)
@pytest.mark.parametrize("end", ["", "\r\nhand_size = 10\r\n"])
def test_a_line_that_is_no_toml_is_shown_with_the_cause(rules_of, line, cause, end):
    with pytest.raises(InputError, match=cause) as refusal:
        rules_of(f"version = 1\n{line}{end}")
    assert f': {line!r}. Lines look like key = "word"' in str(refusal.value)
    assert "line 2" in str(refusal.value) or not end


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ('knocking = "Anyone"', {"knocking": "anyone"}),
        ("turn_limit = 1e3", {"turn_limit": 1000}),
        ("players = 4", {"min_players": 4, "max_players": 4}),
        ('players = "3–4"', {"min_players": 3, "max_players": 4}),
    ],
)
def test_what_has_one_meaning_is_accepted(rules_of, line, options):
    assert rules_of(f'extends = "classic"\n{line}') == load_rules(**options)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("opening = 30", "opening_points"),
        ("joker_cost = 50", "joker_penalty"),
        ("joker_cost = 5", "joker_penalty"),
        ("joker = 4", "jokers"),
    ],
)
def test_the_hint_names_an_option_that_takes_the_value(rules_of, line, meant):
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        rules_of(f'extends = "classic"\n{line}')


def test_a_hyphen_that_could_be_a_range_is_pointed_out():
    with pytest.warns(
        UserWarning, match="5H-8H is read as two cards; for a run, write 5H 6H 7H 8H"
    ):
        assert read_cards("2c 5h-8h") == read_cards("2C 5H 8H")
    with warnings.catch_warnings(action="error"):
        for text in ("KH-AH-2H", "5H-6H", "5H-8S", "3H-5H-9H", "5H-5H"):
            assert read_cards(text) == read_cards(text.replace("-", " "))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_template_explains_every_option_and_holds_the_same_rules(
    romme, tmp_path, rules_of, preset
):
    romme(f"rules {preset} --template mine.toml")
    text, rules = (tmp_path / "mine.toml").read_text("utf-8"), load_rules(preset)
    assert load_rules("mine.toml") == rules
    for name in OPTIONS:
        assert f"\n# {name} = " in text
        text = (
            text.replace(f"\n# {name} = ", f"\n{name} = ")
            if getattr(rules, name) is not None
            else text
        )
    assert rules_of(text) == rules
    assert "exists" in romme(f"rules {preset} --template mine.toml", status=1).err
