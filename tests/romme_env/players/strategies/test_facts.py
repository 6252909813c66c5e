"""Each fact has its value in a position that can be checked by eye."""

import numpy as np
import pytest

from romme_env import CARD_NAMES, Game, Match
from romme_env.core.notation import read_cards
from romme_env.players.strategies import CARD_FACTS, FACTS, Facts
from romme_env.players.strategies.outlooks import Outlooks
from tests.support.playing import mixed_game, steps
from tests.support.positions_by_hand import at, do

HANDS = ["7H 8H 9H 2C 2C 3C 5S KD *", "4D 6D JS", "3S 8S 9C 10D QD"]
TABLE = [(1, "2S 3S 4S"), (1, "KC KS *K")]
AFTER_THE_PICKUP = {
    "turn": 5,
    "players": 3,
    "stock": 84,
    "pile": 2,
    "opened": 1,
    "can_open": 0,
    "can_open_without_joker": 0,
    "opponents_opened": 1,
    "next_opened": 1,
    "cards": 9,
    "points": 24 + 7 + 5 + 10 + 20 + 9,
    "jokers": 1,
    "meld_points": 24 + 9,
    "cards_left": 1,  # a 2C and the 9D do not fit
    "points_laid": 24 + 5 + 20 + 5 + 10,
    "distance": 1,
    "table_jokers": 1,
    "shortest_hand": 3,
    "next_hand": 3,
    "lead": 0,
    "rounds_played": 0,
}
OF_THE_CARDS = {
    "cards": "7H 2C 3C 5S KD 9D *",
    "card_points": [7, 2, 3, 5, 10, 9, 20],
    "card_rank": [7, 2, 3, 5, 13, 9, 0],
    "card_is_joker": [0, 0, 0, 0, 0, 0, 1],
    "card_melds": [1, 0, 1, 0, 0, 0, 1],
    "card_partners": [2, 1, 1, 0, 0, 1, 0],
    "card_copies": [1, 2, 1, 1, 1, 1, 1],
    "card_lays_off": [0, 0, 0, 1, 1, 0, 1],
    "card_frees_joker": [0, 0, 0, 0, 1, 0, 0],
    "card_feeds_next": [0, 0, 0, 1, 1, 0, 1],
    "card_is_unwanted": [0, 0, 0, 0, 0, 0, 0],
    "card_was_picked_up": [0, 0, 0, 0, 0, 1, 0],
}


def start():
    return at("classic", HANDS, table=TABLE, opened=[True, True, False], pile="AD 6C 9D")


def of_cards(game, cards):
    cards = np.array(read_cards(cards))
    return Facts(Outlooks.of(game.views()), np.zeros(len(cards), int), cards)


def fact(game, name):
    return Facts.of(game.views())[name][0]


@pytest.mark.parametrize("marks", ["pickup", "pickup, play *, play 2C", "pickup, play-best"])
def test_every_fact_is_read_before_the_first_mark(marks):
    facts = of_cards(do(start(), marks), OF_THE_CARDS["cards"])
    assert {name: facts[name][0] for name in FACTS.keys() - CARD_FACTS} == AFTER_THE_PICKUP
    found = {name: facts[name].tolist() for name in CARD_FACTS}
    assert found | {"cards": OF_THE_CARDS["cards"]} == OF_THE_CARDS


def test_before_the_draw_the_card_on_offer_is_judged_as_if_it_were_held():
    hands = ["7H 8H 2C 5S", "4D 6D JS"]
    for top, expected in {"9H": [1, 1, 2], "9D": [0, 1, 0], "7H": [0, 2, 1]}.items():
        facts = of_cards(at("classic", hands, pile=top), top)
        assert [facts[f"card_{one}"][0] for one in ("melds", "copies", "partners")] == expected
        assert (facts["cards"][0], facts["cards_left"][0], facts["pile"][0]) == (4, 4, 1)


def test_what_the_next_player_threw_or_left_is_unwanted():
    game = at("classic", ["7H 8H 2C 5S", "4D 6D JS"], stock="JS 3D 5S", pile="AD")
    do(game, "draw, discard 5S, draw, discard JS, draw")
    assert of_cards(game, "5S JS 7H")["card_is_unwanted"].tolist() == [True, True, False]


def test_an_opening_needs_its_points():
    for run, expected in {"10H JH QH KH": True, "7H 8H 9H 10H": False}.items():
        game = do(at("classic", [f"{run} 2C 5S", "4D 6D JS"], stock="3D"), "draw")
        assert fact(game, "can_open") == expected


def test_a_knocker_counts_its_next_turn():
    game = at("ass", ["7H 8H 2C", "4D 6D JS", "3S 9S"], pile="AD", to_move=1, turn=13)
    assert fact(game, "turn") == 5
    assert (do(game, "draw").view().phase, fact(game, "turn")) == ("knock", 5)
    game = at("ass", ["7H 8H 2C", "4D 6D JS", "3S 9S"], pile="AD", to_move=2, turn=14)
    assert (do(game, "draw").view().phase, fact(game, "turn")) == ("knock", 6)


def test_a_whole_pile_is_one_draw_and_counts_towards_going_out():
    game = at("pik-dame", ["7H 8H 2C 2D", "4D 6D JS"], pile="2S QS 9H")
    assert (fact(do(game, "pickup"), "cards"), fact(game, "cards_left")) == (4, 0)
    assert (fact(do(game, "play-best, end"), "cards"), fact(game, "points")) == (4, 115)


def test_an_extra_card_at_the_deal_is_a_draw():
    game = Game("classic", seed=1)
    assert (len(game.view().hand), fact(game, "cards"), fact(game, "turn")) == (14, 13, 1)


def test_the_lead_is_over_the_best_other_total():
    match = Match("classic", 3, seed=1)
    while len(match.finished_games) < 2:
        match.step_with("greedy")
    own, *others = match.game.view().totals
    assert own - max(others) == fact(match.game, "lead") != 0
    assert fact(match.game, "rounds_played") == 2


@pytest.mark.parametrize("seed", range(6))
def test_no_fact_tells_of_hidden_cards(seed):
    for index, game in enumerate(steps(mixed_game(seed, turn_limit=16), seed)):
        if index % 5 == 0 and not game.is_over and game.view().phase == "play":
            seen, other = (of_cards(one, " ".join(CARD_NAMES)) for one in (game, game.resample()))
            assert all((seen[name] == other[name]).all() for name in FACTS)


@pytest.mark.parametrize(("rules", "seed"), [("classic", 14), ("classic", 21), ("raeuber", 0)])
def test_the_distance_is_0_exactly_where_the_hand_can_go_out(rules, seed):
    game, seen = Game(rules, seed=seed), []
    while not game.is_over:
        facts = Facts.of(game.views())
        seen.append((facts["distance"][0], facts["cards_left"][0]))
        game.step_with("counter")
    assert seen[-1] == (0, 0) and all(min(left, 1) <= distance <= left for distance, left in seen)


@pytest.mark.parametrize(("hand", "without"), [("JH QH KH AH * 2C", 1), ("QH KH AH * 2C 5S", 0)])
def test_an_opening_may_need_its_joker(hand, without):
    game = do(at("classic", [hand, "4D 6D JS"], opened=[False, False], stock="9D"), "draw")
    facts = of_cards(game, "2C")
    assert (facts["can_open"][0], facts["can_open_without_joker"][0]) == (1, without)
