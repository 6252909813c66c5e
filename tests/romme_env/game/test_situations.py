import json
import warnings

import pytest

from romme_env import PRESETS, Game, Match, load_rules
from romme_env.core.spelling import read_words
from romme_env.game.situations import read_situation
from tests.support.playing import RANDOM, mixed_game

FOURTEEN = "2c 5c 9c kc 3s 7s js 4h 8h qh ad 6d 10d kd"


def view_of(**situation):
    return read_situation(situation).game.view()


def check_round_trip(game):
    situation = json.loads(json.dumps(game.situation()))
    twin = read_situation(situation).game
    assert twin.situation() | {"seed": 0} == situation | {"seed": 0}
    assert twin.legal_actions() == game.legal_actions()
    assert (twin.observation() == game.observation()).all()
    features = [one.views().features(one.action_mask()[None]) for one in (twin, game)]
    assert (features[0] == features[1]).all()
    return situation


@pytest.mark.parametrize("preset", PRESETS)
def test_a_situation_holds_all_that_a_view_holds(preset):
    rules = load_rules(preset, turn_limit=30, match_rounds=2)
    match, keys = Match(rules, min(4, rules.max_players), seed=1), set()
    while not match.is_over:
        situation = check_round_trip(match.game)
        keys |= {key for key, value in situation.items() if value or key == "pile_gain"}
        match.step_with("greedy")
    assert ("on_turn" in keys) == (rules.knocking != "never")
    assert ("pile_gain" in keys) == (rules.pickup == "whole_pile")


@pytest.mark.parametrize("seed", range(16))
def test_so_it_does_under_random_rules_and_between_marks(seed):
    game = mixed_game(seed, turn_limit=16)
    while not game.is_over:
        check_round_trip(game)
        game.step_with(RANDOM)


@pytest.mark.parametrize(("empty_stock", "key"), [("shuffle", "recycled"), ("turn_over", "stock")])
def test_so_it_does_once_the_pile_has_become_the_stock(empty_stock, key):
    game = Game(load_rules(hand_size=24, empty_stock=empty_stock, turn_limit=24), 4, seed=1)
    situations = []
    while not game.is_over:
        situations.append(check_round_trip(game))
        game.step(0 if game.view().phase == "draw" else game.legal_actions()[-1])
    assert key in situations[-1]


@pytest.mark.parametrize("rules", ["classic", "ass"])
def test_fourteen_cards_have_drawn(rules):
    assert view_of(rules=rules, hand=FOURTEEN, pile="4c").phase == "play"


def test_a_knock_adds_two_cards_and_a_draw_one_more():
    table = {"rules": "ass", "pile": "4c", "opponents": [13, 13]}
    assert view_of(hand=f"{FOURTEEN} 2d", **table).phase == "draw"
    assert view_of(hand=f"{FOURTEEN} 2d 3d", **table).phase == "play"


def test_melds_go_to_the_opponents_whose_hands_lack_them():
    hand, table = FOURTEEN[3:], ["2H 3H 4H 5H", "9S 9H 9D", "JC JH JD"]
    view = view_of(hand=hand, table=table, opponents=[13, 2])
    assert (view.opened, view.owners) == ([False, False, True], [2, 2, 2])
    view = view_of(hand=hand, table=table, opponents=[10, 6])
    assert view.opened == [False, True, True] and sorted(set(view.owners)) == [1, 2]


def test_a_hand_that_no_play_leads_to_is_questioned():
    with pytest.warns(UserWarning, match="so you count as having opened"):
        assert view_of(hand="7h 8h kc 6d").opened[0]
    with pytest.warns(UserWarning, match="4 cards before the draw, but .* holds 13"):
        assert not view_of(hand="7h 8h kc 6d", opened=False).opened[0]
    with pytest.warns(UserWarning, match="16 cards before the draw"):
        view_of(hand=f"{FOURTEEN} 2d 3d")
    with warnings.catch_warnings(action="error"):
        view_of(hand=FOURTEEN)
        view_of(hand="7h 8h kc 6d", table=[{"owner": 0, "cards": "2C 3C 4C"}])


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("Herz 7 8 9", "7H 8H 9H"),
        ("9h Th Jh", "9H 10H JH"),
        ("2h, 3h and 4h", "2H 3H 4H"),
        ("Kreuz Bube und Joker", "JC *"),
        ("Herz 5 bis Herz 8", "5H 6H 7H 8H"),
        ("Pik 3-6, Karo B D", "3S 4S 5S 6S JD QD"),
        ("7 8 9 of hearts", "7H 8H 9H"),
        ("KH-AH-2H", "KH AH 2H"),
        ("2h-5h-kh", "2H 5H KH"),
    ],
)
def test_one_reader_takes_typed_and_stored_cards_alike(text, cards):
    assert read_words(text) == read_words(text, is_typed=True) == cards.split()


@pytest.mark.parametrize("text", ["5H-8H", "Herz 5 - Herz 8", "5♥ - 8♥"])
def test_a_hyphen_is_a_range_when_typed_and_parts_two_cards_in_a_file(text):
    assert read_words(text, is_typed=True) == ["5H", "6H", "7H", "8H"]
    with pytest.warns(UserWarning, match="5H-8H is read as two cards"):
        assert view_of(hand=text, opened=True).hand == ["5H", "8H"]
