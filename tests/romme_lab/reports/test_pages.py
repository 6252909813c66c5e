"""Stored and partial results, on a page and in the terminal."""

import json

import pytest

from romme_env import InputError
from romme_lab.reports.terminal import print_study
from romme_lab.studies import write_csv, write_html
from tests.support.outputs import read_csv
from tests.support.paths import SAMPLES


def stored(kind):
    return json.loads((SAMPLES / f"{kind}-v1.json").read_text("utf-8"))


@pytest.fixture
def page(tmp_path):
    def text_of(result):
        write_html(result, tmp_path / "page.html")
        return (tmp_path / "page.html").read_text("utf-8")

    return text_of


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("study", "the own score is higher, +5.02 points"),
        ("tournament", "No winner is established"),
        ("odds", "hands of 13 cards hold an opening of 40 points"),
    ],
)
def test_a_stored_result_still_gets_its_page(kind, words, page):
    answer, _, rest = page(stored(kind)).partition("<img")
    assert words in answer and "Incomplete" not in answer and "<td>" in rest


def test_a_stored_study_gives_the_csv_that_was_stored_with_it(tmp_path):
    write_csv(stored("study"), tmp_path / "again.csv")
    earlier = read_csv(SAMPLES / "study-v1.csv")
    assert read_csv(tmp_path / "again.csv")[: len(earlier)] == [
        row | {"complete": "True"} for row in earlier
    ]


@pytest.mark.parametrize(
    ("kind", "parts"), [("study", "questions"), ("tournament", "pairs"), ("odds", "table")]
)
@pytest.mark.parametrize("is_empty", [False, True])
def test_a_partial_result_says_so_at_the_top(kind, parts, is_empty, page, capsys):
    result = stored(kind) | {"complete": False, "stopped": "<my bot> raised KeyError"}
    if is_empty:
        result[parts] = []
    elif kind == "study":
        del result[parts][1:]
    assert "Incomplete: &lt;my bot&gt; raised KeyError." in page(result).partition("<h2>")[0]
    if kind == "study":
        print_study(result)
        assert capsys.readouterr().out.splitlines()[1].startswith("! Incomplete: <my bot> raised")


def test_other_data_is_refused(page):
    with pytest.raises(InputError, match="needs the result of a study"):
        page(stored("advice"))
    with pytest.raises(InputError, match="results' is missing"):
        page(stored("study") | {"questions": [{"name": "q", "kind": "cards", "title": "?"}]})
