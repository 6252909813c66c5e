"""Hands that random play has swollen, and for which the planner once took minutes."""

import json

import pytest

from romme_env import Game
from tests.support.invariants import check
from tests.support.paths import TESTS

SLOW = [json.loads(line) for line in (TESTS / "cases/slow.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", SLOW)
def test_a_turn_with_a_swollen_hand_comes_to_a_legal_end(case):
    game = Game.from_position(case["position"])
    turn = game.view().turn
    for action in case["actions"]:
        game.step(action)
    while not game.is_over and game.view().turn == turn:
        game.step_with("greedy")
    check(game)


def test_the_best_move_after_taking_a_huge_pile_is_found_at_once():
    hand = (
        "AC 2C 2C 3C 4C 8C 8C 10C QC KC AS 2S 3S 3S 4S 6S 6S 7S 8S 9S 10S JS KS AH AH 2H 2H 3H 3H "
        "4H 6H 6H 8H 8H 9H 10H 10H JH QH QH KH KH 2D 4D 8D 8D JD QD QD"
    )
    own = ["AD 2D 3D *4D", "7C 7S 7H 7D", "9C 9C 9H 9D", "JC JC *JS"]
    table = [{"owner": 0, "cards": cards} for cards in own]
    position = {"hands": [hand, "5D"], "opened": [True, True], "table": table, "stock": "KD"}
    game = Game.from_position(position | {"rules": "pik-dame", "turn": 40})
    game.step("draw")
    marks = "AC 2C 2C 3C 4C 8C 10C QC KC 2S 4S 9S JS AH 6H 6H 10H JH QH KH KH 2D"
    for card in marks.split():
        game.step(f"play {card}")
    game.step("play-best")
    game.step("discard 2H")  # no card counts less
    assert game.winner == 0
