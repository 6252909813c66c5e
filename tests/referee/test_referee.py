"""The referee judges the engine, so it is first held to judged positions and published examples."""

import pytest

from romme_env import load_rules
from tests.referee import canonical_table, is_meld, legal_tables, legal_turns, scores
from tests.support.judged import CASES, expected_turns


def resolved(name, **options):
    return load_rules(name, **options).model_dump()


def position_with(hand, table=(), opened=False, turn=12):
    return {
        "hands": [hand, "2D 6H 10D"],
        "opened": [opened, True],
        "table": [{"owner": 1, "cards": cards} for cards in table],
        "pile": "4S",
        "stock": "KD",
        "to_move": 0,
        "turn": turn,
    }


@pytest.mark.parametrize("case", CASES)
def test_judged_position(case):
    position = case["position"]
    expected = expected_turns(case)
    assert legal_turns(position, resolved(position["rules"], **position["options"])) == expected


def test_tables_show_every_place_for_a_joker():
    position = position_with("7H", ["5H 6H *7H"], opened=True)
    assert legal_tables(position, resolved("schmidt"), "draw") == {
        ("5H 6H *7H",): {("", "", "7H"), ("", "", "KD")},
        ("*4H 5H 6H 7H",): {("7H", "", "KD")},
        ("5H 6H 7H *8H",): {("7H", "", "KD")},
    }


def test_canonical_table_sorts_sets_and_new_melds():
    table = ["*9 9H 9C", "QH KH AH", "2D 2C 2S"]
    assert canonical_table(table, 1) == ("9C 9H *9", "2C 2S 2D", "QH KH AH")


def test_extra_card_turn_has_no_draw_and_waits_for_the_first_round():
    turns = legal_turns(position_with("QH KH AH 2C", turn=0), resolved("ass"))
    assert turns == {"": {("", "", card) for card in ("QH", "KH", "AH", "2C")}}


@pytest.mark.parametrize(
    ("meld", "accepted_by"),
    [
        ("KH AH 2H", {"drov"}),
        ("5S *6S *7S 8S", {"ass", "schmidt"}),
        ("*10S JS *QS KS", {"ass", "schmidt", "dskv"}),
        ("8C 8S *8 *8", {"ass", "schmidt", "dskv"}),
        ("5S *6S 7S *8S 9S", {"ass", "schmidt", "drov", "dskv"}),
        ("8C 8C 8S", set()),
        ("8C 8S *8H", set()),
        ("*8 *8 *8", set()),
    ],
)
def test_melds(meld, accepted_by):
    presets = ("ass", "schmidt", "drov", "dskv")
    assert {name for name in presets if is_meld(meld, resolved(name))} == accepted_by


@pytest.mark.parametrize(
    ("name", "ending", "expected"),
    [
        ("ass", {}, [0, -87, -104]),
        ("schmidt", {}, [191, 0, 0]),
        ("drov", {}, [5, 1, -1]),
        ("dskv", {}, [50, -77, -114]),
        ("classic", {"hand_romme": True}, [0, -174, -208]),
        ("drov", {"hand_romme": True, "pure": True}, [8, 1, -1]),
        ("dskv", {"hand_romme": True}, [80, -77, -114]),
        ("dskv", {"super_romme": True}, [150, -77, -114]),
        ("ass-anlegen", {"first_opener": 1}, [0, -107, -104]),
        ("pik-dame", {}, [155, -90, -105]),
    ],
)
def test_scores(name, ending, expected):
    hands = ["", "AC KC QC QH 8C 8S 10D *", "2S 9S 10S AS 4H JH KH 7C 8C QC 6D 7D KD"]
    table = [{"owner": 0, "cards": "JS QS *KS"}]
    assert scores(resolved(name), hands, [True, True, False], table, 0, **ending) == expected
