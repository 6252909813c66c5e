"""Studies as people run them: from files, the command line and Python, down to the reports."""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from agents import load_player, train
from romme_env import InputError, PlayerError, play_deals
from romme_lab.studies import STUDIES, study
from romme_lab.studies.cells import Cell
from romme_lab.studies.plan import Plan
from tests.support.full_disk import full_disk
from tests.support.memory import peak_bytes
from tests.support.outputs import read_csv, shape
from tests.support.paths import ROOT, SAMPLES

WAITING = "greedy:wait_for_hand_romme=true,give_up=0"
QUESTION = f"""
[questions.q]
deals = 200
opponents = {{ them = "greedy" }}
variants = {{ plain = "greedy", waiting = "{WAITING}", same = "greedy:give_up=2" }}
"""
TINY = {"num_games": 16, "rollout_steps": 16}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    return train(out=tmp_path_factory.mktemp("agent"), width=8, steps=256, **TINY)


@pytest.fixture
def played(monkeypatch):
    """The cells that get played."""
    cells, play = [], Cell.play
    monkeypatch.setattr(Cell, "play", lambda cell, *rest: cells.append(cell) or play(cell, *rest))
    return cells


def ask(text=QUESTION, **options):
    Path("mine.toml").write_text(text, encoding="utf-8")
    return study("mine.toml", **{"workers": 1} | options)


def results(text=QUESTION, **options):
    return ask(text, **options)["questions"][0]["results"]


def test_a_difference_is_that_of_the_same_deals_and_seats():
    plain, waiting, same = results(players=3, seed=7)
    deals = np.arange(200)
    played = [
        play_deals(["greedy", name], np.eye(3, dtype=int), 200, seed=7)[deals, deals % 3, ...]
        for name in ("greedy", WAITING)
    ]
    for metric, field in {"score": "scores", "margin": "margins", "win_rate": "won"}.items():
        first, second = (getattr(one, field)[deals, deals % 3].mean() for one in played)
        assert plain["figures"][metric]["value"] == pytest.approx(first)
        assert waiting["differences"][metric]["value"] == pytest.approx(second - first)
        assert same["differences"][metric]["ci"] == [0, 0]


def test_verdicts_allow_for_all_comparisons_and_sentences_hedge():
    (question,) = ask(QUESTION.replace("greedy:give_up=2", "greedy:shed_after=5"))["questions"]
    _, waiting, shedding = question["results"]
    score = waiting["differences"]["score"]
    assert question["comparisons"] == 6
    assert score["joint_ci"][0] < score["ci"][0] < score["ci"][1] < score["joint_ci"][1] < 0
    assert score["sign"] == -1 and re.search(r"own score −[^;,]*;", waiting["sentence"])
    assert re.search(r"margin [^;]*, which may be chance", shedding["sentence"])


def test_the_best_variant_is_chosen_on_other_deals(played):
    chosen = [one["label"] for one in results(QUESTION + 'best_by = "score"') if one["chosen"]]
    assert chosen == ["plain"]
    assert sorted((cell.stream, cell.deals) for cell in played) == (
        [("tournament", 200)] * 3 + [("tuning", 100)] * 3
    )


def test_unlike_runs_widen_the_interval():
    def width(runs):
        entry = results(QUESTION.replace(WAITING, runs))[1]["differences"]["score"]
        return entry["ci"][1] - entry["ci"][0]

    assert width(f"{WAITING}+greedy") > 3 * width(WAITING)


def test_matches_count_whole_matches():
    text = QUESTION + 'episode = "match"\noptions = { match_rounds = 3 }'
    match, lone = results(text, deals=100)[0], results(deals=100)[0]
    assert match["episode"] == "match"
    assert 2 < match["figures"]["score"]["value"] / lone["figures"]["score"]["value"] < 4.5


def test_workers_do_not_change_the_result():
    assert ask(deals=600, workers=2) == ask(deals=600)


def interrupt(done, planned):
    if done > planned / 2:
        raise KeyboardInterrupt


def test_an_interrupted_study_goes_on_where_it_stopped(monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        ask(out="out", progress=interrupt)
    damaged, _ = Path("out/cells").iterdir()
    damaged.write_text('{"deals": [1')
    steps = []
    resumed = ask(out="out", progress=lambda done, planned: steps.append(done))
    assert steps == [400, 600]
    assert resumed == ask() == json.loads(Path("out/result.json").read_text())


def test_an_interrupted_study_answers_from_the_deals_so_far():
    with pytest.raises(KeyboardInterrupt) as caught:
        ask(deals=1000, out="out", progress=lambda done, _: interrupt(done, 3 * 1000))
    stopped = caught.value.result
    assert stopped == json.loads(Path("out/result.json").read_text()) and not stopped["complete"]
    assert stopped["questions"] == ask(deals=512)["questions"]
    steps = []
    resumed = ask(deals=1000, out="out", progress=lambda done, planned: steps.append(done))
    assert len(steps) == 3 and resumed == ask(deals=1000)


def test_a_full_disk_costs_a_study_only_its_files(romme):
    expected = ask()["questions"]
    with full_disk():
        said = romme("study mine.toml --json", status=1)
    result = json.loads(said.out)
    assert result["questions"] == expected and not result["complete"] and "too large" in said.err


@pytest.mark.parametrize("declares", [False, True])
def test_only_a_fingerprint_lets_a_cell_be_reused(declares):
    Path("my.py").write_text(
        "from romme_env import Bot\nclass A:\n"
        "  from my_weights import kind\n  act = Bot(kind).act\n"
        + ("  def fingerprint(self): return self.kind" if declares else "")
    )
    text, steps, margins = QUESTION.replace(WAITING, "my.py:A"), [], []
    for kind in ("greedy", "greedy", "random"):
        Path("my_weights.py").write_text(f"kind = {kind!r}" + "\n" * len(steps))
        steps.append([])
        rows = results(text, out="out", progress=lambda done, _: steps[-1].append(done))
        margins.append(rows[1]["differences"]["margin"]["value"])
    assert list(map(len, steps)) == [3, 0 if declares else 1, 1]
    assert margins[0] == margins[1] == 0 and margins[2] < -30


def test_a_faulty_bot_is_named_and_its_round_saved():
    Path("my.py").write_text("class A:\n  def choose(self, view, mask): return 1 / 0")
    with pytest.raises(PlayerError, match=r"my\.py:A raised ZeroDivisionError"):
        ask(QUESTION.replace(WAITING, "my.py:A"))
    assert len(list(Path().glob("fault-*.json"))) == 1


def test_memory_does_not_grow_with_the_deals():
    def peak(deals):
        return peak_bytes(ask, QUESTION + "options = { turn_limit = 1 }", deals=deals)

    peak(100)  # makes the engine's workspace
    assert peak(10_000) < peak(1500) + 100_000


def test_balance_describes_the_rounds_that_were_played():
    options = {"skill": ["random", "greedy"], "players": 2, "deals": 100, "workers": 1}
    (question,) = study("balance", sweep={"opening_points": [60, 40]}, **options)["questions"]
    dearer, usual = (one for one in question["results"] if one["series"] == "greedy")
    rounds = play_deals(["greedy"], [[0, 0]], 100)[:, 0]
    opened = rounds.opening_turn >= 0
    counted = {
        "seat_1_margin": rounds.margins[:, 0].mean(),
        "seat_2_win_rate": rounds.won[:, 1].mean(),
        "turns": rounds.turns.mean(),
        "opening_turn": rounds.opening_turn[opened].mean() + 1,
        "never_opened_rate": 1 - opened.mean(),
        "hand_romme_rate": rounds.hand_romme.mean(),
        "score_spread": rounds.scores.std(),
    }
    assert {name: usual["figures"][name]["value"] for name in counted} == pytest.approx(counted)
    assert usual["figures"]["skill_edge"]["sign"] == 1
    assert dearer["baseline"] == "opening_points = 40"
    assert dearer["differences"]["opening_turn"]["sign"] == 1


def test_balance_compares_no_points_across_scorings_and_survives_rounds_that_nobody_opens():
    Path("ours.toml").write_text('extends = "ass"\nscoring = "winner_takes"\nturn_limit = 2')
    options = {"skill": ["greedy", "counter"], "players": 2, "deals": 100, "workers": 1}
    preset, ours, *_ = study("balance", rules="ours.toml", out="out", **options)["questions"][0][
        "results"
    ]
    assert (preset["label"], ours["label"], ours["baseline"]) == ("ass", "ours", "ass")
    assert [one["figures"]["no_winner_rate"]["value"] for one in (preset, ours)] == [0, 1]
    assert "turns" in ours["differences"] and "score_spread" not in ours["differences"]
    assert (
        ours["figures"]["turn_limit_rate"]["value"] == 1 and "opening_turn" not in ours["figures"]
    )


def test_fine_tuned_agents_stand_beside_the_forced_one(agent):
    text = """
    [questions.q]
    deals = 100
    options = { turn_limit = 8 }
    fine_tuning = { runs = 2, steps = 256, config = { num_games = 16, rollout_steps = 16 } }
    variants = { free = "{agent}", late = { player = "{agent}", habit = "delay_opening" } }
    """
    rows = results(text, agent=agent, with_fine_tuning=True, out="out")
    assert [(row["label"], row["baseline"], row["runs"]) for row in rows] == [
        ("free", None, 1),
        ("late", "free", 1),
        ("free, fine-tuned", "free", 2),
        ("late, fine-tuned", "free, fine-tuned", 2),
    ]
    runs = [json.loads(file.read_text()) for file in Path("out/agents").glob("*/run.json")]
    assert {(run["config"]["habit"], run["config"]["seed"], run["steps"]) for run in runs} == {
        (habit, seed, 256) for habit in (None, "delay_opening") for seed in (0, 1)
    }
    assert load_player(rows[3]["subject"].split("+")[0]).experience.rulesets[0].turn_limit == 8


@pytest.mark.filterwarnings("ignore:.*was not trained on")
@pytest.mark.parametrize("name", [*STUDIES, *sorted(ROOT.glob("configs/studies/*.toml"))], ids=str)
def test_every_shipped_question_is_ready_to_play(name, agent, monkeypatch):
    class Ready(Exception):
        pass

    def stop(*_):
        raise Ready

    monkeypatch.setattr("romme_lab.studies.running._answered", stop)
    needs_agent = any(one.asks_for("agent") for one in Plan.load(name).questions.values())
    with pytest.raises(Ready):
        study(name, agent=agent if needs_agent else None, with_fine_tuning=True, out="out")


def test_the_first_formats_still_work_and_agree(romme):
    text = (SAMPLES / "study-v1.toml").read_text(encoding="utf-8")
    Path("saved.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = json.loads(romme("study saved.toml --json --csv out.csv --workers 1").out)
    gone = shape(json.loads((SAMPLES / "study-v1.json").read_text())) - shape(result)
    assert all("rounds_to_lead" in key for key in gone)  # as the changelog says
    rows = read_csv("out.csv")
    assert set(rows[0]) >= set(read_csv(SAMPLES / "study-v1.csv")[0])
    assert rows == read_csv("runs/study-saved/result.csv")

    entry = result["questions"][0]["results"][1]["differences"]["margin"]
    row = next(row for row in rows if row["baseline"] and row["figure"] == "margin")
    assert [float(row["value_low"]), float(row["value_high"])] == entry["ci"]
    low, high = entry["joint_ci"]
    written = f"{entry['value']:+.0f} [{low:+.0f}, {high:+.0f}]".replace("-", "−")
    assert written in romme("study saved.toml --only waiting --workers 1").out
    assert written in Path("runs/study-saved/report.html").read_text(encoding="utf-8")


def test_the_command_lists_the_questions_and_says_what_it_left_out(romme):
    assert re.search(r"tips +watching +Does watching", romme("study").out)
    line = "study jokers --only worth --only forced --no-agent --rules ass --players 2 --deals 100"
    assert "'forced' was left out: it needs a trained agent" in romme(f"{line} --workers 1").out


def test_tournaments_and_odds_get_the_same_report(romme):
    line = "tournament counter greedy random --games 60 --json --html out.html"
    result, page = json.loads(romme(line).out), Path("out.html").read_text(encoding="utf-8")
    assert all(pair["verdict"] in page for pair in result["pairs"])
    assert page.count("<img") == 4 and "rating (Elo)" in page

    rate = json.loads(romme("odds --hands 500 --draws 1 --json --html out.html").out)["rate"]
    assert f"At the deal, about {100 * rate:.0f} % (" in Path("out.html").read_text(
        encoding="utf-8"
    )
    assert "a file each" in romme("odds --csv out.html --html ./out.html", status=1).err


def test_a_file_s_paths_count_from_its_own_folder():
    Path("folder").mkdir()
    Path("folder/ours.toml").write_text('extends = "ass"\nturn_limit = 2')
    Path("folder/my.py").write_text(
        "class A:\n  def choose(self, view, mask): return mask.argmax()"
    )
    text = QUESTION.replace(WAITING, "my.py:A") + 'rules = "ours.toml"'
    Path("folder/study.toml").write_text(text)
    row = study("folder/study.toml", deals=100, workers=1)["questions"][0]["results"][1]
    assert (row["options"], Path(row["subject"])) == ({"turn_limit": 2}, Path("folder/my.py:A"))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "'questions' is missing"),
        ("version = 2" + QUESTION, {}, "format version 2 is unknown"),
        (QUESTION + "dealz = 5", {}, "question 'q': unknown key 'dealz'; did you mean 'deals'"),
        (QUESTION + 'kind = "card"', {}, "did you mean 'cards'"),
        (QUESTION + 'best_by = "wins"', {}, "best_by"),
        (QUESTION + 'rules = "drow"', {}, "did you mean 'drov'"),
        (QUESTION + "sweep = { jokers = [9] }", {}, "jokers = 9"),
        (QUESTION + "sweep = { joker = [2] }", {}, "did you mean 'jokers'"),
        (QUESTION + "[defaults]\nrule = 1", {}, "did you mean 'rules'"),
        (QUESTION.replace("greedy:give_up=2", "gredy"), {}, "did you mean 'greedy'"),
        (QUESTION.replace('"greedy" }', '{ player = "greedy", habit = "x" } }'), {}, "habit 'x'"),
        (QUESTION + "fine_tuning = {}", {}, "needs fine-tuning"),
        (QUESTION + "fine_tuning = {}", {"with_fine_tuning": True}, "no trained agent"),
        ('[questions.q]\nkind = "cards"\ncards = "11"', {}, "unknown rank '11'"),
        ('[questions.q]\nkind = "cards"\ncards = "*"', {"sweep": {"jokers": [0]}}, "no joker"),
        ('[questions.q]\nkind = "balance"', {"skill": ["greedy"] * 2}, "two different players"),
        (QUESTION, {"only": "z"}, "unknown question 'z'"),
        (QUESTION, {"deals": 99}, "deals = 99"),
        (QUESTION, {"scale": float("nan")}, "scale must be above 0"),
        (QUESTION, {"seed": -1}, "seed must be"),
        (QUESTION, {"rules": "drov", "players": 2}, "3"),
        (QUESTION, {"bot": "expert"}, "has a place for the bot"),
        (QUESTION, {"skill": ["greedy", "expert"]}, "skill means nothing"),
    ],
)
def test_bad_input_is_named_before_anything_is_played_or_written(text, options, message, played):
    with pytest.raises(InputError, match=message):
        ask(text, out="out", **options)
    assert not played and not Path("out").exists()


def test_the_report_in_a_browser_stands_alone_and_keeps_names_as_text():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    name = "=<img src=x onerror=alert(1)>$x^$&\u0007"
    text = f"title = {json.dumps(name)}" + QUESTION.replace("waiting =", f"{json.dumps(name)} =")
    ask(text.replace("questions.q", 'questions."../q"'), out="out")
    assert [file.parent.name for file in Path().rglob("*.svg")] == ["plots"] * 2
    with open("out/result.csv", encoding="utf-8-sig", newline="") as file:
        assert f"'{name}" in {row["label"] for row in csv.DictReader(file)}

    with playwright.sync_playwright() as tools:
        page = tools.chromium.launch(executable_path=chromium).new_page()
        requests, messages = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.set_viewport_size({"width": 400, "height": 800})
        page.goto(url := Path("out/report.html").resolve().as_uri())
        assert requests == [url] and not messages
        assert page.text_content("h1") == name
        assert page.evaluate("[...document.images].map(one => one.naturalWidth > 0)") == [True] * 2
        answer = page.locator(".verdict").bounding_box()
        assert answer["y"] + answer["height"] < 800
        assert not page.get_by_role("cell", name="onerror").count()
        page.locator("summary").first.click()
        assert page.get_by_role("cell", name="onerror").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
