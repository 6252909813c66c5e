from collections import Counter

import numpy as np

from agents import load_player, train
from agents.training.config import load_config
from agents.training.opponents import Opponents
from agents.training.tables import Tables
from romme_env import load_rules
from romme_env.core.options import OPTIONS
from romme_env.core.random_rules import DRAWN
from tests.support.training import TINY, curves


def tables_of(games, **settings):
    config = load_config(rollout_steps=400, opponents={"self": 1}, **settings)
    rulesets = [load_rules(), *(load_rules(one.rules, **one.options) for one in config.also)]
    return Tables(config, rulesets, Opponents(config), games, np.random.default_rng(0))


def seated(tables):
    sizes = tables.begin_rollout().players.tolist()
    return [(tables.batch.rules_of(game), size) for game, size in enumerate(sizes)]


def test_listed_tables_share_the_games_by_weight_and_go_on_where_they_stood():
    short = {"rules": "royal", "players": [3, 4], "weight": 2, "options": {"turn_limit": 40}}
    tables, royal = tables_of(20, also=[short]), load_rules("royal", turn_limit=40)
    assert Counter(seated(tables)) == {(load_rules(), 2): 4, (royal, 3): 8, (royal, 4): 8}
    step = tables.step(tables.batch.ask("greedy"))
    assert tables.begin_rollout() is step


def test_random_rules_reach_both_ends_of_every_option_and_every_table_size():
    tables = tables_of(1, tables_at_once=20, random_rules=1.0, random_changes=[30])
    drawn = [table for _ in range(30) for table in seated(tables)]
    for name in DRAWN:
        values = {getattr(rules, name) for rules, _ in drawn}
        assert len(values) > 1, name
        if OPTIONS[name].within:
            least, most = OPTIONS[name].within
            assert min(values) <= least + 1 and max(values) >= most / 3, name
    assert {size for _, size in drawn} == {2, 3, 4, 5, 6}
    assert len(tables.batch._episodes.rewards) <= 21  # tables that are gone leave nothing behind


def test_a_share_of_the_games_plays_matches_to_win_them():
    tables = tables_of(5, tables_at_once=8, match_share=0.25)
    tables.begin_rollout()
    is_match = tables.batch._driver.games["standing"]["is_match"]
    assert is_match.sum() == 10 and (tables.plays_to_win == is_match).all()


def test_an_agent_of_random_rules_knows_all_rules(tmp_path):
    everything = {"random_rules": 0.7, "match_share": 0.3, "kl_coef": 0.1, "belief_coef": 0.1}
    train(out=tmp_path, **TINY, **everything, tables_at_once=4, steps=4096)
    assert load_player(tmp_path).knows(load_rules(joker_penalty=500, swap_from="never"))
    assert {"training/kl_to_average", "training/belief_loss"} <= set(curves(tmp_path))
