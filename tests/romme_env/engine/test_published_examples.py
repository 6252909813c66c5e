"""The examples of the comparison of four rulebooks. Its round is in test_scoring.py."""

import pytest

from romme_env import Game, IllegalAction, action_id, load_rules
from tests.support.positions_by_hand import at, do

FOUR = ("ass", "schmidt", "drov", "dskv")


def lays(preset, melds, **options):
    """By `play_turn`, which the masks must agree with."""
    cards = ["*" if "*" in card else card for card in " ".join(melds).split()]
    hands = [" ".join([*cards, "3C", "5D"]), "2D", "2D"]
    game = do(at(preset, hands, {"knocking": "never"} | options, stock="KC"), "draw")
    try:
        game.copy().play_turn(melds, "KC")
    except IllegalAction:
        return False
    do(game, ", ".join(f"play {card}" for card in cards))
    assert action_id("discard KC") in game.legal_actions()
    return True


@pytest.mark.parametrize("preset", ["ass", "schmidt"])
def test_stock_after_the_deal(preset):
    assert [Game(preset, n, seed=0).view().stock_size for n in (2, 4, 6)] == [83, 57, 31]


@pytest.mark.parametrize(
    ("melds", "points", "opens"),
    [
        (["10H JH QH"], 30, {"ass"}),
        (["9H *10H JH"], 29, set()),
        (["QD KD AD"], 31, {"ass", "schmidt"}),
        (["7C 7S 7H", "8S 9S 10S"], 48, set(FOUR)),
    ],
)
def test_openings(melds, points, opens):
    assert {preset for preset in FOUR if lays(preset, melds)} == opens
    assert lays("ass", melds, opening_points=points)
    assert not lays("ass", melds, opening_points=points + 1)


def test_two_melds_do_not_add_up_under_the_single_meld_reading():
    assert not lays("ass-single-meld", ["7C 7S 7H", "8S 9S 10S"])


@pytest.mark.parametrize(
    ("meld", "accepted_by"),
    [
        ("KH AH 2H", {"drov"}),
        ("5S *6S *7S 8S", {"ass", "schmidt"}),
        ("*10S JS *QS KS", {"ass", "schmidt", "dskv"}),
        ("8C 8S *8 *8", {"ass", "schmidt", "dskv"}),
        ("5S *6S 7S *8S 9S", set(FOUR)),
    ],
)
def test_melds(meld, accepted_by):
    assert {preset for preset in FOUR if lays(preset, [meld], opening_points=0)} == accepted_by


def test_two_naturals_may_hold_two_jokers():
    assert lays("schmidt", ["5S *6S *7S 8S"], opening_points=0, joker_limit="two_naturals")


@pytest.mark.parametrize(
    ("preset", "meld", "points"), [("drov", "KH AH 2H", 23), ("dskv", "*10S JS *QS KS", 40)]
)
def test_points_of_a_meld(preset, meld, points):
    assert lays(preset, [meld], opening_points=points)
    assert not lays(preset, [meld], opening_points=points + 1)


def test_points_of_a_hand():
    game = at("ass", ["AC KC QC QH 8C 8S 10D *", "KH 7C 7S *"], turn=load_rules("ass").turn_limit)
    assert game.scores() == [-87, -44]
