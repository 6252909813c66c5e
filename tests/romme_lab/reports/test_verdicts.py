"""Whatever the figures are, a verdict says nothing that the tables and plots do not show."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from agents.statistics import Estimate
from romme_lab.reports import rule_verdicts, verdicts
from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.converting import as_report
from romme_lab.reports.plots import drawn
from romme_lab.reports.results import Answer, Figure, Row
from romme_lab.reports.sheets import Section
from romme_lab.reports.terminal import bar

OUTCOMES = ("score", "margin", "win_rate")
# By the words of a verdict: the column that they speak of, and the mark that must stand there.
SAYS = {
    "scores better": ("score", "▲"),
    "scores worse": ("score", "▼"),
    "does better": ("margin", "▲"),
    "does worse": ("margin", "▼"),
    "wins more rounds": ("win_rate", "▲"),
    "wins fewer rounds": ("win_rate", "▼"),
    "is less fair": ("unfairness", "▲"),
    "is fairer": ("unfairness", "▼"),
    "rewards skill more": ("skill_edge", "▲"),
    "rewards skill less": ("skill_edge", "▼"),
    "has longer rounds": ("turns", "▲"),
    "has shorter rounds": ("turns", "▼"),
}
PLACE = r"with 2 players under (?P<rules>\w+), (?:against|played by) (?P<series>\w+)"
NUMBER = r"[\d,]+(?:\.\d+)?"
SIZE = rf"about (?P<mean>{NUMBER}) [^(]*\((?P<low>{NUMBER}) to (?P<high>{NUMBER})\)"

thoroughly = settings(max_examples=150, deadline=None, derandomize=True, database=None)
# Standard errors from 0: nothing, near either threshold of significance, and far beyond.
errors = st.sampled_from([0, 0.3, -1, 2.2, -2.2, 3.1, -3.1]) | st.floats(-12, 12, width=16)


def figure(value, error, is_tested=True):
    def statistic(level):
        reach = special.ndtri((1 + level) / 2) * error
        return Estimate(value, value - reach, value + reach)

    return Figure.of(statistic, 0.998 if is_tested else None)


def row(label, rules="classic", series="bots", **fields):
    about = {"setting": f"{rules}, 2 players", "deals": 400, "rules": rules, "options": {}}
    return Row(label=label, series=series, **about | fields)


def answer(rows, kind="comparison", headline=("margin",)):
    return Answer(name="q", kind=kind, title="?", headline=list(headline), results=rows)


@st.composite
def answers(draw, kind="comparison", metrics=OUTCOMES):
    labels = ["base", "a", "b", "c"][: draw(st.integers(2, 4))]
    places = product(
        ["classic", "dskv"][: draw(st.integers(1, 2))],
        ["bots", "agents"][: draw(st.integers(1, 2))],
    )
    rows = []
    for rules, series in places:
        chosen = draw(st.none() | st.sampled_from(labels)) if kind == "comparison" else None
        for label in labels:
            one = row(label, rules, series, chosen=label == chosen)
            units = {name: 0.01 if name == "win_rate" else 1 for name in metrics}
            one.figures = {name: figure(0, unit, False) for name, unit in units.items()}
            if label != "base":
                one.baseline, error = "base", draw(st.sampled_from([0.03, 1, 17]))
                one.differences = {
                    name: figure(draw(errors) * error * unit, error * unit)
                    for name, unit in units.items()
                }
            rows.append(one)
    return answer(rows, kind, [draw(st.sampled_from(metrics))])


def cells_of(question):
    """The printed tables of differences, by rules, series, label and metric."""
    cells = {}
    for sheet in (sheet for sheet in Section(question).sheets if sheet.is_difference):
        for heading, claims in sheet.groups.items():
            rules, series = re.match(r"(\w+), .* (\w+):", heading).groups()
            for label, *texts in sheet.table(claims):
                for metric, text in zip(sheet.metrics, texts, strict=True):
                    cells[rules, series, label.removesuffix(" ★"), metric] = text
    return cells


def numbers(cell):
    return [float(one) for one in re.findall(r"-?[\d.]+", cell.replace("−", "-").replace(",", ""))]


def marks(cells, metric):
    return {cell[-1] for key, cell in cells.items() if key[-1] == metric} & {"▲", "▼"}


def check_size(found, cell):
    quoted = sorted(numbers(" ".join(found.group("mean", "low", "high"))))
    assert quoted == sorted(map(abs, numbers(cell))) and quoted[0] > 0


def checked_effects(lines, question):
    """Checks each "x does better than y" against its cell, and returns their keys and marks."""
    assert 1 <= len(lines) <= 3 and all(line[-1] == "." and ". " not in line for line in lines)
    text, cells, said = " ".join(lines), cells_of(question), []
    worth = {"is worth more": "▲", "is worth less": "▼"}
    says = SAYS | {words: (question.headline[0], mark) for words, mark in worth.items()}
    pattern = (
        rf"(?:“|dealt )(?P<label>\w+)”? (?P<verb>{'|'.join(says)}) than [^.:;]*?"
        rf"(?:at (?P<count>both|all \d+|\d+ of \d+) tables, most of all )?{PLACE}: by {SIZE}"
    )
    for found in re.finditer(pattern, text):
        metric, mark = says[found["verb"]]
        key = *found.group("rules", "series", "label"), metric
        assert cells[key].endswith(mark)
        check_size(found, cells[key])
        alike = [cell for other, cell in cells.items() if other[2:] == key[2:]]
        count = numbers((found["count"] or "1").replace("both", "2"))
        assert count[0] == sum(cell.endswith(mark) for cell in alike)
        assert count[-1] == len(alike) or not found["count"]
        said.append((key, mark))
    assert len(said) == text.count(": by about")
    return said


@thoroughly
@given(answers() | answers("cards"))
def test_a_verdict_on_variants_agrees_with_its_table(question):
    claims, cells, (metric,) = Claims(question), cells_of(question), question.headline
    lines = verdicts.compared(claims, verdicts.yes_or_no(claims))
    said, shown, text = checked_effects(lines, question), marks(cells, metric), " ".join(lines)
    assert {mark for key, mark in said if key[-1] == metric} == shown
    assert ("is shown between" in text) == (not shown)
    all_gain = all(cell.endswith("▲") for key, cell in cells.items() if key[-1] == metric)
    expected = {"": "Undecided", "▼": "No", "▲▼": "It depends", "▲": "In part"}
    assert text.partition(":")[0] == ("Yes" if all_gain else expected["".join(sorted(shown))])

    if shown:
        first = said[0][0]
        same_points = [key for key in cells if key[::3] == first[::3] and cells[key][-1] != "]"]
        values = {
            (one.rules, one.series, one.label, metric): abs(one.differences[metric].value)
            for one in question.results
            if one.baseline
        }
        assert first[-1] == metric and values[first] == max(values[key] for key in same_points)
    if bound := re.search(rf"at most ({NUMBER})", text):
        for claim in claims.differences(metric):
            assert np.abs(claim.estimate).max() <= numbers(bound[1])[0] + 1e-9
    for silent in re.findall(r"is shown for ([^.;]*)", text):
        place = re.search(PLACE, silent)
        for key, cell in cells.items():
            if re.search(rf"(“|dealt ){key[2]}\b", silent) and key[3] == metric:
                assert cell.endswith("]") or (place and place.groups() != key[:2])

    by_row = {key[:3]: {cells[*key[:3], name][-1] for name in OUTCOMES} for key in cells}
    mixed = {key for key, signs in by_row.items() if {"▲", "▼"} <= signs}
    found = re.search(rf"measures disagree: {PLACE}, (?:“|a dealt )(?P<label>\w+)", text)
    assert found.group("rules", "series", "label") in mixed if found else not mixed
    every_mark = {mark for name in OUTCOMES for mark in marks(cells, name)}
    assert mixed or {mark for _, mark in said} == every_mark


@thoroughly
@given(answers())
def test_no_variant_is_called_best_where_another_is_shown_to_be_better(question):
    section, (metric,) = Section(question), question.headline
    stars = [one for one in question.results if section.first.label(one).endswith("★")]

    def ends(one):
        return one.differences[metric].joint_ci if one.baseline else (0, 0)

    for one in question.results:
        rivals = [other for other in question.results if other.place == one.place]
        is_beaten = any(ends(other)[0] > ends(one)[1] for other in rivals)
        assert (one in stars) == (one.chosen and not is_beaten)
    text = " ".join(verdicts.compared(section.claims))
    if found := re.search(r"“(\w+)” came out best(?: at (?:all )?(\d+|both))?", text):
        count = int((found[2] or "1").replace("both", "2"))
        assert [one.label for one in stars].count(found[1]) == count
    elif len({one.place for one in question.results}) == 1:
        assert not stars
    if found := re.search(rf"“(\w+)” came out best, and here it (.*?) than “base” by {SIZE}", text):
        cell = cells_of(question)["classic", "bots", found[1], metric]
        assert cell.endswith(SAYS[found[2]][1])
        check_size(found, cell)


@settings(thoroughly, max_examples=25)
@given(answers())
def test_a_dot_is_filled_and_its_line_clear_of_zero_just_where_the_table_has_a_mark(question):
    sheet, cells = Section(question).first, cells_of(question)
    for axes in drawn(sheet).axes:
        rules = axes.get_title("left").partition(",")[0]
        own = [claim for claim in sheet.claims if claim.row.rules == rules]
        _, *drawing = axes.lines
        for claim, line, dot in zip(own, drawing[::2], drawing[1::2], strict=True):
            cell = cells[rules, claim.row.series, claim.row.label, *question.headline]
            low, high = line.get_xdata()
            assert axes.get_yticklabels()[round(dot.get_ydata()[0])].get_text() == claim.row.label
            assert cell[-1] == ("▲" if low > 0 else "▼" if high < 0 else "]")
            assert (dot.get_markerfacecolor() == "white") == cell.endswith("]")
            assert ("○" in bar(claim, own)) == cell.endswith("]")


def test_a_player_has_one_colour_in_all_plots_of_a_report():
    def colour_of_the_agent(*series):
        rows = [row("a", series=one, figures={"margin": figure(1, 1)}) for one in series]
        legend = drawn(Section(answer(rows)).first, players=["bots", "agents"]).legends[0]
        return legend.legend_handles[series.index("agents")].get_color()

    assert colour_of_the_agent("agents") == colour_of_the_agent("bots", "agents")


@thoroughly
@given(answers(), st.sampled_from([0.125, 64]))
def test_the_largest_effect_does_not_depend_on_the_size_of_a_scorings_points(question, factor):
    def sizes():
        claims = Claims(question)
        return claims.ranked(claims.differences(*OUTCOMES))

    before = [(id(claim.row), claim.metric) for claim in sizes()]
    for one in (one for one in question.results if one.rules == "dskv"):
        for figures, name in product((one.figures, one.differences), ("score", "margin")):
            if old := figures.get(name):
                old.value, old.ci = old.value * factor, tuple(end * factor for end in old.ci)
    assert [(id(claim.row), claim.metric) for claim in sizes()] == before


@thoroughly
@given(answers("suggestion", ("turns",)))
def test_only_a_marked_change_is_suggested(question):
    lines, cells = rule_verdicts.suggestion(Claims(question), -1), cells_of(question)
    said = {mark for _, mark in checked_effects(lines, question)}
    assert said == marks(cells, "turns")
    assert lines[0].startswith("No single change is confirmed") == ("▼" not in said)


@thoroughly
@given(st.lists(st.tuples(errors, errors), min_size=2, max_size=2))
def test_lone_rules_are_called_even_just_where_nothing_is_marked(levels):
    usual = {"turns": figure(15, 1, False), "evening_win_rate": figure(0.6, 0.02, False)}
    rows = [
        row(
            "classic",
            series=series,
            figures=usual | {"seat_1_margin": figure(seat, 1), "skill_edge": figure(skill, 1)},
        )
        for series, (seat, skill) in zip(("bots", "agents"), levels, strict=True)
    ]
    claims = Claims(answer(rows, "balance"))
    fairness, evening, _ = rule_verdicts.balance(claims)
    figures = claims.figures("seat_1_margin")
    seats = {claim.row.series: claim.cell for claim in figures if claim.cell[-1] != "]"}
    assert fairness.startswith("No seat") == (not seats)
    assert evening == "At a table of “bots”, one “agents” wins about 60 of 100 matches (56 to 64)."
    if found := re.search(rf"{PLACE}: by {SIZE}", fairness):
        assert seats[found["series"]].endswith("▲" if "ahead" in fairness else "▼")
        check_size(found, seats[found["series"]])


@thoroughly
@given(
    st.lists(st.tuples(st.floats(0.2, 0.8), st.sampled_from([0.002, 0.1])), min_size=6, max_size=6)
)
def test_a_behaviour_is_only_said_to_differ_where_its_intervals_are_apart(rates):
    places = product(("classic", "dskv"), ("all", "early", "late"))
    rows = {
        (rules, label): row(label, rules, figures={"kept_joker_rate": figure(*rate, False)})
        for (rules, label), rate in zip(places, rates, strict=True)
    }
    claims = Claims(answer(list(rows.values()), "behaviour", ["kept_joker_rate"]))
    first, *rest = verdicts.behaviour(claims, "all")
    top = re.search(rf"under (?P<rules>\w+).* {SIZE}", first)
    check_size(top, Claim(rows[top["rules"], "all"], "kept_joker_rate", False).cell)
    for line in rest:
        labels, other = re.findall(r"at “(\w+)”", line), re.search(r"under (\w+)", line)
        keys = [(top["rules"], label) for label in labels or ["all"]]
        more, less = (rows[key] for key in (keys if labels else [*keys, (other[1], "all")]))
        assert more.figures["kept_joker_rate"].ci[0] > less.figures["kept_joker_rate"].ci[1]


@thoroughly
@given(st.integers(2, 4), st.data())
def test_a_tournaments_winner_is_the_one_who_is_marked_ahead_of_all_others(count, data):
    def named(name):
        value = data.draw(errors)
        return {name: value, f"{name}_ci": [value - 2, value + 2]}

    players = [
        {"name": f"p{n}", "copies": 1} | named("margin") | named("mean_score") | named("win_rate")
        for n in range(count)
    ]
    pairs = []
    for first, second in combinations(range(count), 2):
        pair = {"first": first, "second": second, "verdict": ""} | named("lead")
        low, high = pair["lead_joint_ci"] = [pair["lead"] - 3, pair["lead"] + 3]
        pair["better"] = first if low > 0 else second if high < 0 else None
        pairs.append(pair | named("ahead_rate"))
    result = {"format": "romme-tournament", "version": "1", "seed": 0, "games": 8, "deals": 4}
    result |= {"rules": "classic", "options": {}, "seats": 2, "episode": "round"}
    result |= {"players": players, "pairs": pairs} | named("no_winner_rate")
    section = Section(as_report(result).questions[0])
    beaten = {}
    for label, cell in section.first.table(section.first.claims):
        if not cell.endswith("]"):
            beaten[tuple(label.split(" over ")[:: 1 if cell.endswith("▲") else -1])] = cell
    winners = [f"p{n}" for n in range(count) if [a for a, _ in beaten].count(f"p{n}") == count - 1]
    text = " ".join(section.verdict)
    assert re.findall(r"“(\w+)” wins the tournament", text) == winners
    assert text.startswith("No winner") == (not winners) and len(section.verdict) <= 3
    best = re.search(r"“(\w+)”", text)[1]
    for found in re.finditer(rf"“(\w+)” by {SIZE}", text):
        check_size(found, beaten[best, found[1]])
    assert all((best, one) not in beaten for one in re.findall(r"shown to outscore “(\w+)”", text))


@pytest.mark.parametrize(
    ("value", "error", "cell"),
    [
        (-15.25, 0.85, "−15 [−18, −13] ▼"),
        (0.437, 0.04, "+0.44 [+0.31, +0.56] ▲"),
        (1234, 70, "+1,200 [+1,000, +1,500] ▲"),
        (9.3, 3, "+9 [+0.03, +19] ▲"),
        (-0.2, 2, "0 [−6, +6]"),
        (0, 0, "0 [0, 0]"),
    ],
)
def test_numbers_have_the_digits_that_their_interval_supports(value, error, cell):
    assert (
        Claim(row("a", differences={"margin": figure(value, error)}), "margin", True).cell == cell
    )


def test_variants_with_their_own_deals_and_habits():
    def variant(label, value, deals, moves, **fields):
        fields |= {"baseline": "base", "deals": deals, "habits": {"never open": moves}}
        return row(label, differences={"margin": figure(value, abs(value) / 8)}, **fields)

    rows = [row("base"), variant("n = 0", 0, 200, 0), variant("n = 9", -30, 200, 900)]
    section = Section(answer([*rows, variant("n = 3", -2, 4000, 1000, chosen=True)], "strategy"))
    worst, best, idle = verdicts.compared(section.claims)
    assert worst.startswith("“n = 9” does worse than “base”")
    assert "“n = 3” came out best, and here it does worse than “base” by about 2.0 points" in best
    assert idle.startswith("The habits of “n = 0” never changed a move")
    assert section.habits == [
        "The habit “never open” changed 4.5 moves a round with “n = 9” and 0.25 with “n = 3”, "
        "and never acted in 200 rounds with “n = 0”."
    ]
    assert [claim.row.label for claim in section.first.claims] == ["n = 9", "n = 3"]
    (only,) = verdicts.compared(Claims(answer(rows[:2], "strategy")))
    assert only == idle
