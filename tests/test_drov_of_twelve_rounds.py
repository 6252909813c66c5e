"""What was stored while the preset `drov` had 12 rounds keeps that length."""

import shutil
import warnings

import pytest

from agents import load_player
from agents.training.runs import Run
from romme_env import Match, load_rules, play_deals
from tests.support.paths import SAMPLES

STORED = SAMPLES / "drov-12"  # a match after two rounds, and a run


def played_out(match):
    while not match.is_over:
        match.step_with("greedy")
    return match


def test_a_stored_match_ends_after_twelve_rounds_and_a_new_one_after_twenty():
    match = played_out(Match.from_record(STORED / "match.json"))
    assert len(match.finished_games) == 12 and match.totals() == [0, -2, -3, 0]
    assert len(played_out(Match(load_rules("drov", turn_limit=1), 4)).finished_games) == 20


def test_a_stored_run_goes_on_with_twelve_rounds(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    run = Run.resume(folder, {"steps": 512})
    run.train()
    assert run.learner.steps == 512
    assert load_player(folder).experience.rulesets == [load_rules("drov", match_rounds=12)]


@pytest.mark.parametrize("name", ["pretrained", "pretrained-v1", STORED], ids=["now", "v1", "own"])
def test_an_agent_does_not_warn_of_the_longer_match(name):
    with warnings.catch_warnings(action="error"):
        play_deals([load_player(name), "greedy"], [[0, 1, 1]], 1, "drov")


def test_an_agent_still_warns_of_a_length_that_the_user_chose():
    rules = load_rules("drov", match_rounds=100)
    with pytest.warns(UserWarning, match="not trained on match_rounds = 100"):
        play_deals([load_player(STORED), "greedy"], [[0, 1, 1]], 1, rules)
