"""What a user meets in `help`, at the prompt and in a notebook."""

import copy
import inspect
import json
import pickle
import re

import pytest

import agents
import romme_env
from romme_env import Game, Match, load_rules, play_deals
from romme_lab.advice import advise
from romme_lab.benchmark import benchmark
from romme_lab.odds import odds
from romme_lab.replay.page import replay_page
from romme_lab.review import review
from romme_lab.studies import study, write_csv, write_html
from romme_lab.tournament import tournament

PUBLIC = [
    *(getattr(package, name) for package in (romme_env, agents) for name in package.__all__),
    *(advise, benchmark, odds, replay_page, review, study, tournament, write_csv, write_html),
]
NEVER_MADE_BY_USERS = ("Result", "Player", "PlayerError", "View", "Views")


def members(thing):
    yield thing
    ours = [kind for kind in getattr(thing, "__mro__", ()) if kind.__module__.startswith("romme")]
    for name in {name for kind in ours for name in vars(kind) if not name.startswith("_")}:
        member = inspect.getattr_static(thing, name)
        member = getattr(
            member, "fget", getattr(member, "func", getattr(member, "__func__", member))
        )
        if inspect.isfunction(member) and member.__module__.startswith("romme"):
            yield member


@pytest.mark.parametrize("thing", [*filter(callable, PUBLIC)], ids=lambda one: one.__name__)
def test_each_docstring_names_all_arguments(thing):
    for member in members(thing):
        assert member.__doc__, member
        if inspect.isfunction(member) or "__init__" in vars(member):
            arguments = set(inspect.signature(member).parameters) - {"self", "cls"}
            if thing.__name__ not in NEVER_MADE_BY_USERS:
                assert arguments <= set(re.findall(r"\w+", member.__doc__)), member


def test_games_print_without_hidden_cards_and_show_as_pictures():
    game = Game(seed=1)
    assert repr(game) == repr(game.view()) == repr(game.resample(seed=2))
    assert game._repr_png_().startswith(b"\x89PNG")
    match = Match(load_rules(match_rounds=2), seed=1)
    while not match.is_over:
        match.step_with("greedy")
    assert repr(match).split()[-2:] == list(map(str, match.totals()))
    assert f"<td>{match.totals()[0]}</td>" in match._repr_html_()


def test_a_result_is_plain_data_that_prints_and_gives_rows():
    result = tournament({"<b>": "counter", "other": "greedy"}, games=40)
    assert json.loads(json.dumps(result)) == result == pickle.loads(pickle.dumps(result))
    assert copy.deepcopy(result).rows() == result.rows()
    assert [row["margin_low"] for row in result.rows()] == [
        player["margin_ci"][0] for player in result["players"]
    ]
    assert result["pairs"][0]["verdict"] in repr(result) and "margin_low" in repr(result)
    assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_every_kind_of_result_gives_flat_rows():
    deals = play_deals(["greedy"], [[0, 0]], 3)
    assert [row["scores"] for row in deals.rows()] == deals.scores.ravel().tolist()
    for result in (
        deals[0, 0],
        odds(hands=100),
        advise(Game(seed=1), "greedy", samples=2),
        study("tips", only="open-early", with_agent=False, deals=100),
    ):
        rows = result.rows()
        assert rows and repr(result)
        assert not any(isinstance(one, list | dict | tuple) for row in rows for one in row.values())
