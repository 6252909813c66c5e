"""Each library's own checks, and what is particular to each adapter."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics
from pettingzoo.test import api_test, seed_test

from romme_env import (
    PRESETS,
    Bot,
    IllegalAction,
    InputError,
    aec_env,
    load_rules,
    observation_field,
)
from tests.support.stepping import PASS, an_illegal_action, eager, first_legal, quick_rules

pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:An illegal action forfeited",
    "ignore:.*Romme-v0 is out of date",
    "ignore:Observation numpy array is all zeros",  # a sitting dealer's
)
QUICK = quick_rules()


def test_importing_the_package_loads_no_adapter():
    code = "import sys, romme_env; print({'torch', 'pettingzoo'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("episode", ["round", "match"])
@pytest.mark.parametrize("preset", PRESETS)
def test_gymnasiums_checks(preset, episode):
    history = 16 if episode == "match" else 0
    check_env(gymnasium.make("Romme-v0", rules=preset, episode=episode, history=history).unwrapped)


@pytest.mark.parametrize("episode", ["round", "match"])
@pytest.mark.parametrize("preset", PRESETS)
def test_pettingzoos_checks(preset, episode):
    def make():
        rules = load_rules(preset, turn_limit=14, match_rounds=2)
        return aec_env(rules, rules.max_players, episode=episode, history=8 * (episode == "match"))

    api_test(make(), num_cycles=1000)
    seed_test(make)
    api_test(aec_env(preset, episode=episode), num_cycles=20)


@pytest.mark.parametrize("history", [0, 8])
@pytest.mark.parametrize("observation", ["compact", "features"])
def test_the_libraries_checks_with_the_other_observations(observation, history):
    options = {"observation": observation, "history": history}
    check_env(gymnasium.make("Romme-v0", **options).unwrapped)
    api_test(aec_env(load_rules("ass", turn_limit=14), 3, **options), num_cycles=200)
    envs = gymnasium.make_vec("Romme-v0", num_envs=3, **options)
    assert envs.reset(seed=1)[0] in envs.observation_space


@pytest.mark.parametrize(
    "opponents", ["counter", Bot("random"), first_legal, ["greedy", first_legal]]
)
def test_the_learner_takes_every_place_and_is_paid_its_margin(opponents):
    env = gymnasium.make("Romme-v0", rules=QUICK, players=3, opponents=opponents)
    generator, places = np.random.default_rng(0), set()
    for seed in range(12):
        observation, info = env.reset(seed=seed)
        place, terminated = info["player"], False
        while not terminated:
            assert (info["action_mask"] == env.unwrapped.action_masks()).all()
            observation, reward, terminated, truncated, info = env.step(
                eager(info["action_mask"], generator)
            )
            assert reward == pytest.approx(info["margin"] / 50 if terminated else 0)
            assert info["player"] == place and not truncated and not info["illegal_action"]
        assert observation_field(observation, "phase").tolist() == [0, 0, 0, 1]
        assert -info["score"] in [
            round(k * observation_field(observation, "hand_points") * 100) for k in (1, 2)
        ]
        places.add(place)
    assert places == {0, 1, 2}
    with pytest.raises(InputError, match="call reset"):
        env.step(PASS)


def test_a_round_that_ends_before_the_first_move_is_paid_by_pass():
    env = gymnasium.make("Romme-v0", rules=load_rules(turn_limit=1))
    _, info = env.reset(seed=0)
    while info["player"] == 0:
        _, info = env.reset()
    assert np.flatnonzero(info["action_mask"]).tolist() == [PASS]
    _, reward, terminated, _, info = env.step(PASS)
    assert terminated and info["score"] < 0 and reward == pytest.approx(info["margin"] / 50)


def test_a_batch_of_one_plays_like_gymnasiums_own_loop():
    options = {"rules": QUICK, "players": 3, "history": 8, "render_mode": "ansi"}
    compiled = gymnasium.make_vec("Romme-v0", **options)
    looped = gymnasium.make_vec("Romme-v0", vectorization_mode="sync", **options)
    assert compiled.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert compiled.observation_space == looped.observation_space
    assert compiled.action_space == looped.action_space
    generator, (*_, info), endings = np.random.default_rng(0), compiled.reset(seed=3), 0
    looped.reset(seed=3)
    for number in range(200):
        mask = info["action_mask"]
        actions = [an_illegal_action(mask[0])] if number % 41 == 0 else eager(mask, generator)
        observations, rewards, *flags, info = compiled.step(actions)
        expected = looped.step(np.array(actions))
        assert data_equivalence((observations, *flags, info), (expected[0], *expected[2:]))
        assert rewards == expected[1] and compiled.render() == looped.render()
        assert (compiled.hidden_states() == looped.call("hidden_state")).all()
        endings += flags[0][0]
    assert endings > 10


def test_gymnasiums_vector_wrappers_count_whole_episodes():
    batch = gymnasium.make_vec("Romme-v0", num_envs=16, rules=QUICK)
    envs = DictInfoToList(RecordEpisodeStatistics(NormalizeObservation(batch)))
    generator, endings = np.random.default_rng(0), 0
    envs.reset(seed=1)
    for _ in range(60):
        _, _, terminated, _, infos = envs.step(eager(batch.action_masks(), generator))
        for game in np.flatnonzero(terminated):
            assert infos[game]["episode"]["r"] == pytest.approx(infos[game]["margin"] / 50)
            endings += 1
    assert endings > 16
    with pytest.raises(InputError, match="reset_mask"):
        batch.reset(options={"reset_mask": terminated[1:]})


def test_a_forfeit_touches_no_other_game():
    envs, twin = (gymnasium.make_vec("Romme-v0", num_envs=3) for _ in range(2))
    before, info = envs.reset(seed=1)
    twin.reset(seed=1)
    actions = info["action_mask"].argmax(1)
    expected = twin.step(actions)[0]
    actions[1] = an_illegal_action(info["action_mask"][1])
    observations, rewards, terminated, _, info = envs.step(actions)
    assert terminated.tolist() == info["illegal_action"].tolist() == [False, True, False]
    assert (rewards < 0).tolist() == [False, True, False]
    assert (observations == [expected[0], before[1], expected[2]]).all()
    actions = info["action_mask"].argmax(1).tolist()
    observations, rewards, terminated, _, info = envs.step([actions[0], None, actions[2]])
    assert not (terminated.any() or rewards.any() or info["illegal_action"].any())
    assert (observations[1] != before[1]).any()


def test_pettingzoo_agents_collect_their_margins_over_a_match():
    env = aec_env(quick_rules("drov", match_rounds=4), 4, episode="match")
    env.reset(seed=1)
    generator, returns, margins = np.random.default_rng(0), dict.fromkeys(env.agents, 0), {}
    for agent in env.agent_iter():
        seen, reward, terminated, _, info = env.last()
        returns[agent] += reward
        for other in env.agents:
            idle = env.observe(other)
            assert idle["action_mask"].any() == (other == agent and not terminated)
            assert other == agent or not observation_field(idle["observation"], "played").any()
        if terminated:
            margins[agent] = info["margin"] / 4
            with pytest.raises(IllegalAction, match="step with None"):
                env.step(0)
        env.step(None if terminated else eager(seen["action_mask"], generator))
    assert returns == pytest.approx(margins, abs=1e-5) and any(margins.values())
    with pytest.raises(InputError, match="call reset"):
        env.step(None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oponents": "greedy"}, "did you mean 'opponents'"),
        ({"opponents": None}, "is no player"),
        ({"opponents": []}, "at least one opponent"),
        ({"on_illegal": "rais"}, "did you mean 'raise'"),
        ({"rules": "dorv"}, "did you mean 'drov'"),
        ({"players": 7}, "from 2 to 6"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(InputError, match=message):
            make("Romme-v0", **options)


def test_pettingzoo_names_what_it_does_not_take():
    with pytest.raises(InputError, match="unknown argument 'opponents'"):
        aec_env(opponents="greedy")
    with pytest.raises(InputError, match="unknown render_mode 'text'"):
        aec_env(render_mode="text")
    with pytest.raises(InputError, match="unknown agent 'player_2'"):
        aec_env().observe("player_2")
