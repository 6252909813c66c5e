"""One thread plays under many rulesets in turn."""

import numpy as np

from romme_env import Game, load_rules
from romme_env.core.random_rules import random_rules
from romme_env.core.workspaces import workspace


def step_at_random(game, generator):
    if not game.is_over:
        game.step(int(generator.choice(game.legal_actions())))
    return game.legal_actions(), game.view().table, game.is_over or game.observation().tobytes()


def test_games_under_other_rules_do_not_disturb_a_game():
    generator = np.random.default_rng(0)
    rulesets = [random_rules(generator, usual=True) for _ in range(24)]
    assert sum(rules.table != "fixed" for rules in rulesets) > 4

    def start():
        return [(Game(one, one.min_players, 0), np.random.default_rng(0)) for one in rulesets]

    alone = [[step_at_random(*table) for _ in range(120)] for table in start()]
    tables = start()
    for turn in zip(*alone, strict=True):
        assert tuple(step_at_random(*table) for table in tables) == turn


def test_rulesets_share_their_scratch_space():
    assert workspace(load_rules("classic")) is workspace(load_rules("royal"))
