"""House rules that no preset has, with the outcomes worked out from their wording."""

import pytest

from romme_env import IllegalAction, action_id, load_rules, observation_field, play_deals
from tests.support.outcomes import endings
from tests.support.positions_by_hand import at, do


def drawn(preset, hand, options, **keys):
    return do(at(preset, [hand, "2S"], options, stock="KD", **keys), "draw")


def plays(game):
    return {played for played, _, _ in endings(game)} - {""}


def test_a_joker_that_is_never_swapped_stays_in_a_run_and_in_a_set():
    keys = {"table": ["5H 6H *7H", "8C 8S *8"], "opened": [True, True]}
    game = drawn("classic", "7H 8D 2C", {"swap_from": "never"}, **keys)
    assert plays(game) == {"8D"}
    assert not observation_field(game.observation(), "swaps").any()
    for refused in (
        lambda: game.step("take *"),
        lambda: game.play_turn(["5H 6H 7H", "8C 8S *8"], "KD"),
        lambda: game.play_turn(["5H 6H 7H *8H", "8C 8S *8"], "KD"),
    ):
        with pytest.raises(IllegalAction, match="stays where it is"):
            refused()


def test_a_table_that_is_rebuilt_frees_jokers_whatever_swap_from_says():
    game = drawn("raeuber", "7H 2C", {"swap_from": "never"}, table=[(0, "5H 6H *7H")])
    assert plays(game) == {"7H"}


CLEAN = {"opening_clean_run": True, "opening_points": 30}


@pytest.mark.parametrize("table", ["fixed", "rearrange", "rob"])
@pytest.mark.parametrize(
    ("hand", "options", "expected"),
    [
        ("AC AS AH 9D", {}, set()),
        ("10H JH * 2C", {}, set()),
        ("AC AS AH 2D 3D 4D", {}, {"AC AS AH 2D 3D 4D"}),
        ("AC AS AH 2D 3D 4D", {"opening_melds": "single"}, {"AC AS AH 2D 3D 4D"}),
        ("10H JH QH *", {}, {"10H JH QH", "10H JH QH *"}),
        ("10H JH QH *", {"lay_off_from": "next_turn"}, {"10H JH QH"}),
        ("AC AS AH", {"hand_romme_waives_opening": True}, {"AC AS AH"}),
        ("2C 2S 2H 3D 4D 5D", {"opening_points": 0}, {"3D 4D 5D", "2C 2S 2H 3D 4D 5D"}),
    ],
)
def test_an_opening_needs_a_clean_run(table, hand, options, expected):
    game = at("schmidt", [hand, "2S"], CLEAN | options | {"table": table}, stock="7S")
    assert plays(do(game, "draw")) == expected


def test_a_joker_laid_off_on_the_clean_run_adds_nothing_to_the_opening():
    assert plays(drawn("schmidt", "7H 8H 9H *", CLEAN)) == set()
    with pytest.raises(IllegalAction, match="needs a run without a joker"):
        drawn("schmidt", "AC AS AH 9D", CLEAN).play_turn(["AC AS AH"], "9D")


@pytest.mark.parametrize(
    ("hand", "opened", "is_legal"),
    [("7C 7S 9D", False, False), ("7C 7S 9D", True, True), ("5H 6H 9D", False, True)],
)
def test_a_first_whole_pile_is_taken_with_a_clean_run(hand, opened, is_legal):
    options = {"opening_clean_run": True}
    game = at("pik-dame", [hand, "2S"], options, pile="7H", opened=[opened, True])
    assert (action_id("pickup") in game.legal_actions()) == is_legal


def test_a_super_romme_needs_no_clean_run():
    assert do(at("dskv", ["2H 2C 2S", "5S", "6S"], CLEAN), "super-romme").winner == 0


@pytest.mark.parametrize("bot", ["greedy", "counter", "expert"])
def test_a_bot_works_towards_its_clean_run(bot):
    game = at("schmidt", ["AC AS AH 2D 3D 9C 9S", "2S"], CLEAN, pile="4D")
    game.step_with(bot)
    assert "4D" in game.view().hand
    rules = load_rules("schmidt", opening_clean_run=True)
    assert play_deals([bot], [[0, 0]], 100, rules).won.any(-1).all()
