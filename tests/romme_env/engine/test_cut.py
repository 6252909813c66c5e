"""`cut_cards`: who keeps how many jokers, and that everyone knows."""

import numpy as np
import pytest

from romme_env import Batch, Game, InputError, Match, load_rules, observation_field
from tests.referee.cutting import chances_to_keep, cutting_seat
from tests.support.invariants import check, everything
from tests.support.playing import appearances, played


def shown_jokers(game):
    """By seat, what the next seat has seen of the deal."""
    return [
        game.history((seat + 1) % game.seats).count(("deal", seat, "*"))
        for seat in range(game.seats)
    ]


def lucky_cut(rules, players=None, jokers=1):
    games = (Game(rules, players, seed) for seed in range(5000))
    return next(game for game in games if sum(shown_jokers(game)) == jokers)


@pytest.mark.parametrize(
    ("preset", "players", "seat"),
    [
        ("schmidt", 2, 0),
        ("ass", 5, 3),
        ("classic", 2, 1),
        ("classic", 4, 3),
        ("drov", 3, 1),
        ("drov", 4, 2),
    ],
)
@pytest.mark.parametrize("jokers", [1, 2])
def test_everyone_sees_what_the_player_on_the_dealers_right_keeps(preset, players, seat, jokers):
    rules = load_rules(preset, cut_cards=3, turn_limit=10)
    game = lucky_cut(rules, players, jokers)
    assert shown_jokers(game)[seat] == jokers and seat == cutting_seat(rules.model_dump(), players)
    assert game.view(0).hand_sizes == Game(preset, players).view(0).hand_sizes
    check(game)
    for observer in range(game.seats):
        assert game.view(observer).known[seat - observer] == ["*"] * jokers
        for seed in range(5):
            assert game.resample(observer, seed).view(seat).hand.count("*") >= jokers
    assert appearances(Game.from_position(game.position())) == appearances(game)
    assert game.record()["cut"] == {"seat": seat, "jokers": jokers}
    for moment in (game.copy(), played(game, 0)):
        twin = Game.from_record(moment.record())
        assert (everything(twin), twin.record()) == (everything(moment), moment.record())
        assert twin.history(0) == moment.history(0)


@pytest.mark.parametrize(
    "options", [{"cut_cards": 1}, {"cut_cards": 3}, {"cut_cards": 3, "jokers": 2, "hand_size": 1}]
)
def test_the_cut_and_the_deal_after_it_are_fair(options):
    rules, deals = load_rules("drov", **options), 10_000
    seen = Batch(rules, players=4, num_games=deals, seed=0).reset().observations
    known = observation_field(seen, "known")
    kept, chances = known[:, 2, -1].astype(int), np.array(chances_to_keep(rules.model_dump()))
    assert known.sum() == kept.sum()
    counts = np.bincount(kept, minlength=len(chances))
    assert (abs(counts - deals * chances) <= 4 * np.sqrt(deals * chances)).all()
    dealt = observation_field(seen, "hand")[:, -1]
    for jokers in (0, 1):
        hands = dealt[kept == jokers]
        expected = rules.hand_size * (rules.jokers - jokers) / (104 + rules.jokers - jokers)
        assert abs(hands.mean() - expected) <= 4 * np.sqrt(expected / len(hands))


def test_a_cut_without_a_joker_leaves_the_deal_as_it_was():
    records = [Game(load_rules("drov", cut_cards=3), seed=seed).record() for seed in range(30)]
    is_same = [
        one["deck"] == Game("drov", seed=n).record()["deck"] for n, one in enumerate(records)
    ]
    assert is_same == ["cut" not in one for one in records] and len(set(is_same)) == 2


def test_a_resumed_match_cuts_as_the_original_does():
    rules = load_rules("drov", cut_cards=3, match_rounds=30, turn_limit=1)
    match = Match(rules, 4, seed=1)
    twin = Match.from_record(match.record())
    for one in (match, twin):
        while not one.is_over:
            one.step_with("greedy")
    record = match.record()
    assert twin.record() == record == Match.from_record(record).record()
    assert {one["cut"]["seat"] for one in record["rounds"] if "cut" in one} == {2}


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ({"seat": 0, "jokers": 1}, "seat 0 is not on the dealer's right"),
        ({"seat": 1, "jokers": 3}, "jokers = 3, but cut_cards = 2"),
        ({"seat": 1, "jokers": 2}, "must begin with what it kept"),
    ],
)
def test_a_record_with_an_impossible_cut_is_refused(cut, message):
    record = lucky_cut(load_rules("drov", cut_cards=2)).record()
    with pytest.raises(InputError, match=f"cut: .*{message}"):
        Game.from_record(record | {"cut": cut})


def test_a_match_knows_whether_its_dealer_sits_out():
    rules = load_rules("drov", cut_cards=3)
    records = (Match(rules, 3, seed).record() for seed in range(100))
    record = next(one for one in records if "cut" in one["rounds"][0])
    with pytest.raises(InputError, match="round 1: cut: seat 1 is not on the dealer's right"):
        Match.from_record(record | {"people": 4})
