"""House rules that no preset has, with the outcomes worked out from their wording."""

import pytest

from romme_env import IllegalAction, observation_field
from tests.support.outcomes import endings
from tests.support.positions_by_hand import at, do


def drawn(preset, hand, options, **keys):
    return do(at(preset, [hand, "2S"], options, stock="KD", **keys), "draw")


def plays(game):
    return {played for played, _, _ in endings(game)} - {""}


def test_a_joker_that_is_never_swapped_stays_in_a_run_and_in_a_set():
    keys = {"table": ["5H 6H *7H", "8C 8S *8"], "opened": [True, True]}
    game = drawn("classic", "7H 8D 2C", {"swap_from": "never"}, **keys)
    assert plays(game) == {"8D"}
    assert not observation_field(game.observation(), "swaps").any()
    for refused in (
        lambda: game.step("take *"),
        lambda: game.play_turn(["5H 6H 7H", "8C 8S *8"], "KD"),
        lambda: game.play_turn(["5H 6H 7H *8H", "8C 8S *8"], "KD"),
    ):
        with pytest.raises(IllegalAction, match="stays where it is"):
            refused()


def test_a_table_that_is_rebuilt_frees_jokers_whatever_swap_from_says():
    game = drawn("raeuber", "7H 2C", {"swap_from": "never"}, table=[(0, "5H 6H *7H")])
    assert plays(game) == {"7H"}
