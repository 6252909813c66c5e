import json
from pathlib import Path

import pytest

from romme_env import Game
from romme_lab.replay.page import replay_page
from romme_lab.review import review
from tests.support.positions_by_hand import at, do


def finished(game, player="greedy"):
    while not game.is_over:
        game.step_with(player)
    return game


def blunder(other="3S 9D JC 4H"):
    """Seat 0 could go out, and throws its joker."""
    return do(at("classic", ["KH QH *", other], opened=[True, True], stock="2D"), "draw, discard *")


def test_a_blunder_is_found_with_its_better_turn():
    result = review(finished(blunder()).record(), "greedy", playouts=3000)
    worst = result["turns"][0]
    assert (worst["turn"], worst["seat"], worst["played"]) == (12, 0, ["discard *"])
    assert (
        worst["better_goes_out"] and 0 < worst["loss_ci"][0] < worst["loss"] < worst["loss_ci"][1]
    )
    assert result["results"][0]["own_play"] < -10


def test_luck_is_the_margin_that_the_round_would_have_had_without_the_blunder():
    """The round ends with this turn, so seat 0 loses exactly the 22 points that it keeps."""
    hands = ["KH QH *", "3S 9D JC 4H", "7C 7D"]  # the others hold 26 and 14 points
    game = at("classic", hands, {"turn_limit": 13}, opened=[True] * 3, stock="2D")
    results = review(do(game, "draw, discard *").record(), "greedy", playouts=1000)["results"]
    assert [one["own_play"] for one in results] == pytest.approx([-22, 0, 0])
    assert [one["others_play"] for one in results] == pytest.approx([0, 11, 11])
    assert [one["luck"] for one in results] == pytest.approx([20, -26 + 7, -14 + 13])


def test_a_turn_is_judged_from_what_its_seat_could_know():
    first, second = (
        review(blunder(other).record(), "greedy", playouts=400)
        for other in ("3S 9D JC 4H", "7C 7D 7S 2H")
    )
    assert first["turns"] == second["turns"] != []


def test_noise_between_two_equal_moves_is_no_blunder():
    game = at("classic", ["KH", "3S 9D JC 4H"], opened=[True, True], stock="KS", pile="")
    record = do(game, "draw, discard KS").record()
    assert (
        sum(bool(review(record, "greedy", playouts=200, seed=seed)["turns"]) for seed in range(30))
        <= 3
    )


def test_the_command_speaks_german_and_the_page_shows_the_same(romme):
    record = finished(blunder()).record()
    Path("game.json").write_text(json.dumps(record))
    line = "review game.json --player greedy --playouts 1000"
    result = json.loads(romme(f"{line} --json").out)
    german = romme(f"{line} --lang de").out
    assert (
        "Kartenglück" in german and f"{result['turns'][0]['loss']:.1f}".replace(".", ",") in german
    )
    assert f"{result['turns'][0]['loss']:.1f}" in replay_page(record, review=result)
    Path("dealt.json").write_text(json.dumps(Game(seed=1).record()))
    assert "No turn is shown" in romme("review dealt.json --player greedy").out


@pytest.mark.parametrize(
    ("rules", "hand", "line"),
    [
        ("drov", "7H 8H 2C", "draw, discard KD"),
        ("classic", "7H 8H 2C", "pickup, discard 2C"),
        ("classic", "5S 6S 7S", "draw, discard 5S"),
        ("pik-dame", "7H 8H 2C", "draw, discard KD"),
    ],
)
def test_a_missed_going_out_is_found_on_the_smallest_budget(rules, hand, line):
    game = at(rules, [hand, "3S 9D JC 4H", "AS AD"], opened=[True] * 3, stock="KD", pile="9H")
    record = finished(do(game, line)).record()
    for seed in range(3):
        turns = review(record, "greedy", seat=0, playouts=100, seed=seed)["turns"]
        (missed,) = (turn for turn in turns if turn["turn"] == 12)
        assert missed["better_goes_out"] and missed["reasons"] == ["goes out"]
        assert missed["played_reasons"]


def test_a_draw_that_goes_out_too_has_missed_nothing():
    game = at("classic", ["7H 8H 2C", "3S 9D"], opened=[True] * 2, stock="6H", pile="9H")
    assert not review(do(game, "draw, play-best, discard 2C").record(), "greedy")["turns"]
