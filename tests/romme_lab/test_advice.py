import json
from pathlib import Path

import pytest

from romme_env import PRESETS, Game, InputError
from romme_env.game.situations import read_situation
from romme_lab.advice import advise
from tests.support.paths import SAMPLES
from tests.support.positions_by_hand import position

MIDDLE = {"hand": "7h 8h 9h kc ks 2s 5d", "opened": True, "table": ["2C 3C 4C"], "pile": "4d 10h"}


def best(situation, **options):
    return advise(situation, "greedy", **{"samples": 16} | options)["turns"][0]


def test_before_the_draw_it_sees_the_pickup_that_goes_out():
    turn = best({"hand": "7h 8h kc 6d", "opened": True, "table": ["3D 4D 5D"], "pile": "9h"})
    assert turn["steps"] == ["pick up 9H", "meld 7H 8H 9H", "add 6D to 3D 4D 5D", "discard KC"]
    assert turn["goes_out"] and turn["table"] == ["3D 4D 5D 6D", "7H 8H 9H"]


def test_after_the_draw_it_spells_out_a_swap():
    situation = {"hand": "6h 9s 10s kc", "opened": True, "table": ["5H * 7H"], "drawn": True}
    assert best(situation)["steps"][0] == "swap 6H in 5H *6H 7H"
    assert best(situation)["goes_out"]


def test_the_turns_are_different_ordered_and_repeatable():
    result = advise(MIDDLE | {"drawn": True}, "greedy", samples=32, turns=6)
    values = [turn["value"] for turn in result["turns"]]
    assert values[1:] == sorted(values[1:], reverse=True) and result["phase"] == "play"
    assert len({tuple(turn["steps"]) for turn in result["turns"]}) == 6
    assert sum(turn["is_own_choice"] for turn in result["turns"]) == 1
    for turn in result["turns"]:
        assert turn["behind"] == pytest.approx(values[0] - turn["value"])
        assert turn["value_ci"][0] <= turn["value"] <= turn["value_ci"][1]
    text = json.dumps(MIDDLE | {"drawn": True})
    assert json.loads(json.dumps(advise(text, "greedy", samples=32, turns=6))) == result


def test_hidden_cards_of_a_position_change_nothing():
    first, second = (
        advise(position("classic", ["7H 8H 2C", other], pile="9H", stock=top), "greedy", samples=8)
        for other, top in (("3S 9D", "KD"), ("AS *", "6H"))
    )
    assert first == second


@pytest.mark.parametrize("preset", PRESETS)
def test_every_advised_turn_is_legal_in_the_real_game(preset):
    game = Game(preset, seed=5)
    while game.view().turn < 6:
        game.step_with("greedy")
    for _ in range(2):
        turns = advise(game.record(), "greedy", samples=2, turns=3)["turns"]
        assert turns
        for turn in turns:
            trial = game.copy()
            for action in turn["actions"]:
                trial.step(action)
            assert trial.view().table == turn["table"]
        game.step_with("greedy")


def test_a_situation_becomes_the_players_view():
    game, buried = read_situation(json.loads((SAMPLES / "situation-v1.json").read_text("utf-8")))
    view = game.view()
    assert (view.phase, view.picked, view.pile) == ("play", "10H", ["4C", "9D"])
    assert (view.hand_sizes, view.opened) == ([6, 7, 13], [True, True, False])
    assert (view.known[1], view.discards[2], view.owners) == (["QS"], ["4C"], [0, 1])
    assert view.stock_size - buried == 50


def test_the_duty_of_a_pickup_holds():
    situation = {"rules": "drov", "hand": "7h 8h 9h 2s 5d", "opened": True, "picked": "9h"}
    turns = advise(situation, "greedy", samples=2)["turns"]
    assert turns and all("meld 7H 8H 9H" in turn["steps"] for turn in turns)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2 is unknown"),
        ({"piel": ""}, "did you mean 'pile'"),
        ({"hand": ""}, "hand: it holds no card"),
        ({"hand": "7h 7h 7h"}, "3 copies of 7H"),
        ({"table": ["2C 3C 5C"]}, "table: '2C 3C 5C' is no meld"),
        ({"opponents": [60, 60]}, "more cards than the deck has left"),
        ({"opponents": []}, "1 hands"),
        ({"opponents": [{"cards": 1, "known": "AS AD"}]}, "known: 2 cards of a hand that holds 1"),
        ({"picked": "QD"}, "picked: list QD in the hand too"),
        ({"picked": "2S", "drawn": True}, "from the stock or from the pile"),
        ({"picked": "2S", "rules": "drov"}, "picked: 2S would have to be played"),
        ({"stock_size": 100}, "stock_size: only"),
        ({"turn": 400}, "the round is over"),
        ({"on_turn": 1}, "these rules have no knocking"),
        ({"stock": "KD"}, "name all of it"),
        ({"recycled": "KD"}, "enough unseen cards"),
        ({"match": {"totals": [1, 2, 3]}}, "3 totals for 2 seats"),
        ({"played": "2S"}, "played: play 2S is illegal"),
    ],
)
def test_a_bad_situation_is_refused_by_name(change, cause):
    with pytest.raises(InputError, match=cause):
        best(MIDDLE | change)


def test_flags_a_file_and_the_call_agree(romme):
    Path("zug.json").write_text(json.dumps(MIDDLE), "utf-8-sig")
    flags = "--hand '♥7 ♥8 ♥9 kc ks 2s 5d' --table '2c 3c 4c' --pile '4d, Herz 10' --opened"
    options = "--player greedy --samples 8"
    expected = advise(MIDDLE, "greedy", samples=8)
    for source in ("zug.json", flags):
        assert json.loads(romme(f"advise {source} {options} --json").out) == expected
    table = romme(f"advise zug.json {options}").out
    assert "before the draw" in table and ", ".join(expected["turns"][0]["steps"]) in table
    assert expected.keys() == (kept := json.loads((SAMPLES / "advice-v1.json").read_text())).keys()
    assert expected["turns"][0].keys() >= kept["turns"][0].keys()


def test_buried_cards_go_from_the_stock_to_the_bottom_of_the_pile():
    situation = read_situation({"hand": "7h 8h kc 6d", "pile": "4c 9h", "stock_size": 30})
    (view,) = (game.view() for game in situation.samples(1, 0, "greedy")[0])
    assert (view.stock_size, len(view.pile)) == (30, 2 + situation.buried)
    assert view.pile[-2:] == ["4C", "9H"]


def test_progress_counts_up_to_what_it_planned():
    reports = []
    situation = {"hand": "7h 8h kc 6d 2s 3c 9d qs", "drawn": True}
    advise(situation, "greedy", samples=16, progress=lambda *report: reports.append(report))
    assert len(reports) > 1 and reports[-1][0] == reports[-1][1]


def test_the_advisers_own_move_comes_first_unless_another_is_clearly_better():
    game, departures = Game(seed=4), []
    while not game.is_over:
        first, *others = advise(game, "expert", samples=24)["turns"]
        assert first["reasons"] and all(turn["reasons"] for turn in others)
        assert first["is_close"] == any(turn["is_close"] for turn in others)
        assert all(turn["is_close"] for turn in others if turn["behind_ci"][0] <= 0)
        departures += [turn["behind_ci"][0] for turn in others if turn["is_own_choice"]]
        game.step_with("expert")
    assert len(departures) <= 3 and all(low > 0 for low in departures)


def test_a_pickup_that_is_thrown_back_is_never_advised():
    turns = advise(MIDDLE | {"pile": "qd"}, "greedy", samples=8, turns=20)["turns"]
    assert len(turns) > 2 and ["pick up QD", "discard QD"] not in [one["steps"] for one in turns]


def test_opening_without_the_joker_is_among_the_turns():
    hand = "10h jh qh kh 5c 6c * 2s 9d 4h 7s qd 3d 8s"
    tables = [turn["table"] for turn in advise({"hand": hand}, "greedy", samples=4)["turns"]]
    assert ["10H JH QH KH"] in tables and [] in tables
    assert any("*" in " ".join(table) for table in tables)


def test_your_own_move_is_priced_beside_the_best(romme):
    situation = {"hand": "7h 8h * kc 2s", "opened": True, "drawn": True}
    best, yours = advise(situation, "greedy", move="discard joker", turns=1, samples=200)["turns"]
    assert (best["is_your_move"], yours["is_your_move"]) == (False, True)
    assert yours["behind_ci"][0] > 0 and "throws a joker away" in yours["reasons"]
    for meld in ("*6H 7H 8H", "7H 8H *9H"):
        turns = advise(situation, "greedy", move=f"meld {meld}, discard kc", samples=2)["turns"]
        assert [turn["table"] for turn in turns if turn["is_your_move"]] == [[meld]]
    line = "advise --hand '7h 8h * kc 2s' --opened --drawn --player greedy --samples 8 --move"
    assert "(your move): discard *" in romme(f"{line} 'discard *'").out
    assert "(dein Zug): * abwerfen" in romme(f"{line} 'Joker abwerfen' --lang de").out
    assert "move: you hold no 9H" in romme(f"{line} 9h", status=1).err
    assert "ends with the discard" in romme(f"{line} '7h 8h *9h'", status=1).err


def test_the_figures_are_behind_a_flag(romme):
    line = "advise --hand '7h-9h kc 2s' --mine 'Kreuz 2 3 4' --drawn --player greedy --samples 8"
    assert "[" not in romme(line).out and "95 % intervals" in romme(f"{line} --details").out
