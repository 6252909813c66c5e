import csv
import json
from pathlib import Path

import pytest

from romme_env import PRESETS, __version__

SAMPLES = Path(__file__).parent / "samples"


def shape(data):
    """The paths of all keys."""
    if isinstance(data, list):
        return set().union(*map(shape, data))
    if isinstance(data, dict):
        return {(key, *rest) for key, value in data.items() for rest in {(), *shape(value)}}
    return set()


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_version(romme):
    assert romme("--version").out == f"romme-env {__version__}\n"


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("tournament", "tournament greedy+counter greedy random --games 24 --precision 1"),
        ("odds", "odds --hands 3"),
    ],
)
def test_results_keep_every_key_of_their_first_format(romme, kind, line):
    result = json.loads(romme(f"{line} --json --csv out.csv").out)
    assert shape(result) >= shape(json.loads((SAMPLES / f"{kind}-v1.json").read_text()))
    assert set(read_csv("out.csv")[0]) >= set(read_csv(SAMPLES / f"{kind}-v1.csv")[0])


def test_json_csv_and_the_table_agree(romme):
    Path("ours.toml").write_text('extends = "drov"\njokers = 2')
    line = "tournament counter random --rules ours.toml --games 30 --seed 5"
    result = json.loads(romme(f"{line} --json").out)
    table = romme(f"{line} --csv out.csv").out
    assert "drov (jokers = 2), 3 seats, seed 5: 30 rounds on 10 deals" in table
    for row, cells in zip(result["players"], read_csv("out.csv"), strict=True):
        assert [float(cells["margin_low"]), float(cells["margin_high"])] == row["margin_ci"]
        assert (cells["rules"], cells["options"], cells["games"]) == ("drov", '{"jokers": 2}', "30")
        assert f"{row['margin']:+.2f} [{row['margin_ci'][0]:+.2f}," in table


def test_a_chatty_bot_with_an_odd_name_spoils_no_output(romme):
    Path("=[bold]x.py").write_text(
        "print('hello')\nclass A:\n def choose(self, view, mask): return mask.argmax()"
    )
    line = "tournament =[bold]x.py:A greedy random --games 12"
    printed = romme(f"{line} --json --csv out.csv")
    assert json.loads(printed.out)["players"][0]["name"] == "=[bold]x.py:A"
    assert "hello" in printed.err and read_csv("out.csv")[0]["name"] == "'=[bold]x.py:A"
    (header,) = (text for text in romme(line).out.splitlines() if "lead over" in text)
    assert "=[bold]x.py:A" in header


def test_odds_take_the_jokers_of_the_deck(romme):
    result = json.loads(romme("odds --rules drov --jokers 0 --hands 2000 --draws 1 --json").out)
    assert result["options"] == {"jokers": 0} and result["ci"][0] < result["rate"] < 0.3
    assert (
        f"{result['rate']:.1%} of 2,000" in romme("odds --rules drov --jokers 0 --hands 2000").out
    )


def test_rules_lists_explains_and_compares(romme):
    assert {row["name"] for row in json.loads(romme("rules --json").out)["presets"]} == set(PRESETS)
    assert all(preset in romme("rules").out for preset in PRESETS)
    assert "† A joker in a set stands for any suit" in romme("rules drov").out
    assert "schmidt: unset." in romme("rules ass schmidt").out
    assert "are the same rules" in romme("rules ass ass").out
    assert len(json.loads(romme("rules classic raeuber --json").out)["differences"]) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tournament greedy", "needs 2 to"),
        ("tournament greedy random --rules drof --json", "did you mean 'drov'"),
        ("tournament greedy random --episode matches", "did you mean 'match'"),
        ("tournament greedy random --csv none/out.csv", "none/out.csv: No such file"),
        ("tournament greedy random --csv .", "not a plain file"),
        ("tournament greedy random --csv a.csv --deals-csv ./a.csv", "a file each"),
        ("odds --hands 0 --csv out.csv", "hands must be"),
        ("odds --jokers 9", "jokers = 9"),
        ("rules none.toml", "none.toml: No such file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(romme, line, cause):
    printed = romme(line, status=1)
    assert printed.out == "" and printed.err.count("\n") == 1 and cause in printed.err
    assert not list(Path().iterdir())
