"""What the agent reads. test_hidden_cards.py shows that it holds nothing hidden."""

import numpy as np
import pytest

from romme_env import CARD_NAMES, FEATURE_NAMES, Game, Match, load_rules, observation_field
from romme_env.core.features import hidden_hands
from romme_env.core.observations import rule_inputs
from romme_env.engine.observe.features.table import Privileged, Summary, Token
from romme_env.sim.rewards import WinChance, reward_scale
from tests.referee.scoring import hand_points
from tests.support.features import after_drawing, features_of


@pytest.mark.parametrize("record", [Token, Summary, Privileged])
def test_every_input_has_a_name_and_a_meaning(record):
    entries = record.entries()
    assert len(entries) * 4 == record.dtype.itemsize and all(entries.values())


def test_the_names_tell_what_the_columns_hold():
    game = after_drawing("4H 5H 6H 9H 9C 9C", "KS")
    (seen,) = game.views().features(game.action_mask()[None])
    cards = observation_field(seen, "cards")
    nine = dict(zip(FEATURE_NAMES["cards"], cards[CARD_NAMES.index("9C")], strict=True))
    summary = dict(zip(FEATURE_NAMES["summary"], observation_field(seen, "summary"), strict=True))
    rules = dict(zip(FEATURE_NAMES["rules"], observation_field(seen, "rules"), strict=False))
    assert {CARD_NAMES[card] for card in np.flatnonzero(cards.any(axis=1))} == set(game.view().hand)
    assert (nine["kept_twice"], nine["melded"], nine["unseen"], nine["may_play"]) == (1, 0, 0, 0)
    assert (nine["sets.loose_outs"], nine["runs.loose_outs"]) == (4 / 4, 0)
    assert (summary["hand.kept"], summary["hand.loose"]) == (7 / 7 - 1, 4 / 4 - 1)
    assert summary["counters.hand_sizes[1]"] == pytest.approx(1 / 13)
    assert (rules["opening_points"], rules["joker_limit=half"], rules["wrap"]) == (1, 1, 0)
    assert np.array_equal(observation_field(seen, "rules"), rule_inputs(game.rules))
    assert np.array_equal(observation_field(seen, "action_mask"), game.action_mask())


@pytest.mark.parametrize(
    ("rules", "hand", "is_meld"),
    [
        ("classic", "2H 3H", True),
        ("classic", "QH KH", True),
        ("classic", "KH 2H", False),
        ("royal", "KH 2H", True),
    ],
)
def test_an_ace_has_the_neighbours_that_the_rules_give_it(rules, hand, is_meld):
    features = features_of(after_drawing(hand, "AH", rules))
    runs_in_hand = features.tokens[:, FEATURE_NAMES["cards"].index("runs.kept")]
    assert runs_in_hand.tolist() == [is_meld] * 3


@pytest.mark.parametrize(
    ("hand", "distance"),
    [
        ("4H 5H 6H", 0),
        ("4H 5H *", 0),
        ("4H 5H KC", 1),
        ("4H 9S KC", 2),
        ("4H 5H 6H 9S 9C 2D", 1),
    ],
)
def test_the_distance_is_the_cards_still_to_exchange(hand, distance):
    position = {"rules": "schmidt", "hands": [hand, "2C"], "pile": "JD", "turn": 4}
    assert features_of(Game.from_position(position)).summaries[0, 0] * -3 == pytest.approx(distance)


@pytest.mark.parametrize(
    ("rules", "turn", "stock", "is_last"),
    [
        ("classic", 396, None, False),
        ("classic", 397, None, True),
        ("royal", 9, 4, False),
        ("royal", 9, 3, True),
        ("classic", 9, 3, False),  # its pile becomes a new stock
    ],
)
def test_the_agent_is_told_of_its_last_turn(rules, turn, stock, is_last):
    position = {"rules": rules, "hands": ["4H 9S", "2C", "3C"], "turn": turn, "to_move": 0}
    game = Game.from_position(position)
    if stock:
        cards = game.position()["stock"].split()
        parts = {"stock": " ".join(cards[:stock]), "pile": " ".join(cards[stock:])}
        game = Game.from_position(position | parts)
    before = features_of(game)
    game.step("draw")
    for features in (before, features_of(game)):
        assert (
            features.summaries[0, FEATURE_NAMES["summary"].index("end.is_last_own_turn")] > 0
        ) == is_last


def test_the_critic_foresees_who_draws_a_useful_card():
    def gains(stock):
        position = {"rules": "schmidt", "hands": ["4H 5H KC", "9S 9C 2D"], "pile": "JD", "turn": 4}
        game = Game.from_position(position | {"stock": stock})
        told = hidden_hands(game.views()._records, game._state, np.arange(1)).privileged_features()
        return told.reshape(4, -1)[:2, -3:].tolist()

    assert gains("6H QS 7D 9H AS 3C") == [[1, 1, 1], [0, 1, 1]]
    assert gains("9H 6H 7D QS AS 3C") == [[0, 0, 0], [0, 0, 0]]


def summary_of(game):
    return dict(zip(FEATURE_NAMES["summary"], features_of(game).summaries[0], strict=True))


def test_the_best_turn_knows_that_a_swapped_joker_lets_the_hand_go_out():
    position = {"rules": "classic", "hands": ["6H 9S 10S", "2C 3C"], "opened": [True, True]}
    game = Game.from_position(
        position | {"table": [{"owner": 1, "cards": "5H *6H 7H"}], "stock": "KD", "turn": 4}
    )
    game.step("draw")
    summary = summary_of(game)
    assert (summary["best.goes_out"], summary["best.cards_laid"]) == (3, 3 / 4)
    features = features_of(game)
    plays = features.tokens[:, FEATURE_NAMES["cards"].index("best_plays")]
    assert {CARD_NAMES[card] for card in features.cards[plays > 0]} == {"6H", "9S", "10S"}


@pytest.mark.parametrize("doubles", [True, False])
def test_the_stakes_follow_the_scoring(doubles):
    rules = load_rules("classic", hand_romme_doubles=doubles)
    position = {"rules": "classic", "options": {"hand_romme_doubles": doubles}, "turn": 4}
    summary = summary_of(Game.from_position(position | {"hands": ["KH QS 2D", "2C 3C"]}))
    assert summary["stakes.losing"] * reward_scale(rules) == pytest.approx(-22)
    assert summary["stakes.hand_romme"] == pytest.approx(
        3 * doubles * summary["stakes.going_out"], abs=1e-6
    )
    assert summary["stakes.their_hand_romme"] == pytest.approx(
        3 * doubles * summary["stakes.losing"], abs=1e-6
    )


def test_going_out_is_worth_the_mean_of_the_hands_that_it_could_be():
    game = Game("classic", seed=1)
    points = [
        hand_points(" ".join(one.view(1).hand), game.rules.model_dump())
        for one in game.view().samples(400, 0)
    ]
    assert 50 * summary_of(game)["stakes.going_out"] == pytest.approx(np.mean(points), abs=2)


def test_the_standing_shows_who_leads_a_match():
    match = Match(load_rules("classic", match_rounds=3), seed=2)
    assert summary_of(Game("classic", seed=2))["match.nearness"] == 0
    while len(match.finished_games) < 2:
        match.step_with("greedy")
    own, other = match.game.view().totals
    summary = summary_of(match.game)
    assert summary["match.nearness"] == 2
    assert np.sign(summary["match.lead"]) == np.sign(own - other) == -np.sign(summary["match.need"])


def test_the_last_round_of_a_match_pays_only_for_who_wins_it():
    before = np.array([[-60, 0]] * 4)
    after = before - np.array([[40, 0], [0, 50], [0, 70], [0, 200]])
    paid = WinChance(load_rules(match_rounds=3), 2).for_rounds(before, after, np.full(4, 3))
    assert paid[0, 0] == paid[1, 0] < 0 < paid[2, 0] == paid[3, 0]
    assert paid.sum(axis=1) == pytest.approx(0, abs=1e-6)
