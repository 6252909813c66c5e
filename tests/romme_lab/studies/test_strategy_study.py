"""`romme study strategy`"""

import json
from pathlib import Path

import pytest

from romme_env import InputError, WithHabit, play_deals, rotations
from romme_env.players.strategies import FACTS, MOVES
from romme_lab.studies import study

WAIT = """
base = "greedy"
[parameters]
n = 5
[[habit]]
never = "open"
when = "turn < n and opponents_opened == 0"
[[habit]]
always = "open"
"""
# With n = 3 it lays no further meld, and with n = 4 it never opens: both are clearly worse.
TRAPS = (
    WAIT.replace("turn < n", "(turn < 6 or n == 4)") + '[[habit]]\nnever = "meld"\nwhen = "n == 3"'
)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wait.toml").write_text(WAIT)


def ask(file="wait.toml", **options):
    return study("strategy", file, **options)["questions"][0]


@pytest.mark.parametrize("opponent", ["greedy", "counter"])
def test_the_differences_are_those_of_the_same_deals_from_every_seat(opponent):
    base, waiting = ask(deals=150, players=3, seed=2, opponents=opponent)["results"]
    seats = [0, 1, 2]
    own, plain = (
        play_deals([player, opponent], rotations([0, 1, 1]), 150, seed=2)[:, seats, ...]
        for player in (WithHabit("greedy", "wait.toml"), "greedy")
    )
    for metric, field in {"score": "scores", "margin": "margins", "win_rate": "won"}.items():
        with_it, without = (getattr(one, field)[:, seats, seats].mean() for one in (own, plain))
        assert base["figures"][metric]["value"] == pytest.approx(without, abs=1e-6)
        assert waiting["differences"][metric]["value"] == pytest.approx(with_it - without, abs=1e-6)
    assert (waiting["baseline"], waiting["deals"], waiting["games"]) == ("greedy", 150, 450)
    assert [moves > 0 for moves in waiting["habits"].values()] == [True, False]


def test_a_habit_that_never_acted_is_reported_as_that(romme):
    printed = " ".join(romme("study strategy wait.toml:n=1 --deals 100").out.split())
    assert "never changed a move" in printed and "never acted in 200 rounds" in printed
    assert "no difference" not in printed.lower()
    assert "never acted" in Path("runs/study-strategy-wait/report.html").read_text("utf-8")


def test_a_sweep_drops_losers_early_and_confirms_the_winner_to_the_precision():
    Path("traps.toml").write_text(TRAPS.replace("and opponents_opened == 0", ""))
    answer = ask("traps.toml", sweep={"n": [3, 4, 5]}, precision=1.2)
    _, *losers, winner = answer["results"]
    margin = winner["differences"]["margin"]
    assert winner["chosen"] and winner["confirmed"] and "“n = 5” came out best" in answer["verdict"]
    assert 1 < (margin["ci"][1] - margin["ci"][0]) / 2 <= 1.2 and margin["joint_ci"] == margin["ci"]
    assert all(one["deals"] <= 512 and not (one["chosen"] or one["confirmed"]) for one in losers)
    alone = ask("traps.toml", deals=winner["deals"])["results"][1]
    assert alone["differences"]["margin"]["value"] == margin["value"]


def test_a_variant_that_never_acts_does_not_win_a_sweep_of_bad_ideas():
    Path("bad.toml").write_text(
        WAIT.replace('never = "open"', 'never = "meld"').replace("== 0", ">= 0")
    )
    rows = ask("bad.toml", sweep={"n": [1, 30]}, deals=200)["results"]
    assert [row.get("chosen") for row in rows] == [None, False, True]


def test_no_variant_is_called_best_where_they_play_alike():
    Path("kings.toml").write_text(WAIT + '[[habit]]\nnever = "discard"\nwhen = "card_rank == 13"')
    answer = ask("kings.toml", sweep={"n": [0, 1, "01"]}, deals=100)
    assert [row.get("chosen") for row in answer["results"]] == [None, False, False]
    assert "could not tell the best" in answer["verdict"]


def test_a_precision_out_of_reach_says_how_many_deals_it_needs():
    answer = ask(precision=0.1, deals=200)
    needed = answer["results"][1]["deals_needed"]
    assert (
        needed > 50_000 and f"needs about {float(f'{needed:.2g}'):,.0f} deals" in answer["verdict"]
    )


def test_matches_are_judged_by_wins_and_a_rule_option_sweeps_the_rules():
    answer = ask(episode="match", deals=100, sweep={"match_rounds": [2, 3]})
    assert answer["headline"] == ["win_rate"]
    assert [row["options"]["match_rounds"] for row in answer["results"]] == [2, 2, 3, 3]


def test_a_stopped_race_reports_its_screening_and_goes_on_to_the_same_result():
    def interrupt(done, planned):
        if done >= 3 * 256:
            raise KeyboardInterrupt

    options = {"sweep": {"n": [3, 7]}, "deals": 300}
    with pytest.raises(KeyboardInterrupt) as caught:
        ask(out="out", progress=interrupt, **options)
    rows = caught.value.result["questions"][0]["results"]
    assert [(row["deals"], row["confirmed"]) for row in rows[1:]] == [(256, False)] * 2
    assert ask(out="out", **options) == ask(workers=1, **options)


def test_the_facts_and_moves_are_listed(romme):
    printed = " ".join(romme("study strategy --facts").out.split())
    assert all(f"{name} {meaning}" in printed for name, meaning in (FACTS | MOVES).items())
    assert json.loads(romme("study strategy --facts --json").out)["moves"] == MOVES


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["strategy"], {}, "name the strategy's file"),
        (["wait.toml"], {}, "romme study strategy FILE"),
        (["opening", "wait.toml"], {}, "only the study 'strategy'"),
        (["strategy", "greedy"], {}, "no strategy file"),
        (["strategy", "none.toml"], {}, "none.toml: No such file"),
        (["strategy", "wait.toml"], {"sweep": {"m": [1, 2]}}, "wait.toml: unknown parameter 'm'"),
        (["strategy", "wait.toml"], {"sweep": {"n": [1.5]}}, "must be a whole number"),
        (["strategy", "wait.toml"], {"sweep": {"n": range(101)}}, "the limit is 100"),
        (["strategy", "wait.toml"], {"precision": 0}, "precision must be"),
        (["strategy", "wait.toml"], {"adapt": True}, "cannot adapt"),
        (["opening"], {"precision": 1}, "precision means nothing"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(arguments, options, message):
    with pytest.raises(InputError, match=message):
        study(*arguments, out="out", **options)
    assert not Path("out").exists()
