import numpy as np
import pytest

from agents import load_player, train
from agents.training.config import load_config
from agents.training.opponents import Opponents
from agents.training.tables import Tables
from romme_env import load_rules
from romme_env.core.random_rules import DRAWN
from romme_env.sim.rewards import WinChance
from tests.support.training import TINY, curves


def drawn(updates, **settings):
    config = load_config(tables_at_once=8, rollout_steps=400, opponents={"self": 1}, **settings)
    tables = Tables(config, [load_rules()], Opponents(config), 1, np.random.default_rng(0))
    return [table for _ in range(updates) for table in tables.draw()]


def test_listed_tables_go_on_where_they_stood():
    tables = drawn(5)
    assert len(set(tables)) == 8 and {table.rules for table in tables} == {load_rules()}


def test_random_rules_reach_every_option_and_table_size():
    tables, classic = drawn(40, random_rules=1.0, random_changes=[30]), load_rules()
    for name in DRAWN:
        assert any(getattr(one.rules, name) != getattr(classic, name) for one in tables), name
    assert {table.driver.people for table in tables} == {2, 3, 4, 5, 6}


def test_a_share_of_the_tables_plays_matches_to_win_them():
    share = np.mean([isinstance(one.reward, WinChance) for one in drawn(40, match_share=0.25)])
    assert share == pytest.approx(0.25, abs=0.08)


def test_an_agent_of_random_rules_knows_usual_rules_and_no_others(tmp_path):
    everything = {"random_rules": 0.7, "match_share": 0.3, "kl_coef": 0.1, "belief_coef": 0.1}
    train(out=tmp_path, **TINY, **everything, tables_at_once=4, steps=4096)
    agent = load_player(tmp_path)
    assert agent.knows(load_rules(joker_penalty=50, swap_from="never"))
    assert not agent.knows(load_rules(joker_penalty=500))
    assert {"training/kl_to_average", "training/belief_loss"} <= set(curves(tmp_path))
