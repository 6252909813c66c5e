import csv
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from agents.spec import runs_of
from agents.statistics import mean_of
from romme_env import Bot, Game, InputError, PlayerError, load_rules, play_deals, rotations
from romme_lab.tournament import tournament
from romme_lab.tournament.schedule import Schedule
from tests.support.memory import peak_bytes

OWN_BOTS = """
import random
from romme_env import Bot, Turn, action_name

class Simple:
    def __init__(self, answer="name", fail_at=None):
        self.answer, self.fail_at, self.seat, self.turn = answer, fail_at, None, 0

    def choose(self, view, mask):
        assert self.seat in (None, view.seat) and view.turn >= self.turn, "not a fresh instance"
        self.seat, self.turn = view.seat, view.turn
        if self.fail_at is not None and view.turn >= self.fail_at and "*" in view.hand:
            return "super-romme" if self.answer == "illegal" else 1 / 0
        action = int(mask.nonzero()[0][0 if view.phase == "draw" else -1])
        if self.answer == "turn" and view.phase == "play":
            return Turn(view.table, action_name(action).split()[1])
        return action if self.answer == "number" else action_name(action)

shared = random.Random(5)

class Dice:
    def choose(self, view, mask):
        return random.choice([random, shared]).choice(mask.nonzero()[0])

class Batched:
    def __init__(self, kind):
        self.act = Bot(kind).act

    def act(self, views, masks): ...

class Mute: ...
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my böts.py").write_text(OWN_BOTS, encoding="utf-8-sig", newline="\r\n")


def metrics(result):
    return [{key: row[key] for key in row if key != "name"} for row in result["players"]]


def test_metrics_are_those_of_the_deals():
    result = tournament(["counter", "random"], "schmidt", games=300, seed=4)
    played = play_deals(["counter", "random"], rotations([0, 1]), 150, "schmidt", seed=4)
    first = result["players"][0]
    for metric, values in [
        ("margin", played.margins),
        ("mean_score", played.scores),
        ("win_rate", played.won * 1.0),
    ]:
        by_deal = (values[:, 0, 0] + values[:, 1, 1]) / 2
        expected = mean_of(by_deal, extremes=(0, 1) if metric == "win_rate" else None)
        assert [first[metric], *first[f"{metric}_ci"]] == pytest.approx(list(expected))
    assert (result["games"], result["deals"]) == (300, 150)
    assert result["pairs"][0]["lead"] == pytest.approx(first["margin"])
    assert result["pairs"][0]["better"] == 0
    assert result["pairs"][0]["verdict"].startswith("counter outscores random")


def test_copies_of_the_second_fill_the_table():
    result = tournament(["random", "greedy"], "drov", players=4, games=100)
    one, rest = result["players"]
    assert (one["copies"], rest["copies"], result["seats"], result["games"]) == (1, 2, 3, 102)
    assert one["margin"] == pytest.approx(-2 * rest["margin"]) and one["margin_ci"][1] < 0
    assert one["win_rate"] + 2 * rest["win_rate"] + result["no_winner_rate"] == pytest.approx(1)
    assert result["pairs"][0]["verdict"].startswith("greedy outscores random")


def test_equal_players_are_exactly_level():
    result = tournament(["greedy", "greedy"], players=4, games=200)
    assert [row["margin_ci"] for row in result["players"]] == [[0, 0], [0, 0]]
    assert result["pairs"][0]["better"] is None
    assert "all 50 deals were level" in result["pairs"][0]["verdict"]


def test_no_difference_comes_with_the_largest_effect_left():
    result = tournament(["greedy", "greedy:hold_jokers=1"], games=40)
    low, high = result["pairs"][0]["lead_ci"]
    verdict = result["pairs"][0]["verdict"]
    assert low < 0 < high and verdict.startswith("No difference shown")
    assert f"up to {high:.2f} points a round better, or {-low:.2f} worse" in verdict


def test_rounds_without_a_winner_are_counted():
    result = tournament(["greedy", "counter"], load_rules("ass", turn_limit=2), games=20)
    assert result["no_winner_rate"] == 1 and result["players"][0]["win_rate"] == 0


def test_matches_are_won_by_someone():
    rules = load_rules("drov", match_rounds=4)
    result = tournament(["greedy", "random"], rules, players=4, games=40, episode="match")
    one, rest = result["players"]
    assert result["seats"] == 4 and result["no_winner_rate"] == 0
    assert one["win_rate"] + 3 * rest["win_rate"] == pytest.approx(1) and one["win_rate"] > 0.5


@pytest.mark.parametrize("players", [2, 3])
def test_a_round_robin_rates_the_players(players):
    result = tournament(["greedy", "random", "counter", "greedy"], players=players, games=600)
    ratings = [row["rating"] for row in result["players"]]
    assert sum(ratings) == pytest.approx(0, abs=1e-6) and len(result["pairs"]) == 6
    others = [row["rating_ci"][0] for row in result["players"] if row["name"] != "random"]
    assert result["players"][1]["rating_ci"][1] < min(others)
    assert [pair["better"] for pair in result["pairs"] if 1 in (pair["first"], pair["second"])] == [
        0,
        2,
        3,
    ]


def test_a_cross_table_cell_is_that_pair_s_own_tournament():
    robin = tournament(["greedy", "random", "counter"], games=300)
    alone = tournament(["greedy", "counter"], games=100)
    assert robin["pairs"][1]["lead_ci"] == pytest.approx(alone["players"][0]["margin_ci"])


def test_everyone_has_every_seat_and_every_neighbour():
    schedule = Schedule((1, 1, 1, 1), 4, seed=0)
    seated = schedule.seated(range(600))
    assert (np.sort(seated, 1) == np.arange(4)[:, None]).all()
    followers = Counter(np.roll(seated, -1, 2)[seated == 0].tolist())
    assert sorted(followers) == [1, 2, 3] and min(followers.values()) > 650
    assert (schedule.seated(range(250, 260)) == seated[250:260]).all()


def test_runs_take_turns_and_meet_all_of_the_other_method():
    schedule = Schedule((3, 3, 1), 2, seed=0)
    runs = schedule.playing_runs(range(300))
    assert np.bincount(runs[:, 0]).tolist() == [100] * 3 and len(np.unique(runs, axis=0)) == 9
    assert (schedule.playing_runs(range(100, 110)) == runs[100:110]).all()


def test_unlike_runs_widen_the_interval():
    result = tournament({"mixed": ["greedy", "random", "counter"], "base": "greedy"}, games=600)
    mixed = result["players"][0]
    margins = [run["margin"] for run in mixed["runs"]]
    assert mixed["name"] == "mixed" and mixed["margin"] == pytest.approx(np.mean(margins))
    assert margins[0] == 0 and margins[1] < -30
    assert mixed["margin_ci"][1] > 0 and result["pairs"][0]["better"] is None


def test_a_plus_joins_runs_unless_it_is_part_of_a_name():
    Path("lr+entropy").mkdir()
    assert runs_of("runs/a+runs/b") == ["runs/a", "runs/b"]
    assert runs_of("lr+entropy") == ["lr+entropy"]
    assert runs_of("a.py:A:x=1e+3,y=+2") == ["a.py:A:x=1e+3,y=+2"]


def test_it_plays_until_the_precision_is_reached():
    options = {"games": 8000, "precision": 2.5}
    result = tournament(["counter", "greedy:open_after=9"], workers=1, **options)
    low, high = result["players"][0]["margin_ci"]
    assert result["precision_reached"] and (high - low) / 2 <= 2.5 and result["games"] < 8000
    assert result == tournament(["counter", "greedy:open_after=9"], workers=3, **options)


def test_a_precision_that_was_missed_says_how_many_games_it_needs(romme):
    short = tournament(["counter", "random"], games=600, precision=1)
    enough = tournament(["counter", "random"], games=short["games_needed"])
    low, high = enough["players"][0]["margin_ci"]
    assert not short["precision_reached"] and (high - low) / 2 == pytest.approx(1, rel=0.2)
    said = romme("tournament counter random --games 600 --precision 1").out
    assert f"it needs about {short['games_needed']:,} rounds" in said


@pytest.mark.parametrize("first", ["random+counter", "my böts.py:Dice"])
def test_workers_do_not_change_the_result(first):
    state = random.getstate()
    one, two = (tournament([first, "greedy"], games=260, workers=count) for count in (1, 2))
    assert one == two and random.getstate() == state


def test_intervals_of_stochastic_players_cover_the_truth():
    """Real rounds, with doubled Hand-Rommés. Their mean stands for the truth."""
    lineup = ["counter:wait_for_hand_romme=true", "random"]
    margins = play_deals(lineup, rotations([0, 1]), 1500).margins
    deals = (margins[:, 0, 0] + margins[:, 1, 1]) / 2
    _, low, high = mean_of(np.random.default_rng(0).choice(deals, (200, 3000)))
    assert 0.94 < np.mean((low <= deals.mean()) & (deals.mean() <= high)) < 0.985


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        rules = load_rules(turn_limit=1)
        return peak_bytes(tournament, ["greedy", "counter"], rules, games=games, workers=1)

    peak(4)  # makes the engine's workspace
    assert peak(50_000) < peak(17_000) + 100_000


def test_deals_are_exported_with_names_as_text():
    result = tournament({"=cmd()": "counter", "Jürgen": "random"}, games=280, deals_csv="deals.csv")
    with open("deals.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows[:2]] == ["'=cmd()", "Jürgen"]
    assert [int(row["deal"]) for row in rows[::2]] == list(range(140))
    margin = np.mean([float(row["margin"]) for row in rows[1::2]])
    assert margin == pytest.approx(result["players"][1]["margin"])


def test_a_simple_class_answers_in_three_ways():
    name, number, turn = (
        metrics(tournament([f"my böts.py:Simple:answer={answer}", "greedy"], players=3, games=9))
        for answer in ("name", "number", "turn")
    )
    assert name == number == turn and name[0]["margin"] < 0


def test_batched_classes_and_objects_play_like_the_bot():
    expected = metrics(tournament(["counter", "greedy"], games=20))
    for player in ("my böts.py:Batched:kind=counter", Bot("counter")):
        assert metrics(tournament([player, "greedy"], games=20)) == expected


@pytest.mark.parametrize(
    ("answer", "cause", "workers"),
    [("name", r"raised ZeroDivisionError.*py, line 13", 2), ("illegal", "made an illegal move", 1)],
)
def test_a_fault_names_the_bot_and_saves_the_round(answer, cause, workers):
    name = f"my böts.py:Simple:answer={answer},fail_at=6"
    with pytest.raises(PlayerError, match=f"{name} {cause}") as caught:
        tournament(["greedy", name], games=260, workers=workers, deals_csv="deals.csv")
    (saved,) = Path().glob("fault-*.json")
    assert saved.name in str(caught.value) and json.loads(saved.read_text()) == caught.value.record
    view = Game.from_record(saved).view()
    assert view.turn >= 6 and "*" in view.hand
    assert not caught.value.result["complete"] and not list(Path().glob(".romme-*"))


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("gredy", "did you mean 'greedy'"),
        ("counter:open_afer=3", "did you mean 'open_after'"),
        ("runs/none", "no run's folder"),
        ("none.py:Simple", "none.py: No such file"),
        ("my böts.py", "name the class too"),
        ("my böts.py:Simpel", "did you mean 'Simple'"),
        ("my böts.py:Simple:anser=1", "did you mean 'answer'"),
        ("my böts.py:Batched", "could not be made.*'kind'"),
        ("my böts.py:Mute", r"needs a method choose\(view, mask\)"),
        ("broken.py:A", r"broken.py: NameError.*line 2"),
        ([], "at least one run"),
        (7, "is no player"),
    ],
)
def test_a_bad_player_is_refused_with_the_cause(player, message):
    Path("broken.py").write_text("\nnonsense")
    with pytest.raises(InputError, match=message):
        tournament([player, "greedy"])


@pytest.mark.parametrize(
    "options",
    [{"games": 0}, {"players": 7}, {"seed": -1}, {"workers": 0}, {"precision": float("nan")}],
)
def test_a_bad_number_is_refused_by_name(options):
    with pytest.raises(InputError, match=f"^{next(iter(options))}"):
        tournament(["greedy", "random"], **options)
