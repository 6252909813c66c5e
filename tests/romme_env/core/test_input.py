"""Cards as people type them, and positions, actions and tables that are wrong."""

import json

import pytest

from romme_env import ACTIONS, Game, IllegalAction, InputError, action_id, action_name, load_rules
from romme_env.core.notation import read_cards, read_meld, write_cards, write_meld
from tests.support.paths import SAMPLES
from tests.support.positions_by_hand import at, do, position

SAMPLE = SAMPLES / "positions" / "version-1.json"


@pytest.mark.parametrize(
    ("typed", "cards"),
    [
        ("7h, 10s;qd", "7H 10S QD"),
        (" 7H\t8H\r\n9H\u00a0", "7H 8H 9H"),
        ("♥7 ♠10 ♦A ♣k", "7H 10S AD KC"),
        ("7♥ 8♠ 10♢", "7H 8S 10D"),
        ("7♥8♠10♦", "7H 8S 10D"),
        ("♥\ufe0f7 8♠\ufe0f", "7H 8S"),
        ("♥ 7, ♠ 8", "7H 8S"),
        ("♥D ♦B D♠", "QH JD QS"),
        ("Herz Dame, Pik-Ass Kreuz 10 karo könig", "QH AS 10C KD"),
        ("Karo Ko\u0308nig Pik Fünf Herz As", "KD 5S AH"),
        ("Joker * 🃏", "* * *"),
        ("KH-AH-2H", "KH AH 2H"),
        ("", ""),
    ],
)
def test_cards_as_typed(typed, cards):
    assert write_cards(read_cards(typed)) == cards


@pytest.mark.parametrize("typed", ["1H", "11H", "7", "7X", "Herz", "Herz 11", "♥", "*7H", "7H8H"])
def test_what_is_not_a_card(typed):
    with pytest.raises(InputError, match="is not a card"):
        read_cards(typed)


@pytest.mark.parametrize(
    ("preset", "typed", "meld"),
    [
        ("ass", "5h * 7h", "5H *6H 7H"),
        ("ass", "joker ♥K ♥A", "*QH KH AH"),
        ("ass", "* 8S 8C", "8C 8S *8"),
        ("ass", "*♥7 Herz 8 Herz 9", "*7H 8H 9H"),
        ("ass", "AH * *", None),
        ("ass", "KH * *", "KH *K *K"),
        ("drov", "KH AH *", "KH AH *2H"),
        ("pik-dame", "8C 8C *8S", "8C 8C *8S"),
        ("pik-dame", "8C 8S *", None),
    ],
)
def test_melds_as_typed(preset, typed, meld):
    rules = load_rules(preset)
    if meld:
        assert write_meld(read_meld(typed, rules), rules) == meld
    else:
        with pytest.raises(InputError, match="can be read in several ways; write '"):
            read_meld(typed, rules)


def test_every_action_has_a_name_that_leads_back_to_it():
    assert [action_id(action_name(action).upper()) for action in range(166)] == [*range(ACTIONS)]
    assert action_id(" Discard  Herz Dame") == action_id("discard QH")
    assert [action_name(action_id(name)) for name in ("play best", "Super-Rommé")] == [
        "play-best",
        "super-romme",
    ]


def test_the_kept_position_loads():
    kept = json.loads(SAMPLE.read_text("utf-8"))
    written = Game.from_position(kept).position()
    assert written["stock"].startswith("KS 2D ")
    assert written | {"stock": "KS 2D"} == kept


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2 is unknown"),
        ({"rules": "drow"}, "did you mean 'drov'"),
        ({"options": {"joker": 2}}, "did you mean 'jokers'"),
        ({"hand": []}, "did you mean 'hands'"),
        ({"hands": ["2C"]}, "1 hands, but a round of schmidt is played by 2, 3"),
        ({"hands": ["2C", ""]}, "seat 1 holds no card"),
        ({"hands": ["2C", "2X"]}, "hands: '2X' is not a card"),
        ({"hands": ["5H", "5H"]}, "3 copies of 5H"),
        ({"stock": "* " * 7}, "7 jokers, but the deck has 6"),
        ({"pile": "7H " * 300}, "300 copies of 7H"),
        ({"table": [{"owner": 2, "cards": "2S 3S 4S"}]}, "an owner must be from 0 to 1"),
        ({"table": [{"owner": 0, "cards": "KS AS 2S"}]}, "'KS AS 2S' is no meld: .*round the ace"),
        ({"table": [{"owner": 0, "cards": "KS KS KH"}]}, "each suit once"),
        ({"table": [{"owner": 0, "cards": "* * *"}]}, "at least one natural"),
        ({"table": [{"cards": "2S 3S 4S"}]}, "'table.0.owner' is missing"),
        ({"opened": [True]}, "opened: 1 entries for 2 seats"),
        ({"to_move": 2}, "to_move must be from 0 to 1"),
        ({"turn": -1}, "turn = -1"),
        ({"first_opener": 0}, "seat 0 has not opened"),
        ({"known": [["", "KD"], ["", ""]]}, "known: seat 1 does not hold KD"),
        ({"recycled": ["", ""]}, "recycled: the stock holds"),
        ({"recycled": ["", ""], "stock_is_known": True}, "either turned over or shuffled"),
    ],
)
def test_a_bad_position_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message) as refusal:
        Game.from_position(position("schmidt", ["2C", "3C"], table=["4H 5H 6H"]) | change)
    assert len(str(refusal.value)) < 160


def test_there_is_no_position_in_mid_turn():
    spent = do(at("royal", ["2C", "3C"], {"start": "extra_card"}, turn=0), "play-best")
    for game in (do(Game("drov", seed=1), "draw"), spent):
        with pytest.raises(InputError, match="this turn has begun"):
            game.position()


def refusal_of(game, move):
    before = game._state.view("u1").tobytes(), game.record()
    with pytest.raises(IllegalAction) as refusal:
        move()
    assert (game._state.view("u1").tobytes(), game.record()) == before
    assert len(str(refusal.value)) < 160
    return str(refusal.value)


@pytest.mark.parametrize(
    ("preset", "before", "action", "message"),
    [
        ("schmidt", "draw", 166, "from 0 to 165"),
        ("schmidt", "draw", -1, "from 0 to 165"),
        ("schmidt", "draw", 1.0, "whole number"),
        ("schmidt", "draw", True, "whole number"),
        ("schmidt", "draw", "drow", "did you mean 'draw'"),
        ("schmidt", "draw", "discard", "name a card"),
        ("schmidt", "draw", "x" * 500, "choose from draw"),
        ("schmidt", "draw", "discard 7X", "'7X' is not a card"),
        ("schmidt", "", "discard 2C", "a turn begins with draw or pickup"),
        ("schmidt", "", "knock", "nobody is being asked"),
        ("schmidt", "draw", "draw", "already in the hand"),
        ("schmidt", "draw", "discard 3C", "no 3C is left"),
        ("schmidt", "draw", "play 2C", "an opening needs 31 points"),
        ("schmidt", "draw", "end", "a turn ends with a discard"),
        ("schmidt", "draw, play KH", "discard 2C", "do not form melds"),
        ("ass", "draw", "discard 2C", "answer with knock or pass"),
        ("drov", "", "pickup", "9D would have to be played"),
        ("drov", "draw", "discard *", "only as the last card"),
        ("one-joker", "pickup", "discard 9D", "just picked up"),
        ("pik-dame", "", "pickup", "9D must at once form a new meld"),
        ("royal", "draw", "discard 2C", "no discards in this game"),
    ],
)
def test_an_illegal_action_is_explained(preset, before, action, message):
    game = at(preset, ["QH KH AH 2C *", "3S", "4S"], stock="6D", pile="9D")
    if before:
        do(game, before)
    assert message in refusal_of(game, lambda: game.step(action))


@pytest.mark.parametrize(
    ("preset", "has_opened", "table", "message"),
    [
        ("schmidt", True, "4H *5H 6H", "a list of all its melds"),
        ("schmidt", True, [7], "cards are written as text"),
        ("schmidt", True, [], "4H must stay on the table"),
        ("schmidt", True, ["3H 4H *5H 6H"], "gains a 3H that is not in the hand"),
        ("schmidt", True, ["4H 5H 6H"], "a freed joker must be played again"),
        ("schmidt", True, ["4H 5H 6H *7H", "7S 8S"], "at least 3 cards"),
        ("one-joker", True, ["4H 5H 6H *7H"], "in a new meld"),
        ("schmidt", True, ["4H *4 4S", "5H 6H 7H"], "'4H *5H 6H' is broken up"),
        ("pik-dame", True, ["4H *5H 6H 7H"], "only one's own melds"),
        ("schmidt", False, ["4H *5H 6H 7H"], "need an opening"),
        ("schmidt", False, ["4H *5H 6H", "7S 8S 9S"], "24 of the 31 points"),
        ("classic", False, ["4H *5H 6H 7H", "7S 8S 9S"], "from the turn after the opening"),
        ("raeuber", False, ["4H *5H 6H 7H", "7S 8S 9S"], "from the turn after the opening"),
    ],
)
def test_an_illegal_table_is_explained(preset, has_opened, table, message):
    hands = ["5H 7H 4S 7S 8S 9S 2C", "3S"]
    game = at(preset, hands, table=["4H *5H 6H"], opened=[has_opened, True], stock="KD")
    do(game, "draw")
    assert message in refusal_of(game, lambda: game.play_turn(table, "KD"))


@pytest.mark.parametrize("table", [["10H JH QH KH", "10H JH QH"], ["10H JH QH", "10H JH QH KH"]])
def test_a_hand_romme_that_can_be_read_as_pure_is_pure(table):
    game = do(at("ass", ["10H JH QH KH", "2S"], table=["10H JH QH"], stock="2C"), "draw")
    game.play_turn(table, "2C")
    assert game.ending == "pure_hand_romme"


def test_a_super_romme_as_a_table():
    game = at("dskv", ["2H 3H *", "5S", "6S"])
    game.play_turn(["*AH 2H 3H"])
    assert (game.ending, game.view().table) == ("super_romme", ["*AH 2H 3H"])
    assert Game.from_record(game.record()).view().table == ["*AH 2H 3H"]
