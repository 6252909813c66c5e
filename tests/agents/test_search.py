import subprocess
import sys

import numpy as np
import pytest

from agents.model.agent import Agent
from agents.model.experience import Experience
from agents.model.network import Network
from agents.search import Search, playouts
from agents.search.ranking import Bar, Final, rank
from agents.statistics import mean_of
from romme_env import PRESETS, Bot, Game, Turn, action_name, load_rules
from romme_lab.tournament import tournament
from tests.support.early_games import after, early_games
from tests.support.paths import ROOT
from tests.support.positions_by_hand import at


def move(player, game):
    return player.act(game.views(), game.action_mask()[None])[0]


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


def test_successive_elimination_finds_a_real_lead_and_distrusts_luck():
    def winners(means):
        def margins(chosen, count):
            return means[chosen, None] + generator.normal(0, 30, (len(chosen), count))

        chosen = [rank(margins, range(4), 1000).lines[0] for _ in range(200)]
        return np.bincount(chosen, minlength=4)

    generator = np.random.default_rng(0)
    assert winners(np.array([0, -3, 15, -3]))[2] > 185
    assert winners(np.array([0, -3, -3, -3]))[0] > 175


def test_in_a_final_the_first_line_yields_only_to_a_clear_lead():
    def firsts(means):
        def margins(chosen, count):
            return means[chosen, None] + generator.normal(0, 30, (len(chosen), count))

        final = Final(samples=200, finalists=4)
        return [rank(margins, range(9), 900, Bar(1.0), final).lines[0] for _ in range(200)]

    generator = np.random.default_rng(0)
    assert firsts(np.zeros(9)).count(0) >= 194
    assert firsts(np.eye(9)[5] * 20).count(5) >= 190


def test_intervals_allow_for_samples_that_repeat():
    generator, covered = np.random.default_rng(0), []
    for _ in range(1000):
        origins = generator.choice(100, 100, p=generator.dirichlet(np.ones(100)))
        margins = (generator.normal(0, 20, 100)[origins] + generator.normal(0, 10, 100))[None]
        clustered = playouts.by_cluster(margins, origins)
        assert clustered.mean() == pytest.approx(margins.mean())
        covered.append([one.low < 0 < one.high for one in map(mean_of, (*margins, *clustered))])
    naive, robust = np.mean(covered, axis=0)
    assert naive < 0.85 and 0.93 < robust < 0.98


@pytest.mark.parametrize("budget", [50, 333])
def test_the_budget_holds_for_each_move(budget, monkeypatch):
    def counted(lines, samples, player):
        spent[-1] += len(lines) * len(samples)
        return np.arange(len(lines))[:, None] + np.zeros(len(samples))  # no candidate drops out

    spent, game = [], Game(seed=0)
    monkeypatch.setattr(playouts, "margins_after", counted)
    while not game.is_over:
        spent.append(0)
        move(Search("greedy", budget), game)
        game.step_with("greedy")
    assert 0.7 * budget < max(spent) <= budget


def test_hidden_cards_change_no_playout(monkeypatch):
    def noted(*arguments, **options):
        values[-1].append(play_out(*arguments, **options).tolist())
        return np.array(values[-1][-1])

    play_out, values = playouts.margins_after, []
    monkeypatch.setattr(playouts, "margins_after", noted)
    game = after(17)
    twin = game.resample(seed=1)
    twin._state["key"], twin._state["decisions"] = game._state["key"], game._state["decisions"]
    assert (twin.hidden_state() != game.hidden_state()).any()
    for one in (game, twin):
        values.append([])
        move(Search("counter", 50), one)
    assert values[0] == values[1] != []


@pytest.mark.parametrize("preset", PRESETS)
def test_search_moves_legally(preset):
    for game in early_games(preset):
        assert game.action_mask()[move(Search("greedy", 50), game)]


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


def test_a_networks_value_judges_only_playouts_that_last_long():
    class Noting(Agent):
        def assess(self, views, masks):
            turns.extend(view.turn for view in views)
            return super().assess(views, masks)

    game, turns = Game(seed=0), []
    action = move(Search(Noting(Network(8), Experience([game.rules], None), "untrained"), 50), game)
    assert game.action_mask()[action]
    assert turns[0] == 0  # asked once, for the moves that are worth a try
    assert min(turns[1:]) == playouts.LAPS * game.seats


def test_a_bases_whole_turn_is_played_unless_another_move_is_better():
    class Thrower:
        def __init__(self, choose):
            self.choose = choose

        def act(self, views, masks):
            return [Turn(view.table, self.choose(view.hand)) for view in views]

    # The round ends with this turn, so the dearest card is the one to throw.
    game = at("classic", ["2C KS", "4S 9D"], {"turn_limit": 13}, opened=[True, True], stock="3D")
    game.step("draw")
    assert move(Search(Thrower(max), 400), game) == Turn([], "KS")
    assert action_name(move(Search(Thrower(min), 400), game)) == "discard KS"


def test_a_tournament_with_search_repeats_itself():
    names, rules = ["search:base=greedy,playouts=50", "greedy"], load_rules(turn_limit=8)
    first, second = (tournament(names, rules, games=4, workers=1) for _ in range(2))
    assert first == second and first["players"][0]["margin"] != 0


def test_search_on_a_bot_imports_no_torch():
    script = """
import sys
from romme_env import Game
from agents.spec import load_player
Game(seed=0).step_with(load_player("search:playouts=50"))
print("torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr


class Stubborn:
    """Plays as `greedy`, but never takes the card on offer, and is this sure of its moves."""

    def __init__(self, doubt):
        self.doubt = doubt

    def act(self, views, masks):
        usual = Bot("greedy").act(views, masks)
        return np.where(masks[:, 0], 0, usual)

    def assess(self, views, masks):
        chances = masks * self.doubt
        chances[np.arange(len(masks)), self.act(views, masks)] = 1
        return chances, np.zeros(len(masks))


def before_a_draw():
    position = {"hands": ["2H 3H 4H 7S 8S KC", "2C 5D 9H JD QS"], "pile": "9S", "turn": 4}
    return Game.from_position(position | {"rules": "classic", "opened": [False, False]})


def test_search_takes_the_card_that_goes_out_however_sure_an_agent_is():
    assert action_name(move(Search(Stubborn(1e-6), 200), before_a_draw())) == "pickup"


@pytest.mark.parametrize(("doubt", "action"), [(0.5, "pickup"), (1e-6, "draw")])
def test_a_small_lead_outweighs_only_an_agent_in_doubt(doubt, action, monkeypatch):
    def five_points_ahead(lines, samples, player):
        return np.repeat(5.0 * np.array(lines), len(samples), axis=1)

    monkeypatch.setattr(playouts, "margins_after", five_points_ahead)
    assert action_name(move(Search(Stubborn(doubt), 200), before_a_draw())) == action
