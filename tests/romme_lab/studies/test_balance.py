"""The verdict on a change of the rules: what it says, and how seldom that is false."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from agents.evaluation.tally import Tally, interval
from agents.statistics import Estimate
from romme_env import PRESETS, InputError, load_rules, play_deals
from romme_env.core.options import OPTIONS
from romme_lab.reports import rule_verdicts
from romme_lab.reports.claims import Claims
from romme_lab.reports.judging import YARDSTICKS, judge
from romme_lab.reports.overview import overview
from romme_lab.reports.results import Answer, Figure, Row
from romme_lab.rulebook.changes import PHRASES, changes_in_words
from romme_lab.rulebook.explain import title_of
from romme_lab.studies import study
from romme_lab.studies.counting import outcomes_of
from romme_lab.studies.questions import Balance, balance
from romme_lab.studies.questions.question import Context

BOTS = {"skill": ["greedy", "counter"], "deals": 100, "workers": 1}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(text, **options):
    Path("ours.toml").write_text(text)
    return study("balance", rules="ours.toml", **BOTS | options)["questions"][0]


def figure(value, reach=0.0, level=None):
    return Figure.of(lambda _: Estimate(value, value - reach, value + reach), level)


def claims_of(metric, before, *changes):
    """Each change is a difference and its half-width: for casual, and then for strong players."""
    rows = []
    for level, (change, reach) in zip(("casual players", "strong players"), changes, strict=True):
        about = {"setting": "3 players", "series": level, "level": level, "deals": 1000}
        about |= {"rules": "classic", "options": {}}
        before_and_after = [
            {metric: figure(value), "seat_1_margin": figure(50 * value)}
            for value in (before, before + change)
        ]
        rows.append(Row(label="classic", figures=before_and_after[0], **about))
        rows.append(Row(label="ours", figures=before_and_after[1], baseline="classic", **about))
        rows[-1].differences, rows[-1].changes = (
            {metric: figure(change, reach, 0.99)},
            ["no jokers"],
        )
    claims = Claims(Answer(name="q", kind="balance", title="?", results=rows))
    claims.answer.judgements = judge(claims)
    return claims


@pytest.mark.parametrize(
    ("metric", "before", "change", "headline", "cell"),
    [
        ("turns", 20, (2, 1), "Rounds get about 10 % longer.", "longer"),
        ("turns", 20, (-2, 1.9), "Rounds get about 10 % shorter.", "shorter"),
        ("turns", 20, (0.5, 0.1), "Length stays practically the same.", "practically the same"),
        (
            "turns",
            20,
            (2, 4),
            "These deals do not decide",
            "undecided, needs about 3,000 more deals",
        ),
        (
            "turns",
            20,
            (0.5, 1),
            "These deals do not decide",
            "undecided, needs about 3,000 more deals",
        ),
        ("evening_win_rate", 0.5, (0.002, 0.001), "Skill stays", "practically the same"),
        ("evening_win_rate", 0.7, (-0.2, 0.1), "The better player wins fewer", "less often"),
        ("first_seat_edge", 0.2, (-0.15, 0.1), "It matters less who begins.", "fairer"),
        ("first_seat_edge", 0.0, (-0.15, 0.1), "It matters more who begins.", "less fair"),
    ],
)
def test_a_change_must_be_significant_and_large_enough(metric, before, change, headline, cell):
    claims = claims_of(metric, before, change, change)
    changed, said, agreement = rule_verdicts.balance(claims)
    assert changed == "You changed: no jokers." and said.startswith(headline)
    assert agreement == "Casual and strong players agree on all of this."
    assert [line[-1] for lines in overview(claims).groups.values() for line in lines] == [cell]


@pytest.mark.parametrize(
    ("strong", "agreement"), [((0, 0.5), "differ on length"), ((0, 3), "are not shown to differ")]
)
def test_a_change_at_one_level_only_is_said_to_be_that(strong, agreement):
    claims = claims_of("turns", 20, (4, 1), strong)
    _, said, last = rule_verdicts.balance(claims)
    assert said == "Among casual players, rounds get about 20 % longer."
    assert last == f"Casual and strong players {agreement}."
    assert list(overview(claims).groups) == ["Among strong players", "Among casual players"]


@pytest.mark.parametrize(("values", "studies"), [([20, 21], 200), ([20, 21, 22, 23, 24], 100)])
def test_rules_that_play_alike_get_a_false_headline_at_most_once_in_twenty(
    values, studies, monkeypatch
):
    """All cells draw from one pool of rounds. They are so few that noise passes every yardstick."""
    measured = balance._measured

    def only_the_judged(*arguments):  # the others take time, and no headline rests on them
        return {name: one for name, one in measured(*arguments).items() if name in YARDSTICKS}

    monkeypatch.setattr(balance, "_measured", only_the_judged)
    monkeypatch.setattr(balance, "least_lead", lambda *_: Estimate(0, 0, 0))
    rounds, generator = play_deals(["greedy"], [[0] * 3], 3000)[:, 0], np.random.default_rng(0)
    pool = outcomes_of(rounds, np.arange(3000)[:, None] % 3 == np.arange(3))
    keys = {"sweep": {"joker_penalty": values}, "players": [3], "skill": ["greedy", "counter"]}
    question, context, false = Balance(**keys, deals=100), Context({}, None, None, 0, 1), 0

    def drawn(deals):
        rows = generator.integers(3000, size=deals)
        return Tally().plus(range(deals), {name: pool[name][rows] for name in pool})

    for _ in range(studies):
        tallies = defaultdict(lambda: drawn(100))
        false += bool(question.answer("q", context, [tallies]).changed)
    assert false <= studies / 20


def test_six_fair_seats_show_no_gap_and_an_unfair_one_does():
    def gap(advantage, generator):
        margins = generator.normal(0, 50, (600, 6)) + np.eye(6)[2] * advantage
        samples = {"seat_margins": margins, "squared_seat_margins": (margins**2).mean(1)}
        return interval(balance.gaps(Tally().plus(range(600), samples))["seat_gap"])

    generator = np.random.default_rng(0)
    fair = [gap(0, generator) for _ in range(400)]
    assert np.mean([one.low > 0 for one in fair]) < 0.04
    assert abs(np.mean([one.mean for one in fair])) < 0.5
    assert gap(25, generator).low > 10


def test_a_study_of_one_file_names_the_change_and_claims_what_its_table_marks():
    question = ask('extends = "classic"\nhand_size = 5\nmatch_target = 60', out="out")
    changed, said, *_ = question["verdict"].splitlines()
    assert question["title"] == "Your rules against Classic Rommé, with 3 players"
    assert changed == "You changed: hands of 5 instead of 13 · a match goes to 60."
    assert "length" in question["changed"] and "Matches have about" in said
    ours = question["results"][-1]
    assert ours["differences"]["match_rounds"]["sign"] == -1
    with open("out/result.csv", encoding="utf-8-sig") as file:
        episodes = {row["figure"]: row["episode"] for row in csv.DictReader(file)}
    assert (episodes["turns"], episodes["evening_win_rate"]) == ("round", "match")


def test_an_evening_is_counted_in_matches_that_were_played():
    rules = 'extends = "classic"\nmatch_rounds = 3'
    *_, ours = ask(rules, deals=1000, players=2)["results"]
    seatings = np.eye(2, dtype=int)[np.arange(110) % 2][:, None]
    played = play_deals(["greedy", "counter"], seatings, 110, "ours.toml", episode="match")
    shares = played.won / played.won.sum(-1, keepdims=True)
    evening = ours["figures"]["evening_win_rate"]
    assert evening["value"] == pytest.approx(shares[seatings == 1].mean(), abs=1e-6)
    assert (evening["deals"], evening["episode"]) == (110, "match")
    assert ours["figures"]["opening_late_lead"]["deals"] == 125


def test_skill_is_measured_along_the_ladder_and_plotted():
    ladder = 'ladder = ["random", "greedy", "expert"]\nskill = ["greedy", "expert"]'
    options = "options = { match_rounds = 1, turn_limit = 30 }"
    Path("mine.toml").write_text(f'[questions.q]\nkind = "balance"\n{ladder}\n{options}')
    (question,) = study("mine.toml", deals=600, workers=1, out="out")["questions"]
    figures = question["results"][0]["figures"]
    assert figures["rung_1_edge"]["sign"] == -1 and figures["rung_3_edge"]["value"] > 0
    assert "rung_2_edge" not in figures and figures["evening_win_rate"]["value"] > 0.8
    assert "expert" in Path("out/plots/q-ladder.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "players"),
    [
        ('extends = "schmidt"\ndealer_sits_out = true', 4),
        ('extends = "drov"\nplayers = 2\njokers = 4', 2),
    ],
)
def test_a_file_is_compared_with_its_preset_whatever_it_does_to_the_table(text, players):
    question = ask(f"{text}\nmatch_rounds = 1", players=players)
    assert "turns" in question["results"][1]["differences"]
    assert question["verdict"].startswith("You changed")


def test_presets_that_the_user_never_named_give_way_to_their_table_size():
    Path("mine.toml").write_text(
        '[defaults]\nvariants = { a = "greedy", b = "counter" }\nopponents = { c = "greedy" }\n'
        '[questions.some]\nrules = ["classic", "drov"]\n[questions.none]\nrules = "dskv"'
    )
    result = study("mine.toml", players=2, deals=100, workers=1)
    assert [{row["rules"] for row in one["results"]} for one in result["questions"]] == [
        {"classic"}
    ]
    assert result["cautions"] == ["Left out, as they are not for so many players: drov, dskv."]
    for options in ({"rules": "drov"}, {"only": "none"}):
        with pytest.raises(InputError, match="must be from 3 to 4"):
            study("mine.toml", players=2, **options)


def test_several_sweeps_are_combined_or_tried_one_at_a_time():
    def changes(**keys):
        question = Balance(sweep={"jokers": [4, 6], "opening_points": [30, 51]}, **keys)
        return sorted(len(table.rules.overrides()) for table in question.tables())

    assert changes() == [0, 1, 1, 2, 2] and changes(one_at_a_time=True) == [0, 1, 1, 1]


def test_a_rerun_leaves_only_its_own_plots():
    Path("out/plots").mkdir(parents=True)
    for name in ("earlier-outcome.svg", "mine.svg"):
        Path("out/plots", name).touch()
    Path("other.toml").write_text('[questions.q]\nvariants = { a = "greedy", b = "counter" }')
    study("other.toml", with_agent=False, deals=100, workers=1, out="out")
    assert {path.name.split("-")[0] for path in Path("out/plots").iterdir()} == {"q", "mine.svg"}


def test_every_value_of_every_option_and_every_preset_has_its_words():
    for name, option in OPTIONS.items():
        if not name.endswith("_players"):
            assert PHRASES[name].keys() >= option.meanings.keys() - {"1"}, name
    assert len(set(map(title_of, PRESETS))) == len(PRESETS)
    ours = load_rules(jokers=0, opening_points=30, wrap=True, tax_above=9, knocking="anyone")
    assert changes_in_words(load_rules(), ours) == [
        *("no jokers", "opening at 30 instead of 40", "K-A-2 is a run"),
        *("anyone may knock", "hands above 9 are taxed"),
    ]
