import copy
import json

import pytest

from romme_env import PRESETS, Game, InputError
from tests.support import golden
from tests.support.invariants import everything
from tests.support.positions_by_hand import at, do, late


@pytest.mark.parametrize("preset", PRESETS)
def test_the_golden_round(preset):
    """After a change that was meant, run tests/support/golden.py."""
    record = golden.read(preset)
    assert record["options"] == golden.dealt(preset).record()["options"]
    assert record["deck"] == golden.dealt(preset).record()["deck"]
    assert Game.from_record(record).record() == record
    assert golden.digests(record) == json.loads(golden.DIGESTS.read_text("utf-8"))[preset]


def tampered(record, path, value):
    record = target = copy.deepcopy(record)
    *parents, last = path
    for key in parents:
        target = target[key]
    target[last] = value
    return record


@pytest.fixture(scope="module")
def record():
    hands = ["7H 8H 9H 2C KS", "3S 4S 2D"]
    game = at("schmidt", hands, table=["4H 5H 6H"], opened=[True] * 2, stock="KD 5S", pile="AD")
    return do(game, "draw, play 7H, play 8H, discard KS, draw, play-best, discard 2D").record()


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], "other", "not a game record"),
        (["version"], 2, "version 2 is unknown"),
        (["turn"], [], "unknown key 'turn'; did you mean 'turns'"),
        (["seats"], 3, "seats: 3, but the position has 2 hands"),
        (["deck"], "7H", "either a deck or a position"),
        (["refunds"], [1], "refunds: 1 entries for 2 seats"),
        (["refunds"], [41, 0], "refunds.0 = 41"),
        (["scores"], [0, 1], r"the record says \[0, 1\], but its moves give the scores \[0, 21\]"),
        (["position", "pile"], "AD 7H", "position: 3 copies of 7H"),
        (["turns", 0, "actions", 0], "knock", "turn 1: knock is illegal"),
        (["turns", 0, "actions", 1], "play 2C", "turn 1: play 2C is illegal"),
        (["turns", 0, "actions", 2], "play 9H", "turn 1: the table does not show play 9H"),
        (["turns", 0, "actions"], ["draw", "discard KS"], "turn 1: the table shows play 7H"),
        (["turns", 0, "actions", 3], "discard QS", "turn 1: no QS is left"),
        (["turns", 0, "actions", 3], "play 9H", "turn 1: a turn with a table ends with"),
        (["turns", 0], {"actions": ["draw"]}, "turn 1: the table is missing"),
        (["turns", 0, "table", 0, "cards"], "4H 5H 6H 8H 7H", "turn 1: .*8H 7H' is no meld"),
        (["turns", 0, "table", 0, "owner"], 0, "turn 1: table: seat 0 does not own '4H 5H"),
        (["turns", 0, "tax"], "3S", "turn 1: tax: none is due"),
        (["turns", 0, "shuffled_stock"], "AD", "turn 1: shuffled_stock: the pile is not shuffled"),
        (["turns", 1, "actions", 2], "play-best", "turn 2: a turn with a table ends with"),
        (["turns", 1, "actions", 0], "pickup", "turn 2: play-best is illegal"),
    ],
)
def test_a_tampered_record_is_refused_by_name(record, path, value, message):
    with pytest.raises(InputError, match=message):
        Game.from_record(tampered(record, path, value))


def test_a_deck_is_the_whole_deck():
    record = Game("drov", seed=1).record()
    with pytest.raises(InputError, match="deck: 3 copies of 7H"):
        Game.from_record(record | {"deck": record["deck"].replace("8H", "7H", 1)})
    with pytest.raises(InputError, match="deck: 1 of 8H where 2 belong"):
        Game.from_record(record | {"deck": record["deck"].replace("8H", "", 1)})


def test_the_record_decides_the_tax():
    game = do(at("royal", ["2C", "4D 7S JH"], {"tax_above": 2}), "draw, end")
    for card in ("4D", "7S", "JH"):
        twin = Game.from_record(tampered(game.record(), ["turns", 0, "tax"], card))
        assert twin.view(0).hand == ["2C", card]
    for card, message in (("KS", "the payer does not hold KS"), (None, "the card is missing")):
        with pytest.raises(InputError, match=f"turn 1: tax: {message}"):
            Game.from_record(tampered(game.record(), ["turns", 0, "tax"], card))


def test_the_record_decides_the_shuffle():
    game = do(late("schmidt", ["2C 5S", "3C"], "KD", "AD"), "draw, discard KD")
    record, path = game.record(), ["turns", 0, "shuffled_stock"]
    order = " ".join(sorted(game.position()["stock"].split()))
    assert Game.from_record(tampered(record, path, order)).position()["stock"] == order
    for value, message in ((None, "missing"), (order.replace("AD", "KD", 1), "1 of AD where 2")):
        with pytest.raises(InputError, match=f"turn 1: shuffled_stock: {message}"):
            Game.from_record(tampered(record, path, value))


def test_an_unfinished_whole_pile_replays():
    game = at("pik-dame", ["7H 8H 2C 3C", "3S"], pile="KD 4C 9H")
    for action in ("pickup", "play-best", "end", "play 2C"):
        twin = Game.from_record(do(game, action).record())
        assert (everything(twin), twin.legal_actions()) == (everything(game), game.legal_actions())


def test_a_turn_given_as_a_table_replays_with_the_same_noise():
    game = do(at("schmidt", ["QH KH AH 2C", "3S"], stock="KD"), "draw")
    game.play_turn(["QH KH AH"], "KD")
    assert Game.from_record(game.record()).view(0).noise == game.view(0).noise


def test_a_game_that_began_in_mid_turn_has_no_record():
    with pytest.raises(InputError, match="middle of a turn"):
        do(Game("drov", seed=1), "draw").resample().record()


def test_a_file_as_windows_saves_it(record, tmp_path):
    path = tmp_path / "Rommé für später.json"
    path.write_text(json.dumps(record, indent=1), "utf-8-sig", newline="\r\n")
    assert Game.from_record(path).record() == record
    path.write_text(json.dumps(record)[:-5], "utf-8")
    with pytest.raises(InputError, match=r"später.json: .* line 1"):
        Game.from_record(path)
    with pytest.raises(InputError, match=r"gone.json: No such file"):
        Game.from_record(tmp_path / "gone.json")
