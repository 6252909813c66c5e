"""The checks that word a refusal are those that make the mask."""

import pytest

from romme_env import IllegalAction
from romme_env.engine import actions
from romme_env.engine.refusals import Refusal
from romme_env.game.reasons import HABIT, REFUSALS, refusal_of, why_illegal
from tests.support.playing import mixed_game, steps
from tests.support.positions_by_hand import at, do


def test_every_refusal_has_words():
    assert set(REFUSALS) == set(Refusal) - {Refusal.NONE}


@pytest.mark.parametrize("seed", range(12))
def test_no_legal_action_is_refused_and_each_other_has_a_reason(seed):
    for number, game in enumerate(steps(mixed_game(seed, turn_limit=12), seed)):
        legal = game.legal_actions()
        assert not any(refusal_of(game._state, action) for action in legal)
        for action in set(range(number % 7, actions.ACTIONS, 7)) - set(legal):
            assert why_illegal(game.rules, game._state, action) not in ("", HABIT)


@pytest.mark.parametrize(
    ("preset", "hand", "opened", "moves", "reason"),
    [
        ("schmidt", "2C 9D", True, "discard 2C", "begins with draw"),
        ("schmidt", "2C 9D", True, "draw, pickup", "already in the hand"),
        ("schmidt", "2C 9D", True, "super-romme", "no Super-Rommé"),
        ("dskv", "2C 3C 4C", True, "super-romme", "has not opened"),
        ("dskv", "2C 3C 5C", False, "super-romme", "nothing but melds"),
        ("drov", "6H", True, "pickup", "with one card may not pick up"),
        ("drov", "2C 9D", False, "pickup", "7H would have to be played"),
        ("drov", "2C 9D", True, "pickup, discard 2C", "picked-up 7H must be played"),
        ("drov", "* 9D", True, "draw, discard *", "only as the last card"),
        ("dskv", "2C", True, "pickup, play 7H", "no legal turn plays 7H"),
        ("one-joker", "2C 9D", True, "pickup, discard 7H", "just picked up"),
        ("schmidt", "7H 9D", True, "draw, play 7H, play 7H", "no further 7H"),
        ("schmidt", "7H 9D", True, "draw, play 7H, discard 7H", "no 7H is left"),
        ("schmidt", "2C 9D", True, "draw, take 4H", "no card but a swapped joker"),
        ("schmidt", "2C 9D", True, "draw, end", "ends with a discard"),
        ("schmidt", "2C 3C 4C 9D", True, "draw, play 2C, end", "do not form melds"),
        ("royal", "2C 9D", True, "pickup", "nobody picks up from the pile"),
        ("royal", "2C 9D", True, "draw, discard 2C", "no discards in this game"),
        ("royal", "2C 9D", True, "draw, play-best, play-best", "once a turn"),
        ("pik-dame", "7C 7S 9D", True, "pickup, end", "one new meld with 7H"),
    ],
)
def test_the_reason_names_the_rule(preset, hand, opened, moves, reason):
    keys = {"table": ["4H 5H 6H"], "pile": "7H", "stock": "KD", "opened": [opened, True, True]}
    game = at(preset, [hand, "2S", "3S"], **keys)
    *before, last = moves.split(", ")
    for action in before:
        do(game, action)
    with pytest.raises(IllegalAction, match=reason):
        game.step(last)
