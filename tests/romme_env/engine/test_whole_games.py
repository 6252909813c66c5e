"""Set ROMME_GAMES for a longer run."""

import json
import os
import random

import pytest

from romme_env import PRESETS, Game, InputError, load_rules
from tests.support.invariants import check, check_scores, everything
from tests.support.playing import TABLES, appearances, mixed_game, steps
from tests.support.positions_by_hand import at, do
from tests.support.soak import DRAWN, soak

GAMES = int(os.environ.get("ROMME_GAMES", "40"))


def through_json(data):
    return json.loads(json.dumps(data))


def check_position(game):
    try:
        position = game.position()
    except InputError:
        assert game.view().phase != "draw"
        return
    twin = Game.from_position(through_json(position))
    assert twin.position() == position
    assert appearances(twin) == appearances(game), position


def check_record(game):
    record = game.record()
    twin = Game.from_record(through_json(record))
    assert twin.record() == record
    assert everything(twin) == everything(game)
    assert appearances(twin) == appearances(game)
    assert (twin.ending, twin.view().noise) == (game.ending, game.view().noise)
    assert twin.history() == game.history()


def check_ending(game, tables):
    """The kind of ending, from the seats' own account of the round."""
    if game.winner is None:
        state = everything(game)
        is_late = state["turn"] == game.rules.turn_limit
        assert game.ending == ("turn_limit" if is_late else "empty_stock")
        assert is_late or not state["stock"]
        return
    table, opened = tables[game.view().turn - 1]
    if opened[game.winner] or not everything(game)["opened"][game.winner]:
        assert game.ending == "went_out"
    elif game.ending != "super_romme":
        is_pure = game.view().table[: len(table)] == table
        assert game.ending == ("pure_hand_romme" if is_pure else "hand_romme")


def check_game(game, seed):
    rng, tables = random.Random(seed), {}
    for _ in steps(game, seed):
        check(game)
        view = game.view(0)
        tables.setdefault(view.turn, (view.table, view.opened))
        if rng.random() < 0.1:
            check_position(game)
        if rng.random() < 0.003:
            check_record(game)
    check_ending(game, tables)
    check_scores(game)
    check_record(game)


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_every_preset_at_every_table_size(preset, players):
    seed = TABLES.index((preset, players))
    check_game(Game(load_rules(preset, turn_limit=40), players, seed), seed)


@pytest.mark.parametrize("seed", range(GAMES))
def test_random_option_mixes(seed):
    check_game(mixed_game(seed), seed)


@pytest.mark.parametrize("seed", range(GAMES // 8))
def test_a_game_from_a_position_goes_on_alike_and_has_a_record(seed):
    game = mixed_game(seed)
    position = None
    for _ in steps(game, seed):
        if game.view().phase == "draw" and game.view().turn <= 12:
            position, laid = game.position(), len(game.record()["turns"])
    twin = Game.from_position(position)
    for turn in game.record()["turns"][laid:]:
        for action in turn["actions"]:
            twin.step(action)
    assert everything(twin) == everything(game)
    assert twin.scores() == game.scores()
    assert twin.record()["position"] == position
    check_record(twin)


def test_a_quick_soak():
    endings = soak(2 * len(TABLES), seed=1)
    assert {preset for preset, _ in endings} == {*PRESETS, DRAWN}
    assert endings.total() >= 2 * len(TABLES)


@pytest.mark.parametrize("bot", ["greedy", "counter", "counter:hold_melds=50"])
def test_a_bot_completes_a_robbery_after_play_best_is_spent(bot):
    game = at("royal", ["2C", "3S"], table=["4H 5H 6H"], opened=[True, True], stock="KD")
    do(game, "draw, play-best, take 4H")
    while game.to_move == 0:
        game.step_with(bot)
    assert game.view(0).hand == ["2C", "4H", "5H", "6H", "KD"]
