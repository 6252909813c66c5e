"""The bot protocol, both ways: `romme serve`, and `exec:` players."""

import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from agents import load_player
from agents.outside import LONGEST_LINE
from romme_env import Game, InputError, load_rules, play_deals
from romme_lab.serve import serve
from romme_lab.tournament import tournament
from tests.support.paths import ROOT, SAMPLES

PYTHON = shlex.quote(sys.executable)
OUT = {"hand": "7h 8h kc 6d", "opened": True, "table": ["3D 4D 5D"], "pile": "9h"}


def answers(*lines, player="greedy"):
    texts = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    serve(player, io.BytesIO(b"\n".join(texts)), written := io.StringIO())
    return [json.loads(line) for line in written.getvalue().splitlines()]


def program(folder, answer):
    """A bot that evaluates this expression for each request."""
    (folder / "bot.py").write_text(
        "import json, sys, time\n"
        "for line in sys.stdin:\n"
        "    request = json.loads(line)\n"
        f"    print(json.dumps({answer}), flush=True)\n"
    )
    return f"exec:{PYTHON} {shlex.quote(str(folder / 'bot.py'))}"


def test_the_kept_requests_get_the_kept_answers():
    kept = (SAMPLES / "protocol-v1.jsonl").read_bytes().splitlines()
    assert answers(*kept[::2]) == [json.loads(line) for line in kept[1::2]]


def test_a_bad_line_gets_an_error_and_the_service_goes_on():
    good = {"id": "last", "situation": OUT}
    *errors, last = answers(
        b"{",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b" " * (3 * LONGEST_LINE),
        b"",
        [],
        {"id": 1, "situation": OUT | {"hand": "7x"}},
        good | {"id": 2, "player": "bot.py:Mine"},
        good | {"id": 3, "player": "exec:true"},
        good | {"id": 4, "player": "pretrained:network=bot.py:Mine"},
        good | {"id": 5, "version": 2},
        b"\xef\xbb\xbf" + json.dumps(good).encode() + b"\r",
    )
    assert [one["id"] for one in errors] == [None] * 5 + [1, 2, 3, 4, 5]
    assert all(one.keys() == {"id", "version", "error"} for one in errors)
    assert "longer than 1 MB" in errors[3]["error"] and "'7X' is not a card" in errors[5]["error"]
    assert (last["id"], last["discard"], last["goes_out"]) == ("last", "KC", True)


def test_a_request_may_name_a_level_and_may_ask_for_a_knock():
    hand = "7h 8h kc ks 2s 5d 9c jc 3h 4s 6d qd ad"
    knock = {"rules": "ass", "hand": hand, "pile": "*", "opponents": [13, 13], "on_turn": 2}
    first, second = answers({"situation": OUT, "player": "level-1"}, {"situation": knock})
    assert first["goes_out"] and second["actions"] in (["knock"], ["pass"])


@pytest.mark.parametrize(
    ("player", "tables"),
    [
        ("pretrained", [("classic", "match"), ("ass", "round")]),
        ("expert", [("pik-dame", "round"), ("royal", "round"), ("drov", "round")]),
    ],
)
def test_a_served_player_plays_the_very_games_of_that_player(player, tables, monkeypatch):
    monkeypatch.chdir(ROOT)
    served = load_player(f"exec:{PYTHON} -m romme_lab serve --player {player}")
    for preset, episode in tables:
        rules = load_rules(preset, turn_limit=45, match_rounds=2)
        outside, inside = (
            play_deals([one, "greedy"], [[0, 1, 1], [1, 1, 0]], 3, rules, episode=episode).scores
            for one in (served, load_player(player))
        )
        assert (outside == inside).all() and outside.any()


@pytest.mark.parametrize(
    "turn",
    ['{"actions": best["actions"]}', '{"table": best["table"], "discard": best["discard"]}'],
)
def test_a_bot_needs_no_planner_and_answers_in_either_form(tmp_path, turn):
    answer = f'({turn} if (best := request["best"]) and "draw" not in request["legal"] else None)'
    bot = program(tmp_path, f'{answer} or {{"actions": ["draw"]}}')
    result = tournament([bot, "random"], games=20, workers=1, seed=1)
    assert result["complete"] and result["players"][0]["margin"] > 0


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (
            "time.sleep(60) if request['id'] > 1 else {'actions': [0]}",
            "no answer within 0.5 s",
        ),
        ("sys.exit(3)", r"ended without an answer \(exit status 3\)"),
        ("'hello'", "its answer .*hello"),
        ("{'id': 99, 'actions': ['draw']}", "the request has the id 1"),
        ("{'error': 'out of ideas'}", "out of ideas"),
        ("{'actions': ['end']}", "end is illegal"),
        ("{'actions': ['draw', 'discard 2C']}", "an answer ends at draw"),
    ],
)
def test_a_fault_names_the_program_and_leaves_no_process(romme, tmp_path, answer, cause):
    bot = shlex.quote(program(tmp_path, answer))
    error = romme(f"tournament {bot} greedy --games 4 --workers 1 --move-time 0.5", status=1).err
    assert re.search(cause, error) and "bot.py" in error
    for process in psutil.process_iter(["cmdline"]):
        assert str(tmp_path / "bot.py") not in (process.info["cmdline"] or ())


def test_no_shell_reads_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot = program(tmp_path, "{'actions': request['legal'][:1]}")
    Game(seed=1).step_with(load_player(f"{bot} ; touch ran $(touch ran) > ran"))
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="no program 'no-such-bot' is found"):
        load_player("exec:no-such-bot --fast")


def test_no_stored_file_starts_a_program(romme):
    bot = "exec:touch ran"
    Path("habits.toml").write_text(f'base = "search:base={bot}"')
    Path("config.toml").write_text(f'steps = 1\n[opponents]\n"{bot}" = 1')
    Path("game.json").write_text(json.dumps(Game(seed=1).record() | {"players": [bot, "you"]}))
    for name, player in (("plain", bot), ("role", bot + " {bot}")):
        Path(f"{name}.toml").write_text(
            f'[questions.one]\nvariants = {{ a = "{player}", b = "greedy" }}\n'
            'opponents = { c = "greedy" }'
        )
    for line in (
        "tournament habits.toml greedy",
        "train config.toml",
        "study plain.toml",
        "study role.toml",
    ):
        assert "a file starts no program" in romme(line, status=1).err
    assert "is code" in romme("play --resume game.json", status=1).err
    assert not Path("ran").exists()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_bot_in_javascript_of_the_docs_plays(tmp_path):
    page = (ROOT / "docs" / "serving.md").read_text("utf-8")
    (tmp_path / "bot.js").write_text(re.search(r"```js\n(.*?)```", page, re.DOTALL)[1])
    bot = f"exec:node {shlex.quote(str(tmp_path / 'bot.js'))}"
    for rules in ("classic", "ass"):
        result = tournament([bot, "random"], rules, players=3, games=30, workers=1, seed=1)
        assert result["complete"] and result["players"][0]["margin_ci"][0] > 0
