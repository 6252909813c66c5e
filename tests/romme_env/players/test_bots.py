import shutil
from pathlib import Path

import numpy as np
import pytest

from romme_env import (
    PRESETS,
    Bot,
    Game,
    InputError,
    load_rules,
    play_deals,
    rotations,
)
from romme_env.core.files import read_json
from romme_env.engine.bots.strategy import Weights
from romme_env.players import expert_weights
from romme_env.players.expert_weights import FILE, tuned_weights

FULL_HAND = "2C 5C 9C 3D 6D JD 4S 7S QS"


def position(hand, stock="2D", opponent=FULL_HAND, opened=False, turn=2, **more):
    hands = {"hands": [hand, opponent], "opened": [opened, bool(more.get("table"))]}
    defaults = {"rules": "classic", "pile": "AD", "stock": stock, "turn": turn}
    return Game.from_position(defaults | hands | more)


def laid_by(name, game):
    game.step("draw")
    size = game.view(0).hand_sizes[0]
    while game.to_move == 0 and not game.is_over:
        game.step_with(Bot(name))
    return size - game.view(0).hand_sizes[0] - 1


def discard_of(name, game):
    game.step("draw")
    while game.to_move == 0:
        game.step_with(Bot(name))
    return game.position()["pile"].split()[-1]


def margins(player, opponent, rules, deals, seats=2):
    seatings = rotations([0] + [1] * (seats - 1))
    result = play_deals([player, opponent], seatings, deals, rules, seed=11)
    return result.margins[:, np.array(seatings) == 0].mean(axis=1)


def assert_outscores(*arguments):
    values = margins(*arguments)
    assert values.mean() > 2 * values.std() / np.sqrt(len(values))


OPENING = "10H JH QH KH 2C 5S 8D 9S"
TABLE = [{"owner": 1, "cards": "4H 5H 6H"}]


@pytest.mark.parametrize("bot", ["greedy", "counter", "expert"])
@pytest.mark.parametrize(
    ("parameters", "hand", "more", "laid"),
    [
        ("open_after=0", OPENING, {}, 4),
        ("open_after=2", OPENING, {}, 0),
        ("open_after=2", OPENING, {"turn": 4}, 4),
        ("wait_for_hand_romme=true", OPENING, {"turn": 30}, 0),
        ("wait_for_hand_romme=true", OPENING, {"opponent": "2S 9C 4D"}, 4),
        ("wait_for_hand_romme=true,give_up=2", OPENING, {"opponent": "2S 9C 4D"}, 0),
        ("wait_for_hand_romme=true", "10H JH QH KH", {}, 4),
        ("wait_for_hand_romme=true", OPENING, {"turn": 30, "options": {"turn_limit": 33}}, 0),
        ("wait_for_hand_romme=true", OPENING, {"turn": 30, "options": {"turn_limit": 32}}, 4),
        ("hold_melds=0", OPENING, {"opened": True}, 4),
        ("hold_melds=9", OPENING, {"opened": True}, 0),
        ("hold_jokers=0", "QC KC * 5S 8D 9H", {"opened": True}, 3),
        ("hold_jokers=9", "QC KC * 5S 8D 9H", {"opened": True}, 0),
        ("hold_lay_offs=0", "7H 5S 8D KC", {"opened": True, "table": TABLE}, 1),
        ("hold_lay_offs=9", "7H 5S 8D KC", {"opened": True, "table": TABLE}, 0),
    ],
)
def test_a_parameter_holds_cards_back_until_its_turn_or_the_end(bot, parameters, hand, more, laid):
    no_holds = dict.fromkeys(["open_after", "hold_melds", "hold_jokers", "hold_lay_offs"], "0")
    given = no_holds | dict(item.split("=") for item in parameters.split(","))
    name = f"{bot}:{','.join(f'{key}={value}' for key, value in given.items())}"
    assert laid_by(name, position(hand, **more)) == laid


@pytest.mark.parametrize("bot", ["greedy", "counter", "expert"])
@pytest.mark.parametrize(("top", "first"), [("KH", "pickup"), ("4D", "draw")])
def test_a_bot_picks_up_the_card_that_makes_its_opening(bot, top, first):
    game = position("10H JH QH 2C 7S 9D", pile=top)
    game.step_with(Bot(bot))
    assert game.record()["turns"][0]["actions"] == [first]


def test_greedy_discards_the_least_connected_card_unless_it_sheds():
    hand = "KC KD 5H 6H 3S"
    assert discard_of("greedy", position(hand, stock="7D")) == "7D"
    assert discard_of("greedy:shed_after=0", position(hand, stock="2D"))[0] == "K"


@pytest.mark.parametrize("bot", ["counter", "expert"])
@pytest.mark.parametrize(("dead", "thrown"), [("9H 9H 9S 9S", "9"), ("8H 8H 8S 8S", "8")])
def test_a_pair_whose_outs_are_gone_is_broken_first(bot, dead, thrown):
    pairs = {"9": "9C 9D 3H 4H", "8": "8C 8D 3H 4H"}[thrown]
    game = position(f"{pairs} QS", stock="KS", pile=f"{dead} AD")
    assert discard_of(bot, game)[0] == thrown
    assert discard_of("greedy", position(f"{pairs} QS", stock="KS", pile=f"{dead} AD")) == "QS"


def test_the_counter_keeps_what_an_opponent_was_seen_to_want():
    def game():
        known = [["", "JD QD"], ["", ""]]
        return position("5H 6H 8S", stock="KD", opponent="JD QD 2C 5C 9C 4S", known=known)

    assert discard_of("counter:watch=false", game()) == "KD"
    assert discard_of("counter", game()) == "8S"


def test_random_is_uniform_over_the_legal_actions():
    counts = {}
    for seed in range(600):
        game = position("2C 7S", stock="KD", seed=seed)
        game.step("draw")
        game.step_with(Bot("random"))
        name = game.record()["turns"][0]["actions"][-1]
        counts[name] = counts.get(name, 0) + 1
    assert len(counts) == 3 and min(counts.values()) > 160


@pytest.mark.parametrize("preset", PRESETS)
def test_every_baseline_outscores_random(preset):
    rules = load_rules(preset, turn_limit=24)
    for bot in ("greedy", "counter", "expert"):
        assert margins(bot, "random", rules, 6, rules.seats(rules.min_players)).mean() > 0


@pytest.mark.parametrize(("rules", "deals"), [("classic", 6000), ("pik-dame", 1000)])
def test_the_counter_outscores_greedy(rules, deals):
    assert_outscores("counter", "greedy", rules, deals)


@pytest.mark.parametrize("opponent", ["counter", "counter:wait_for_hand_romme=true"])
def test_the_expert_outscores_the_counter_whether_it_holds_or_not(opponent):
    assert_outscores("expert", opponent, "classic", 500)


@pytest.mark.parametrize(("opened", "lays"), [([False, False], True), ([True, False], False)])
def test_the_expert_does_not_wait_among_several_waiters_in_royal(opened, lays):
    hands = {"hands": [OPENING, FULL_HAND, "3C 6C 10C 4D 7D QD"], "opened": [False, *opened]}
    table = TABLE if any(opened) else []
    game = Game.from_position(hands | {"rules": "royal", "table": table, "stock": "2D", "turn": 9})
    assert (laid_by("expert", game) > 0) == lays


def test_dear_jokers_do_not_tempt_the_expert_to_wait():
    usual, dear = (
        play_deals(["expert", "counter"], [[0, 1, 1]], 200, load_rules("classic", **options))
        for options in ({}, {"joker_penalty": 50})
    )
    assert (dear.opening_turn[..., 0] == usual.opening_turn[..., 0]).mean() > 0.95


def test_every_preset_has_all_of_the_experts_weights():
    tuned = read_json(FILE)
    assert set(tuned) == set(PRESETS)
    assert all(set(weights) == set(Weights.dtype.names) for weights in tuned.values())


def test_saving_weights_changes_only_their_preset(tmp_path, monkeypatch):
    before, weights = read_json(FILE), tuned_weights("drov")
    monkeypatch.setattr(expert_weights, "FILE", Path(shutil.copy(FILE, tmp_path)))
    try:
        expert_weights.save_weights("classic", weights)
        assert read_json(expert_weights.FILE) == before | {"classic": before["drov"]} != before
    finally:
        tuned_weights.cache_clear()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("countr", "did you mean 'counter'"),
        ("counter:open_afer=2", "did you mean 'open_after'"),
        ("counter:open_after=-1", "open_after"),
        ("counter:open_after", "name=value"),
        ("random:open_after=1", "random has no parameter"),
    ],
)
def test_a_wrong_name_or_parameter_is_named(name, message):
    with pytest.raises(InputError, match=message):
        Bot(name)
