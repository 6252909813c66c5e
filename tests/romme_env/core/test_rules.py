from itertools import chain

import numpy as np
import pytest

from romme_env import Game, InputError, Match, load_rules, play_deals
from romme_env.engine.declaring import Setting, settings_in
from romme_env.engine.options import OPTIONS, Options
from tests.support.paths import ROOT

SAMPLE = ROOT / "tests/samples/rules-v1.toml"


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
        ("ass", {"match_rounds": None}, "match_target"),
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
    assert rules.overrides()["jokers"] == 4
    assert play_deals(["counter"], [[0, 0, 0]], 1, rules, episode="match").scores.min() <= -500


@pytest.mark.parametrize("name", OPTIONS)
def test_a_declaration_fits_its_field_and_names_only_what_exists(name):
    option = OPTIONS[name]
    if option.within:
        assert option.within[1] <= np.iinfo(Options.dtype[name]).max
        assert all(option.within[0] <= value <= option.within[1] for value in option.usual)
    assert set(option.readings) <= set(option.meanings)
    needs = [*option.needs, *chain.from_iterable(one.conditions for one in option.alike)]
    settings = chain(*map(settings_in, needs), *option.refuses.values())
    settings = [one for one in settings if isinstance(one, Setting)]
    for other, values in [(name, option.refuses), *(setting[:2] for setting in settings)]:
        assert OPTIONS[other].within or set(values) <= set(OPTIONS[other].usual)


@pytest.mark.parametrize("preset", ["classic", "schmidt"])
@pytest.mark.parametrize(("rounds", "target"), [(20, 500), (3, 500), (20, 80)])
def test_both_ends_of_a_match_survive_every_round_trip(tmp_path, preset, rounds, target):
    """Also the one that the preset already has."""
    ends, file = {"match_rounds": rounds, "match_target": target}, tmp_path / "ours.toml"
    file.write_text(f'extends = "{preset}"\nmatch_rounds = {rounds}\nmatch_target = {target}')
    rules = load_rules(preset, **ends)
    assert rules.overrides() == ends and load_rules(file) == rules
    assert load_rules(file, jokers=4).overrides() == ends | {"jokers": 4}
    assert Game.from_position(Game(rules).position()).rules == rules
    assert Match.from_record(Match(rules).record()).rules == rules
    assert load_rules(file, match_rounds=rounds).match_target is None
    assert load_rules(file, match_target=target).match_rounds is None
