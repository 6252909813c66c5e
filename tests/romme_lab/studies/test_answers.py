"""Verdicts, adapted players and suggestions."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from romme_env import InputError
from romme_lab.studies import adapting, study, write_html
from romme_lab.studies.questions import suggestion
from romme_lab.studies.questions.question import across_runs, plain
from romme_lab.tournament import tournament

BOTS = {"skill": ["greedy", "counter"], "players": 2, "workers": 1}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(text, **options):
    Path("mine.toml").write_text(f"[questions.q]\n{text}", "utf-8")
    return study("mine.toml", workers=1, **options)


def test_a_strategys_verdict_says_what_where_how_much_and_when_measures_disagree():
    (question,) = ask("""
    opponents = { waiters = "counter:wait_for_hand_romme=true" }
    variants = { open = "counter", wait = "counter:wait_for_hand_romme=true" }
    judged_by = "win_rate"
    deals = 4000
    """)["questions"]
    first, *_, last = question["verdict"].splitlines()
    assert first.startswith(
        "“wait” wins more rounds than “open” with 2 players under classic, against waiters: by"
    )
    gain = 100 * question["results"][1]["differences"]["win_rate"]["value"]
    assert float(re.search(r"about (\S+) wins in 100 rounds", first)[1]) == pytest.approx(
        gain, abs=0.5
    )
    assert last.startswith("The measures disagree")


def test_a_variant_can_be_each_host_with_habits_of_its_own():
    (question,) = ask("""
    opponents = { careful = "greedy", careless = "random" }
    deals = 100
    variants.free = "{host}"
    variants.shy = { player = "{host}", habit = [{ never = "open", when = "turn < 50" }] }
    """)["questions"]
    rows = question["results"]
    assert [row["subject"].split()[0] for row in rows] == ["greedy"] * 2 + ["random"] * 2
    assert rows[1]["differences"]["score"]["value"] != 0
    misspelt = '{ player = "greedy", habit = [{ never = "open", when = "trun" }] }'
    with pytest.raises(InputError, match="did you mean 'turn'"):
        ask(f'variants = {{ a = "greedy", b = {misspelt} }}')


def test_a_question_about_matches_is_answered_in_matches_won():
    (question,) = ask("""
    episode = "match"
    yes_or_no = true
    options = { match_rounds = 2 }
    opponents = { them = "greedy" }
    variants = { careful = "greedy", careless = "random" }
    deals = 100
    """)["questions"]
    assert re.match(r"No: “careless” wins fewer matches .* in 100 matches", question["verdict"])


def test_a_file_named_like_its_preset_gets_a_verdict_of_balance():
    Path("mine").mkdir()
    Path("mine/classic.toml").write_text('extends = "classic"\nturn_limit = 4\nmatch_rounds = 2')
    (question,) = study("balance", rules="mine/classic.toml", deals=100, **BOTS)["questions"]
    assert re.search(r"Rounds get about 7\d % shorter", question["verdict"])
    assert "degenerates under “mine/classic.toml”" in question["verdict"]


def test_a_sweep_keeps_the_files_own_value_and_has_a_limit():
    Path("mine.toml").write_text('extends = "classic"\njoker_penalty = 35\nmatch_rounds = 1')
    options = BOTS | {"rules": "mine.toml", "deals": 100}
    (question,) = study("balance", sweep={"joker_penalty": [0, 500]}, **options)["questions"]
    assert {one["baseline"] for one in question["results"]} == {None, "joker_penalty = 35"}
    with pytest.raises(InputError, match="490,000 tables"):
        study(
            "balance",
            sweep=dict.fromkeys(("joker_penalty", "opening_points"), range(700)),
            **options,
        )


def test_the_agent_is_the_default_opponent_and_the_report_says_where_it_is_a_stranger():
    text = (
        'variants = { a = "greedy", b = "counter" }\ndeals = 100\noptions = { joker_penalty = 900 }'
    )
    result = ask(text)
    assert result["questions"][0]["results"][0]["opponents"] == "pretrained"
    assert not result["cautions"]  # it trained on the whole range of each option
    (caution,) = ask(text, agent="pretrained-v1")["cautions"]
    assert "pretrained-v1 never trained on rules like these" in caution
    without = ask(text, with_agent=False)
    assert (without["questions"][0]["results"][0]["opponents"], without["cautions"]) == (
        "counter",
        [],
    )


def test_adapted_runs_take_the_agents_place_and_are_found_again(monkeypatch):
    monkeypatch.setitem(adapting.SELF_PLAY, "num_games", 4)
    text = 'variants = { a = "greedy", b = "{agent}" }\ndeals = 100\noptions = { turn_limit = 6 }'
    result = ask(text, adapt=True, adapt_steps=256, out="out")
    runs = list(Path("out/agents").glob("*/run.json"))
    assert sorted(json.loads(run.read_text())["config"]["seed"] for run in runs) == [0, 1, 2]
    assert result["questions"][0]["results"][1]["runs"] == 3 and not result["cautions"]
    assert "3 runs lead pretrained by" in result["adaptation"][0]["sentence"]
    stamps = [run.stat().st_mtime_ns for run in runs]
    assert ask(text, adapt=True, adapt_steps=256, out="out") == result
    assert [run.stat().st_mtime_ns for run in runs] == stamps


def test_intervals_cover_runs_that_were_not_made():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(300):
        runs = [mean + generator.normal(0, 0.001, 98) for mean in generator.normal(0, 5, 3)]
        _, low, high = across_runs(list(map(plain, runs)))(0.95)
        covered += low < 0 < high
    assert covered > 275


def test_a_suggestion_is_confirmed_on_fresh_deals(monkeypatch):
    monkeypatch.setattr(
        suggestion,
        "OPTIONS",
        {name: suggestion.OPTIONS[name] for name in ("hand_size", "jokers", "going_out_bonus")},
    )
    (question,) = study("balance", suggest="length", deals=500, **BOTS)["questions"]
    base, best, *_ = question["results"]
    assert len(base["ranking"]) == 6 and best["label"] == base["ranking"][0]["change"]
    assert (
        best["differences"]["turns"]["sign"] == -1
        and f"“{best['label']}” has shorter" in question["verdict"]
    )
    assert best["figures"]["turns"]["value"] != base["ranking"][0]["turns"]
    with pytest.raises(InputError, match="did you mean 'fairness'"):
        study("balance", suggest="fair")


def test_a_change_against_stalling_is_found(monkeypatch):
    options = {name: suggestion.OPTIONS[name] for name in ("opening_points", "wrap")}
    monkeypatch.setattr(suggestion, "OPTIONS", options)
    Path("ours.toml").write_text('extends = "ass"\nopening_points = 999\nturn_limit = 60')
    (question,) = study("balance", rules="ours.toml", suggest="stalling", **BOTS)["questions"]
    assert question["title"] == "Which single change does most against stalling?"
    assert re.match(r"“opening_points = \d+” stalls less often", question["verdict"])


def test_a_cure_for_stalls_that_degenerates_otherwise_ranks_below_a_whole_one():
    def badness(stalls, hand_rommes):
        rates = {
            "turn_limit_rate": stalls,
            "no_winner_rate": stalls,
            "hand_romme_rate": hand_rommes,
        }
        return suggestion.Suggestion(metric="stalling")._badness({k: [rates[k]] for k in rates})

    assert badness(0.01, 0.5) < badness(0.05, 0.5) < badness(0, 1) < badness(0.5, 0.5)


def test_pages_say_what_the_terminal_says(romme):
    Path("ours.toml").write_text('extends = "classic"\nturn_limit = 1')
    names = {"x" * 60 + name: "greedy" for name in "ab"}
    write_html(tournament(names, "ours.toml", players=3, games=6), "page.html")
    page = Path("page.html").read_text("utf-8")
    assert all(
        words in page
        for words in ("classic (turn_limit = 1)", "without a winner: 100 %", "each of 2")
    )
    romme("odds --rules drov --jokers 4 --hands 100 --html odds.html")
    assert "drov (jokers = 4), with 4 jokers" in Path("odds.html").read_text("utf-8")
