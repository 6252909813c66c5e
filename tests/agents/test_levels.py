"""The five levels: their order, their names, and the moves that none of them makes."""

from itertools import pairwise

import numpy as np
import pytest

from agents import load_player
from agents.levels import LEVELS
from agents.spec import parse_player
from romme_env import Game, InputError, WithHabit, load_rules, play_deals, rotations
from tests.support.blunders import blunders_of

TABLES = {"classic": 2, "drov": 3, "schmidt": 2, "ass": 3, "raeuber": 2, "pik-dame": 2}


def duel(player, opponent, rules, deals):
    """The player's mean margin and share of wins."""
    seatings = np.array(rotations([0] + [1] * (TABLES[rules] - 1)))
    lineup = [load_player(player), load_player(opponent)]
    result = play_deals(lineup, seatings, deals, rules, stream="tuning")
    return result.margins[:, seatings == 0].mean(), result.won[:, seatings == 0].mean()


@pytest.mark.parametrize(("rules", "deals"), [("classic", 300), ("drov", 100), ("schmidt", 200)])
def test_each_level_outscores_the_one_below(rules, deals):
    assert list(LEVELS) == [f"level-{number}" for number in range(1, 6)]
    for below, level in pairwise(LEVELS):
        assert duel(level, below, rules, deals)[0] > 0, level


def test_the_lowest_level_wins_three_rounds_in_ten_against_greedy():
    assert 0.25 < duel("level-1", "greedy", "classic", 500)[1] < 0.35


@pytest.mark.parametrize("level", LEVELS)
def test_no_level_makes_a_silly_move(level):
    player = load_player(level)
    for rules, seats in TABLES.items():
        assert set(blunders_of(player, rules, seats, 12)) == {"goings-out"}, rules


def test_the_watcher_sees_each_silly_move():
    seen = blunders_of("random", load_rules(turn_limit=100), 2, 10)
    assert {"passed a going-out", "threw a joker", "threw back a pickup"} <= set(seen)


def played_turn(player, rules, hand, pile):
    position = {"rules": rules, "hands": [hand, "2C 9S KD"], "opened": [True, True], "turn": 8}
    table = [{"owner": 0, "cards": "AC AS AD"}, {"owner": 1, "cards": "QC QS QD"}]
    game = Game.from_position(position | {"table": table, "pile": pile, "stock": "4S 4D"})
    while not game.is_over and game.to_move == 0:
        game.step_with(player)
    return game


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("rules", "hand", "pile"),
    [
        ("classic", "7H 8H KC", "2D 9H"),
        ("classic", "7H 8H 9H", "2D KC"),
        # The longest first meld would take the 6H that the pile's sixes need.
        ("pik-dame", "6H 7H 8H KC", "6C 6S 9H"),
    ],
)
def test_a_level_goes_out_however_much_it_overlooks(level, rules, hand, pile):
    assert played_turn(load_player(f"{level}:oversight=100"), rules, hand, pile).winner == 0


def test_the_top_level_plays_as_the_agent():
    top, agent = (
        play_deals([load_player(name), "greedy"], [[0, 1]], 100).margins
        for name in ("level-5", "pretrained")
    )
    assert (top == agent).all()


def test_the_casual_player_opens_at_once():
    player = load_player("level-2")
    as_it_is, urged = (
        play_deals([one], [[0, 0]], 50).opening_turn
        for one in (player, WithHabit(player, "open_at_once"))
    )
    assert (as_it_is == urged).all()


def test_a_seed_fixes_the_games_whatever_the_batches():
    lineup = [load_player("level-1"), load_player("level-3")]
    together = play_deals(lineup, [[0, 1]], 12).margins
    alone = [play_deals(lineup, [[0, 1]], [deal]).margins[0] for deal in range(12)]
    assert (together == alone).all()


def test_levels_have_fingerprints_of_their_own():
    names = [*LEVELS, "pretrained", "level-2:oversight=40"]
    prints = [parse_player(name).fingerprint() for name in names]
    assert None not in prints and len(set(prints)) == len(names)
    assert parse_player("Level-2").fingerprint() == prints[1]


def test_a_level_is_a_base_for_search_and_strategies(tmp_path):
    (tmp_path / "late.toml").write_text(
        'base = "level-2"\n[[habit]]\nnever = "open"\nwhen = "turn < 6"'
    )
    late = play_deals([load_player(tmp_path / "late.toml"), "random"], [[0, 1]], 20)
    free = play_deals([load_player("level-2"), "random"], [[0, 1]], 20)
    assert late.opening_turn[..., 0].mean() > free.opening_turn[..., 0].mean()
    search = load_player("search:playouts=50,base=level-1")
    assert played_turn(search, "classic", "7H 8H KC", "2D 9H").winner == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("level3", "did you mean 'level-3'"),
        ("Level 2", "did you mean 'level-2'"),
        ("level-6", "did you mean 'level-5'"),
        ("level-2:oversight=101", "level-2:oversight=101: oversight must be from 0 to 100"),
        ("level-2:oversite=1", "did you mean 'oversight'"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(InputError, match=message):
        parse_player(name)


def test_a_joker_on_the_pile_is_never_overlooked():
    games = [
        game for seed in range(200) if (game := Game("schmidt", seed=seed)).view().pile == ["*"]
    ]
    player = load_player("level-1:oversight=100")
    for game in games:
        game.step_with(player)
    assert len(games) > 5 and all(game.view().picked == "*" for game in games)
