import json
from pathlib import Path

import pytest

from romme_env import PRESETS, __version__
from tests.support.full_disk import full_disk
from tests.support.outputs import read_csv, shape
from tests.support.paths import SAMPLES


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


def test_a_bot_with_an_odd_name_spoils_no_output(romme):
    Path("=[bold]x.py").write_text("class A:\n def choose(self, view, mask): return mask.argmax()")
    line = "tournament =[bold]x.py:A greedy random --games 12"
    assert (
        json.loads(romme(f"{line} --json --csv out.csv").out)["players"][0]["name"]
        == "=[bold]x.py:A"
    )
    assert read_csv("out.csv")[0]["name"] == "'=[bold]x.py:A"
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
        ("tournament greedy random --records out --recorded-deals 0", "recorded deals must be"),
        ("play greedy --adviser exprt", "did you mean 'expert'"),
        ("play greedy random --players 2", "2 opponents, but there are places for 1"),
        ("play greedy --save none/game.json", "none/game.json: No such file"),
        ("play --resume game.json --seed 1", "--seed cannot change a game"),
        ("advise", "name your cards"),
        ("advise --hand 7h --samples 1", "samples must be from 2"),
        ("replay none.json", "none.json: No such file"),
        ("rules ./ours", "./ours: No such file"),
        ("odds --hands 0 --csv out.csv", "hands must be"),
        ("odds --jokers 9", "jokers = 9"),
        ("rules none.toml", "none.toml: No such file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(romme, line, cause):
    printed = romme(line, status=1)
    assert printed.out == "" and printed.err.count("\n") == 1 and cause in printed.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("flag", ["--csv", "--html"])
def test_a_full_disk_loses_neither_the_result_nor_an_earlier_file(romme, flag):
    line = f"tournament greedy random --games 4 --json {flag} out"
    result, earlier = romme(line).out, Path("out").read_bytes()
    with full_disk(room=100):
        printed = romme(line, status=1)
    status = {"complete": False, "stopped": "out: File too large"}
    assert json.loads(printed.out) == json.loads(result) | status
    assert printed.err == "romme: out: File too large\n"
    assert Path("out").read_bytes() == earlier and len(list(Path().iterdir())) == 1


def test_a_bots_file_cannot_end_the_command_as_a_success(romme):
    Path("bot.py").write_text("raise SystemExit(0)")
    assert "bot.py: it exits" in romme("tournament greedy bot.py:A", status=1).err


def test_presets_as_people_write_them(romme):
    typed = ["DRoV", "Räuber", "Ra\u0308uber", "'Rommé 51'", "pik_dame"]
    found = [json.loads(romme(f"rules {name} --json").out)["preset"] for name in typed]
    assert found == ["drov", "raeuber", "raeuber", "romme-51", "pik-dame"]
