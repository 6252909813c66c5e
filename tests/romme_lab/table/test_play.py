import io
import json
import random
import re
from pathlib import Path

import pytest
from rich.console import Console

from agents.lines import after, own_line
from romme_env import PRESETS, Bot, Game, InputError, Match, load_rules
from romme_env.core.claims import InUse, claimed
from romme_env.core.files import write_whole
from romme_lab.common.narration import describe_line
from romme_lab.table.party import Party
from romme_lab.table.terminal.dialogue import Dialogue
from romme_lab.table.terminal.screen import Screen, with_cards
from romme_lab.turns.typed import VERBS, read_orders
from tests.support.full_disk import full_disk
from tests.support.playing import RANDOM, mixed_game
from tests.support.positions_by_hand import at


def converse(played, read, opponent="greedy"):
    """What the person in seat 0 sees."""
    people = played.players if isinstance(played, Match) else played.seats
    party = Party(played, ["you", *[opponent] * (people - 1)])
    console = Console(file=io.StringIO(), width=200)
    Dialogue(party, "greedy", Screen(console), read, lambda: None).run()
    return console.file.getvalue()


def typing(game, *lines):
    typed = iter([*lines, "quit"])
    return converse(game, lambda prompt: next(typed))


@pytest.fixture
def keyboard(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))


def classic(hand, table=(), **keys):
    keys = {"stock": "2D KH", "pile": "4C", "opened": [bool(table), True]} | keys
    return at(keys.pop("rules", "classic"), [hand, "3S 9D JC"], table=table, **keys)


def retype(game, player):
    """Types each turn of seat 0 as the screen would tell it, and checks where that leads."""
    expected = []

    def read(prompt):
        moves = own_line(game, player)
        line = with_cards(", ".join(describe_line(game, moves)["steps"])).plain
        expected.append(after(game, moves))
        return line if len(expected) < 60 else "quit"

    shown = converse(game, read)
    assert "No:" not in shown, shown[shown.index("No:") - 900 :][:1000]
    turns = game.record()["turns"]
    for trial in expected[:59]:
        wanted = trial.record()["turns"]
        if "table" in wanted[-1]:
            found = turns[len(wanted) - 1]
            assert melds_in(found) == melds_in(wanted[-1])
            assert found["actions"][-1] == wanted[-1]["actions"][-1]


def melds_in(turn):
    return sorted(sorted(meld["cards"].split()) for meld in turn["table"])


@pytest.mark.parametrize("preset", PRESETS)
def test_every_hint_can_be_typed_as_it_is_shown(preset):
    retype(Game(load_rules(preset, turn_limit=24), seed=3), Bot("greedy"))


@pytest.mark.parametrize("seed", range(12))
def test_so_can_random_turns_under_random_rules(seed):
    retype(mixed_game(seed, turn_limit=16), RANDOM)


@pytest.mark.parametrize(
    ("line", "table"),
    [
        ("meld 9s 7s 8s", ["5H *6H 7H", "7S 8S 9S"]),
        ("♠7 ♠8 joker", ["5H *6H 7H", "7S 8S *9S"]),
        ("auslegen Pik 9, Pik 7, Joker", ["5H *6H 7H", "7S *8S 9S"]),
        ("add 8h", ["5H *6H 7H 8H"]),
        ("8h on 1", ["5H *6H 7H 8H"]),
        ("lay off *4h 8h to 7h", ["*4H 5H *6H 7H 8H"]),
        ("swap 6h, meld 7s 8s 9s and add *10s", ["5H 6H 7H", "7S 8S 9S *10S"]),
        ("meld 7s 8s 9s, add 8h, undo", ["5H *6H 7H", "7S 8S 9S"]),
        ("meld 7s 8s 9s, add 8h, undo all", ["5H *6H 7H"]),
        ("meld 7s, 8s and 9s", ["5H *6H 7H", "7S 8S 9S"]),
        ("Pik 7, 8 und 9 auslegen", ["5H *6H 7H", "7S 8S 9S"]),
        ("meld 7s-9s", ["5H *6H 7H", "7S 8S 9S"]),
        ("meld Pik 7 - Pik 9", ["5H *6H 7H", "7S 8S 9S"]),
        ("Herz 8 und *9h anlegen", ["5H *6H 7H 8H *9H"]),
        ("add 6h 8h to 1", ["5H 6H 7H 8H"]),
        ("swap 8h and 6h", ["5H 6H 7H 8H"]),
        ("meld 7s 8s 9s 6h 8h *", ["5H *6H 7H", "6H *7H 8H", "7S 8S 9S"]),
    ],
)
def test_moves_as_people_say_them(line, table):
    game = classic("7S 8S 9S 6H 8H QH * KC", ["5H *6H 7H"])
    assert "No:" not in typing(game, "d", line, "Herz Dame")
    (turn, _) = game.record()["turns"][:2]
    assert sorted(meld["cards"] for meld in turn["table"]) == sorted(table)
    assert turn["actions"][-1] == "discard QH"


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        (["meld 7s 8s 9s"], "first draw or pickup"),
        (["d", "undo"], "the draw cannot be taken back"),
        (["d", "d"], "already in the hand"),
        (["d", "meld 7s 8s 10s"], "you hold no 10♠"),
        (["d", "meld 7s 8s 8h"], "is no meld"),
        (["d", "meld 8s 7s *"], "say what each joker stands for"),
        (["d", "add kc"], "no meld has a place for K♣"),
        (["d", "add 8h to 9"], "the table has no meld 9"),
        (["d", "add 8h"], "meld 1 or 2? Add its number"),
        (["d", "swap 8h"], "no meld has a joker that stands for 8♥"),
        (["d", "take 5h"], "melds only grow"),
        (["d", "discard 7x"], "'7X' is not a card"),
        (["d", "discard kc, draw"], "another player moves first"),
        (["discrad"], "did you mean 'discard'"),
    ],
)
def test_a_refusal_names_its_cause(lines, refusal):
    shown = typing(classic("7S 8S 9S 8H * KC", ["5H *6H 7H", "8C 8S 8D"]), *lines)
    assert refusal in shown.partition("No: ")[2].partition("\n")[0]


def test_a_short_opening_is_refused_and_can_be_taken_back():
    game = classic("8S 9S 10S JS 3H 4H 5H KC")
    shown = typing(game, "draw", "meld 8s 9s 10s js", "discard kc")
    assert "No: the opening has 37 of the 40 points needed" in shown
    assert game.actions() == [0]
    typing(game, "meld 8s 9s 10s js", "undo", "discard js")
    assert game.record()["turns"][0] == {"actions": ["draw", "discard JS"], "table": []}


def test_a_free_table_is_rebuilt_by_taking_cards():
    game = classic("7S 7C KC", ["4H 5H 6H 7H 8H 9H 10H"], rules="raeuber")
    typing(game, "draw", "take 7h", "meld 7s 7c 7h", "kc")
    assert melds_in(game.record()["turns"][0]) == [
        ["10H", "8H", "9H"],
        ["4H", "5H", "6H"],
        ["7C", "7H", "7S"],
    ]


def test_the_first_meld_of_a_whole_pile_can_be_taken_back():
    game = at("pik-dame", ["7H 8H 9S 9C 2C", "3S 5D"], pile="KD 9H", stock="QC")
    assert "No:" not in typing(game, "p", "7h 8h 9h", "undo", "9h 9s 9c", "kd")
    assert game.view(0).table == ["9C 9S 9H"] and game.view(0).hand == ["2C", "7H", "8H"]


def test_the_screen_shows_no_hidden_card():
    lines = ["hint", "draw", "hint", "sort", "score", "help"]
    first, second = (
        typing(at("classic", ["7H 8H 2C", other], stock="KD", pile="4C"), *lines)
        for other in ("3S 9D JC", "AS * 5D")
    )
    assert first == second and "Best" in first and "2♣   7♥ 8♥" in first


def test_a_match_in_which_the_person_sits_out():
    match, greedy = Match(load_rules("drov", match_rounds=2), 4, seed=2), Bot("greedy")

    def read(prompt):
        return ", ".join(describe_line(match.game, own_line(match.game, greedy))["steps"])

    shown = converse(match, read)
    assert match.is_over and "you deal, and sit out" in shown
    assert re.search("You win the match|The match goes to|is tied", shown)
    totals = [line for line in shown.splitlines() if "total" in line][-1]
    assert totals.split()[1:] == list(map(str, match.totals()))


def test_no_line_raises_anything_but_a_refusal():
    rng = random.Random(1)
    pieces = [
        *VERBS,
        *[
            "7s",
            "8s",
            "9s",
            "8h",
            "*",
            "*6h",
            "*8",
            "5h",
            "kc",
            "to",
            "from",
            "and",
            "1",
            "2",
            "0",
            "²",
            ",",
            "/",
            "Herz",
            "♥",
            "@",
            "-",
        ],
        "",
    ]
    pieces.remove("quit")
    for preset in ("classic", "raeuber"):
        lines = (" ".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(300))
        game = classic("7S 8S 9S 8H * KC", ["5H *6H 7H", "8C 8S *8"], rules=preset)
        assert "No:" in typing(game, "draw", *lines)
    with pytest.raises(InputError, match="longer than the limit"):
        read_orders("7h " * 5000)


@pytest.mark.parametrize("episode", ["round", "match"])
def test_quitting_saves_and_the_game_goes_on(romme, keyboard, episode):
    keyboard("draw", "quit")
    first = romme(f"play random greedy --rules schmidt --seed 1 --seat 1 --episode {episode}").out
    assert "romme play --resume game-1.json" in first
    keyboard()
    second = romme("play --resume game-1.json").out
    hand = first[first.rindex("Your hand") :].splitlines()[:2]
    assert "14 cards" in hand[0] and "\n".join(hand) in second
    assert json.loads(Path("game-1.json").read_text())["players"] == ["random", "you", "greedy"]


def test_taking_over_others_game_leaves_their_record_alone(romme, keyboard):
    theirs = json.dumps(Game("schmidt", seed=1).record() | {"players": ["counter", "greedy"]})
    Path("theirs.json").write_text(theirs)
    keyboard("draw")
    romme("play --resume theirs.json")
    assert Path("theirs.json").read_text() == theirs
    assert json.loads(Path("game-1.json").read_text())["players"] == ["you", "greedy"]


@pytest.mark.parametrize("name", ["bot.py:A", "search:base=bot.py:A", "habits.toml"])
def test_a_record_cannot_run_code(romme, keyboard, name):
    Path("habits.toml").write_text('base = "bot.py:A"\n[[habit]]\nnever = "knock"')
    Path("bot.py").write_text("open('ran', 'w').close()\nclass A:\n def choose(s, v, m): 1 / 0")
    Path("game.json").write_text(json.dumps(Game(seed=1).record() | {"players": [name, "you"]}))
    assert "is code" in romme("play --resume game.json", status=1).err
    assert not Path("ran").exists()
    assert "raised ZeroDivisionError" in romme("play bot.py:A --resume game.json", status=1).err


def test_a_disk_that_fills_up_loses_no_move(romme, keyboard):
    keyboard()
    romme("play greedy --rules schmidt --seed 1 --save game.json")
    before = Path("game.json").read_bytes()
    keyboard("draw")
    with full_disk(room=len(before)):
        printed = romme("play --resume game.json", status=1)
    record, message = printed.err.splitlines()
    assert "The game is not saved: game.json: " in printed.out and "game.json: " in message
    assert Game.from_record(json.loads(record)).actions() == [0]
    assert Path("game.json").read_bytes() == before and len(list(Path().iterdir())) == 1


def test_a_record_in_play_is_not_taken_by_a_second_game(romme, keyboard):
    keyboard()
    romme("play greedy --save game.json")
    before = Path("game.json").read_bytes()
    with claimed("game.json"), claimed("new.json"), claimed("game-1.json"):
        for second in ("--resume game.json", "--web --resume game.json", "greedy --save new.json"):
            assert "in use by another process" in romme(f"play {second}", status=1).err
        assert "--resume game-2.json" in romme("play greedy").out
    assert Path("game.json").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["game-2.json", "game.json"]


def test_a_record_is_held_for_the_whole_game(romme, monkeypatch):
    def type_quit(prompt):
        with pytest.raises(InUse), claimed("game-1.json"):
            pass
        return "quit"

    monkeypatch.setattr("builtins.input", type_quit)
    romme("play greedy")


def test_moves_that_were_saved_while_a_record_was_read_are_kept(romme, keyboard, monkeypatch):
    def overtaken(path, opponents, resumed=Party.resumed):
        party = resumed(path, opponents)
        write_whole(path, b"later moves")
        return party

    keyboard()
    romme("play greedy --save game.json")
    monkeypatch.setattr(Party, "resumed", overtaken)
    assert "has saved since" in romme("play --resume game.json", status=1).err
    assert Path("game.json").read_bytes() == b"later moves"


def test_a_conjunction_joins_cards_that_fit_only_together():
    game = classic("JC * 4H 2S", ["7C 8C 9C", "5H 6H 7H"])
    assert "No:" not in typing(game, "d", "Kreuz Bube und Joker anlegen", "2s")
    assert game.view(0).table[0] == "7C 8C 9C *10C JC"
    game = classic("6C 4H 2S KD", ["7C 8C 9C", "5H 6H 7H"])
    assert "No:" not in typing(game, "d", "add 6c and 4h", "2s")
    assert game.view(0).table[:2] == ["6C 7C 8C 9C", "4H 5H 6H 7H"]


def test_the_prompt_offers_only_what_can_be_done():
    prompts, lines = [], iter(["d", "meld 10s js qs ks", "quit"])
    game = classic("10S JS QS KS 2C", ["5H *6H 7H"], opened=[False, True])
    converse(game, lambda prompt: prompts.append(prompt) or next(lines))
    assert prompts == ["draw or pickup > ", "meld or discard > ", "swap or discard > "]


def test_a_duty_and_the_tax_are_announced_beforehand():
    game = at("drov", ["7H 8H 2C", "3S", "4S"], opened=[True] * 3, pile="9H")
    assert "If you pick up 9♥, you must play it in this turn." in typing(game)
    game = at("royal", ["7H 8H 9H 2C", "3S"], {"tax_above": 3}, opened=[True] * 2, stock="KD")
    shown = typing(game, "draw", "7h 8h 9h")
    assert shown.count("as a tax") == 1 and "You would keep 5." in shown


def test_escape_codes_in_a_record_do_not_reach_the_terminal(romme, keyboard):
    game = Game(load_rules(turn_limit=2), seed=1)
    names = {"players": ["\x1b]0;x\x07/a\x9b2J", "you"]}
    Path("begun.json").write_text(json.dumps(game.record() | names))
    while not game.is_over:
        game.step_with("greedy")
    Path("over.json").write_text(json.dumps(game.record() | names))
    for printed in (
        romme("play --resume begun.json", status=1).err,
        romme("review over.json --player greedy --playouts 100").out,
    ):
        assert "\\x1b]0;x" in printed and not re.search("[\x1b\x07\x9b]", printed)
