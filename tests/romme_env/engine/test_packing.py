"""The integer program, given every question that ordinary hands leave to the search.

Set ROMME_POSITIONS for a longer run.
"""

import os
import random
from collections import Counter
from contextlib import contextmanager

import pytest

from romme_env import Game, action_id
from romme_env.core.workspaces import workspace
from romme_env.engine.planner import answers
from tests.referee import is_meld
from tests.referee.scoring import hand_points
from tests.support.judged import CASES, expected_turns
from tests.support.outcomes import after, engine_turns
from tests.support.random_cases import random_position, random_rules

POSITIONS = int(os.environ.get("ROMME_POSITIONS", "240"))
BEST = action_id("play-best")
AT_ONCE, NEVER = -1, 1 << 62


@contextmanager
def packing_after(effort, rules):
    plan = workspace(rules)["work"]["planner"]["plan"]
    plan["brief_effort"] = effort
    try:
        yield plan["packing"]
    finally:
        answers.prepare(plan)


def packed_turns(position):
    with packing_after(AT_ONCE, Game.from_position(position).rules):
        return engine_turns(position)


def worth(cards, rules):
    return len(cards), hand_points(" ".join(cards), rules.model_dump())


def left_by_play_best(game):
    view = after(game, BEST).view()
    left = Counter(view.hand) + Counter(view.taken) - Counter(view.played)
    return worth(list(left.elements()), game.rules)


@pytest.mark.parametrize("case", CASES)
def test_masks_allow_exactly_the_judged_turns(case):
    assert packed_turns(case["position"]) == expected_turns(case)


@pytest.mark.parametrize("seed", range(POSITIONS))
def test_masks_are_those_of_the_search(seed):
    position = random_position(seed, is_free=seed % 8 == 0)
    assert packed_turns(position) == engine_turns(position), position


@pytest.mark.parametrize("seed", range(POSITIONS // 4))
def test_a_game_goes_as_with_the_search(seed):
    rng = random.Random(seed)
    rules = random_rules(rng)
    game, options = Game(rules, rules.min_players, seed), rules.model_dump()
    for _ in range(150):
        if game.is_over:
            break
        action = rng.choice([one for one in game.legal_actions() if one != BEST])
        with packing_after(AT_ONCE, rules):
            packed = after(game, action)
            least = BEST in packed.legal_actions() and left_by_play_best(packed)
        with packing_after(NEVER, rules):
            game.step(action)
            assert least == (BEST in game.legal_actions() and left_by_play_best(game))
        assert all(is_meld(meld, options) for meld in packed.view().table)
        # Two legal tables for the same marks can leave the next player different moves.
        if sorted(packed.view().table) == sorted(game.view().table):
            assert packed.legal_actions() == game.legal_actions()


@pytest.mark.parametrize(("effort", "is_asked"), [(AT_ONCE, True), (NEVER, False)])
def test_the_effort_decides_who_answers(effort, is_asked):
    game = Game.from_position({"rules": "drov", "hands": ["QH KH AH 2H 3H 4H 9C", "5D", "6D"]})
    with packing_after(effort, game.rules) as packing:
        packing["rules"]["opening_points"] = 0
        game.step("draw")
        assert (packing["rules"]["opening_points"] == game.rules.opening_points) == is_asked
