import subprocess
import sys

import numpy as np
import pytest

from agents import search
from agents.model.agent import Agent
from agents.model.network import Network
from agents.search import Search, race
from romme_env import PRESETS, Bot, Game, InputError, Turn, action_name, load_rules
from romme_env.core import rounds
from romme_env.core.views import View
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.sim.beliefs import ripen
from romme_env.sim.driver import Driver
from romme_lab.players.resolving import resolve_player
from romme_lab.tournament import tournament
from tests.support.paths import ROOT


def after(decisions, rules="classic", seed=0, players=None):
    game, bot = Game(rules, players, seed), Bot("counter")
    for _ in range(decisions):
        if not game.is_over:
            game.step_with(bot)
    return game


def move(player, game):
    return player.act(game.views(), game.action_mask()[None])[0]


def ripened(game, count):
    driver = Driver(game.rules, game.seats, "round", count, [None])
    first, keys = np.zeros(count, np.int64), np.arange(count)
    calls.determinize(workspace(game.rules), game._look(None), first, keys, driver.games)
    raw = rounds.copy_rounds(driver.games)
    ripen(game.view(), driver, Bot("counter"), np.random.default_rng(0))
    return raw, driver.games


def test_search_does_not_hand_the_opponent_the_last_card_that_it_needs():
    game = Game.from_position(
        {
            "rules": "classic",
            "options": {"jokers": 0},
            "hands": ["KH 5C", "KS KD"],
            "opened": [True, True],
            "table": [{"owner": 0, "cards": "6S 7S 8S"}, {"owner": 1, "cards": "10C 10D 10H"}],
            "pile": "4H",
            "stock": "5D",
            "turn": 10,
            "known": [["", "KS KD"], ["", ""]],
        }
    )
    game.step("draw")
    assert action_name(move(Bot("greedy"), game)) == "discard KH"
    assert action_name(move(Search("greedy", 4000), game)) != "discard KH"


def test_the_race_finds_a_real_lead_and_distrusts_luck():
    def winners(means):
        def margins(chosen, keys):
            return means[chosen, None] + generator.normal(0, 30, (len(chosen), len(keys)))

        return np.bincount([race(margins, 4, 1000, seed) for seed in range(200)], minlength=4)

    generator = np.random.default_rng(0)
    assert winners(np.array([0, -3, 15, -3]))[2] > 185
    assert winners(np.array([0, -3, -3, -3]))[0] > 175


@pytest.mark.parametrize("budget", [50, 333])
def test_the_budget_holds_for_each_move(budget, monkeypatch):
    def counted(view, lines, player, keys, **options):
        spent[-1] += len(lines) * len(keys)
        return np.arange(len(lines))[:, None] + 0.0 * keys  # no rival drops out

    spent, game = [], Game(seed=0)
    monkeypatch.setattr(search, "play_out", counted)
    while not game.is_over:
        spent.append(0)
        move(Search("greedy", budget), game)
        game.step_with("greedy")
    assert 0.7 * budget < max(spent) <= budget


def test_hidden_cards_change_no_playout(monkeypatch):
    def noted(*arguments, **options):
        values[-1].append(play_out(*arguments, **options).tolist())
        return np.array(values[-1][-1])

    play_out, values = search.play_out, []
    monkeypatch.setattr(search, "play_out", noted)
    game = after(17)
    twin = game.resample(seed=1)
    twin._state["key"], twin._state["decisions"] = game._state["key"], game._state["decisions"]
    assert (twin.hidden_state() != game.hidden_state()).any()
    for one in (game, twin):
        values.append([])
        move(Search("counter", 50), one)
    assert values[0] == values[1] != []


@pytest.mark.parametrize("preset", PRESETS)
def test_ripe_guesses_fit_the_view_and_search_moves_legally(preset):
    for decisions in (12, 13, 26):
        game = after(decisions, preset, seed=3)
        if game.is_over:
            continue
        raw, ripe = ripened(game, 3)
        assert (raw["hands"] != ripe["hands"]).any()
        seats = np.full(3, game.to_move)
        for record in rounds.look(game.rules, ripe, np.arange(3), seats):
            for field in ("hand", "hand_sizes", "known", "unseen", "table", "pile", "stock_size"):
                assert getattr(View(game.rules, record), field) == getattr(game.view(), field)
        for guess in ripe:
            stock = np.bincount(guess["stock"][: guess["stock_size"]], minlength=53)
            held = guess["hands"][: game.seats] - guess["known"][game.to_move, : game.seats]
            held[game.to_move] = 0
            assert held.min() >= 0 and (stock + held.sum(0) == game._look(None)["unseen"]).all()
        game.step_with(Search("greedy", 50))


def test_ripe_hands_hold_more_melds_than_random_ones():
    game, waiter = (
        Game(load_rules(opening_points=1000, hand_romme_waives_opening=False), seed=2),
        Bot("counter"),
    )
    while game.view().turn < 12:
        game.step_with(waiter)
    seats = np.full(200, 1 - game.to_move)
    raw, ripe = (
        rounds.look(game.rules, games, np.arange(200), seats)["melded"].sum(1).mean()
        for games in ripened(game, 200)
    )
    assert ripe > raw + 1


def test_a_base_with_a_memory_never_sees_an_imagined_game():
    class Diarist:
        def __init__(self):
            self.hands = []

        def reset(self, slots):
            self.hands.clear()

        def act(self, views, masks):
            self.hands += [view.hand for view in views]
            return Bot("greedy").act(views, masks)

    base, game = Diarist(), after(8)
    move(Search(base, 50), game)
    assert base.hands == [game.view().hand]


def test_the_base_may_be_a_network_or_answer_with_whole_turns():
    class Thrower:
        def act(self, views, masks):
            return [
                Turn(view.table, min(set(view.hand) - {"*"})) if view.phase == "play" else "draw"
                for view in views
            ]

    rules = load_rules(turn_limit=6)
    for base in (Agent(Network(8), [rules], "untrained"), Thrower()):
        game, player = Game(rules, seed=0), Search(base, 50)
        while game.view().turn < 3:
            game.step_with(player)


def test_a_tournament_with_search_repeats_itself():
    names, rules = ["search:base=greedy,playouts=50", "greedy"], load_rules(turn_limit=8)
    first, second = (tournament(names, rules, games=4, workers=1) for _ in range(2))
    assert first == second and first["players"][0]["margin"] != 0


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("search", "expert,playouts=1000"),
        ("Search:playouts=70", "expert,playouts=70"),
        ("search:playouts=70, base = greedy", "greedy,playouts=70"),
        (
            "search:base=counter:open_after=5,playouts=70,give_up=1",
            "counter:open_after=5,give_up=1,playouts=70",
        ),
    ],
)
def test_names(text, name):
    assert resolve_player(text).name == f"search:base={name}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search:bse=greedy", "did you mean 'base'"),
        ("search:greedy", "write base=greedy"),
        ("search:base=gredy", "did you mean 'greedy'"),
        ("search:playouts=many", "playouts must be a whole number"),
        ("search:playouts=1", "playouts must be from 50"),
        ("search:playouts=60,playouts=70", "each parameter once"),
        ("search:base=search", "cannot be search"),
    ],
)
def test_bad_names(text, message):
    with pytest.raises(InputError, match=message):
        resolve_player(text)


def test_search_on_a_bot_imports_no_torch():
    script = """
import sys
from romme_env import Game
from romme_lab.players import resolve_player
Game(seed=0).step_with(resolve_player("search:playouts=50"))
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
