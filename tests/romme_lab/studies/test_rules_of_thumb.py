import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from agents import load_player
from agents.spec import parse_player
from romme_env import Game, load_rules, load_strategy, play_deals
from romme_env.core.notation import read_cards, write_cards
from romme_env.players.strategies import Facts
from romme_lab.reports.terminal import print_study
from romme_lab.studies import study, timing
from romme_lab.studies.cells import Cell, Contestant, Setting
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.questions import thumb
from romme_lab.studies.timing import STEPS, TURNS, Line, count_branches, fit, following

WAITER = "counter:wait_for_hand_romme=true"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(keys, **options):
    Path("mine.toml").write_text(f'[questions.q]\nkind = "thumb"\n{keys}', "utf-8")
    return study("mine.toml", workers=1, **options)


def test_branches_give_a_rules_result_on_every_deal_without_playing_it():
    player, deals = Contestant(parse_player("counter")), range(300, 500)
    cell = Cell(count_outcomes, Setting(load_rules("classic"), 3), player, player, 200, 0)
    branches = count_branches(replace(cell, detail=("opening", "margin")), deals)
    rule = (
        Line(True, (timing.Test("jokers", False, 0),)),
        Line(False, (timing.Test("cards_left", False, 4), timing.Test("turn", False, 5))),
    )
    waits = (branches["jokers"] > 0) & (branches["cards_left"] <= 4) & (branches["turn"] <= 5)
    stops = np.c_[(branches["chances"] > 0) & ~waits, np.ones(len(deals))].argmax(axis=1)
    played = count_outcomes(replace(cell, subject=following(player, rule, "opening")), deals)
    assert (stops > branches["chances"].argmax(axis=1)).sum() > 20
    assert np.mean(branches["results"][np.arange(len(deals)), stops] == played["margin"]) > 0.98


def planted(gain, deals=3000):
    """Each deal has one chance, and waiting gains at a few of them and loses at the others."""
    generator = np.random.default_rng(0)
    branches = {name: generator.integers(0, 6, (deals, TURNS)) for name in STEPS}
    branches |= {"chances": np.eye(1, TURNS).repeat(deals, 0), "waits": np.zeros((deals, TURNS))}
    pays = (branches["jokers"][:, 0] >= 4) & (branches["shortest_hand"][:, 0] <= 2)
    branches["results"] = generator.normal(0, 10, (deals, TURNS + 1))
    branches["results"][:, TURNS] += np.where(pays, gain, -10)
    return branches


def test_the_search_finds_a_planted_rule_and_none_where_waiting_never_pays():
    tests = timing.Test("jokers", True, 4), timing.Test("shortest_hand", False, 2)
    assert fit(planted(10)) == (Line(False, tests),)
    assert fit(planted(-10)) == ()
    assert fit(planted(10) | {"chances": np.zeros((3000, TURNS))}) == ()


def test_a_rule_is_printed_with_an_example_and_saved_as_the_player_that_was_measured(capsys):
    keys = f'choice = "opening"\nplayer = "{WAITER}"\nopponents = {{ them = "greedy" }}'
    result = ask(keys, deals=1000, out="out")
    (question,) = result["questions"]
    _, own, row, _ = question["results"]
    gain, kept = (one["differences"]["margin"] for one in (own, row))
    assert kept["sign"] == 1 and kept["value"] > 0.8 * gain["value"]
    assert question["verdict"].startswith("Follow the rule below")

    card, deals = row["card"], np.arange(1000)
    assert len(card["lines"]) <= 5 and card["lines"][-1].endswith("Otherwise open.")
    saved = load_player(f"out/{card['file']}")
    seatings = np.where(deals[:, None, None] % 2, [1, 0], [0, 1])
    margins = play_deals([saved, "greedy"], seatings, 1000).margins[deals, 0, deals % 2]
    assert margins.mean() == pytest.approx(row["figures"]["margin"]["value"], abs=1e-5)

    hand = read_cards(re.search(r"your hand is (.*?)\.", card["notes"][1])[1])
    assert len(hand) == 14
    print_study(result)
    page, printed = Path("out/report.html").read_text("utf-8"), capsys.readouterr().out
    assert all(line in page and line in " ".join(printed.split()) for line in card["lines"])


def test_the_example_is_one_in_which_its_line_holds_back():
    player = Contestant(parse_player("greedy"))
    cell = Cell(count_branches, Setting(load_rules("classic"), 2), player, player, 100, 0)
    branches = count_branches(replace(cell, detail=("opening", "margin")), range(100))
    rule = (
        Line(True, (timing.Test("jokers", False, 1),)),
        Line(False, (timing.Test("turn", True, 2),)),
    )
    hand, facts, line = timing.example(rule, branches)
    *held, drawn = np.repeat(np.arange(len(hand)), hand)
    position = {"rules": "classic", "hands": [write_cards(held), ""], "turn": 4}
    unheld = next(card for card in range(52) if not hand[card])
    position["hands"][1], position["stock"] = write_cards([unheld]), write_cards([drawn])
    (game := Game.from_position(position)).step("draw")
    found = Facts.of(game.views())
    assert line == 1 and facts["jokers"] > 1 and facts["turn"] > 1 and found["can_open"][0]
    assert all(found[name][0] == facts[name] for name in ("jokers", "points", "cards_left"))


@pytest.mark.parametrize(
    ("keys", "advice", "move"),
    [
        ('choice = "opening"\noptions = { hand_romme_doubles = false }', "Open at once", "open"),
        ('choice = "joker"', "Play jokers at once", "play_joker_after_opening"),
    ],
)
def test_where_no_rule_gains_it_says_to_lay_at_once(keys, advice, move):
    others = 'player = "greedy"\nopponents = { them = "greedy" }\nplayers = 5\njudged_by = "score"'
    (question,) = ask(f"{keys}\n{others}", deals=300, out="out")["questions"]
    row = question["results"][2]
    assert question["verdict"].startswith(advice) and row["rule"] == f"{advice}."
    assert list(map(str, load_strategy(f"out/{row['card']['file']}").habits)) == [f"always {move}"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (("turn", False, 1), "it is your turn 1"),
        (("turn", False, 10), "it is your turn 10 or earlier"),
        (("jokers", False, 0), "you hold no joker"),
        (("jokers", True, 2), "you hold at least 2 jokers"),
        (("opponents_opened", False, 0), "no opponent has opened"),
        (("opponents_opened", True, 1), "at least 1 opponent has opened"),
        (("points", False, 100), "your hand counts at most 100 points"),
    ],
)
def test_a_test_in_words(test, words):
    assert thumb._in_words(timing.Test(*test)) == words and thumb.TERMS.keys() == STEPS.keys()
