"""What holds for all four environments."""

import copy
import pickle
import subprocess
import sys
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from romme_env import (
    CARD_NAMES,
    IllegalAction,
    aec_env,
    expand,
    load_rules,
    observation_field,
    sb3_env,
)
from tests.support.stepping import an_illegal_action, eager, quick_rules

pytestmark = pytest.mark.filterwarnings("ignore:An illegal action forfeited")
QUICK = quick_rules()


class Seen(NamedTuple):
    observation: Any
    mask: Any
    reward: float = 0
    done: bool = False
    forfeited: bool = False


class Single:
    def __init__(self, **options):
        self.env = gymnasium.make("Romme-v0", **options)

    def reset(self, seed=None):
        observation, info = self.env.reset(seed=seed)
        return Seen(observation, info["action_mask"])

    def step(self, action):
        observation, reward, done, _, info = self.env.step(action)
        return Seen(observation, info["action_mask"], reward, done, info["illegal_action"])

    def text(self):
        return self.env.render()

    def hidden(self):
        return self.env.unwrapped.hidden_state()


class Vector:
    def __init__(self, **options):
        self.env = gymnasium.make_vec("Romme-v0", **options)

    def reset(self, seed=None):
        observations, info = self.env.reset(seed=seed)
        return Seen(first(observations), info["action_mask"][0])

    def step(self, action):
        observations, rewards, done, _, info = self.env.step([action])
        mask, forfeited = info["action_mask"][0], info["illegal_action"][0]
        return Seen(first(observations), mask, rewards[0], done[0], forfeited)

    def text(self):
        return self.env.render()[0]

    def hidden(self):
        return self.env.hidden_states()[0]


class Sb3(Vector):
    def __init__(self, **options):
        self.env = sb3_env(**options)

    def reset(self, seed=None):
        if seed is not None:
            self.env.seed(seed)
        return Seen(first(self.env.reset()), self.env.env_method("action_masks")[0])

    def step(self, action):
        observations, rewards, done, (info,) = self.env.step([action])
        observation = info["terminal_observation"] if done[0] else first(observations)
        mask = self.env.env_method("action_masks")[0]
        return Seen(observation, mask, rewards[0], done[0], info["illegal_action"])


class Aec(Single):
    def __init__(self, **options):
        self.env = aec_env(**options)

    def reset(self, seed=None):
        self.env.reset(seed=seed)
        return self._seen()

    def step(self, action):
        self.env.step(action)
        return self._seen()

    def _seen(self):
        seen, reward, done, _, info = self.env.last()
        mask = seen.pop("action_mask")
        observation = seen if "history" in seen else seen["observation"]
        return Seen(observation, mask, reward, done, info["illegal_action"])


def first(observations):
    if isinstance(observations, dict):
        return {key: part[0] for key, part in observations.items()}
    return observations[0]


@pytest.fixture(params=[Single, Vector, Sb3, Aec])
def kind(request):
    return request.param


def play(env, seen, count):
    """Over several episodes."""
    generator, trace = np.random.default_rng(0), []
    for _ in range(count):
        seen = env.reset() if seen.done else env.step(eager(seen.mask, generator))
        trace.append(seen)
    return trace


def test_a_seed_decides_all_episodes(kind):
    env, other = kind(rules=QUICK), kind(rules=QUICK)
    trace = play(env, env.reset(5), 100)
    assert sum(seen.done for seen in trace) >= 2
    assert data_equivalence(trace, play(env, env.reset(np.int64(5)), 100), exact=True)
    assert data_equivalence(trace, play(other, other.reset(5), 100), exact=True)
    assert not data_equivalence(trace, play(env, env.reset(6), 100))
    assert not data_equivalence(kind().reset(), kind().reset())


@pytest.mark.parametrize("episode", ["round", "match"])
def test_every_kind_of_observation_shows_the_same_games(kind, episode):
    rules, traces = quick_rules(match_rounds=2), {}
    for name in ("plain", "compact", "features"):
        env = kind(rules=rules, episode=episode, observation=name, history=4)
        trace = play(env, env.reset(5), 150)
        assert any(seen.done for seen in trace)
        traces[name] = np.stack([seen.observation["observation"] for seen in trace])
    assert np.array_equal(expand(traces["compact"]), traces["plain"])
    assert np.array_equal(expand(traces["compact"], "features"), traces["features"])
    masks = observation_field(traces["features"], "action_mask")
    assert all(
        seen.done or np.array_equal(seen.mask, mask)
        for seen, mask in zip(trace, masks, strict=True)
    )


@pytest.mark.parametrize("preset", ["ass", "raeuber"])
def test_a_copy_goes_on_identically(kind, preset):
    env = kind(rules=quick_rules(preset, match_rounds=2), episode="match", history=8)
    seen = play(env, env.reset(1), 9)[-1]
    twins = [copy.deepcopy(env), *(pickle.loads(pickle.dumps(env, level)) for level in (4, 5))]
    trace = play(env, seen, 120)
    assert any(seen.done for seen in trace)
    for twin in twins:
        assert data_equivalence(trace, play(twin, seen, 120), exact=True)


def test_a_pickle_goes_on_in_another_process():
    env = Single(rules="royal", opponents="counter")
    seen = play(env, env.reset(1), 9)[-1]
    code = (
        "import pickle, sys; env, action = pickle.load(sys.stdin.buffer); "
        "pickle.dump(env.step(action), sys.stdout.buffer)"
    )
    action = np.flatnonzero(seen.mask)[-1]
    answer = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps((env.env, action))
    )
    assert data_equivalence(pickle.loads(answer), env.env.step(action), exact=True)


def test_arrays_belong_to_the_caller(kind):
    env, generator = kind(rules=QUICK, history=4), np.random.default_rng(0)
    trace, seen = play(env, env.reset(1), 60), env.reset(1)
    for expected in trace:
        action = eager(seen.mask, generator) if not seen.done else None
        for array in (seen.mask, *seen.observation.values(), env.hidden()):
            array[...] = 0
        seen = env.reset() if seen.done else env.step(action)
        assert data_equivalence(seen, expected, exact=True)


def test_text_history_and_hidden_state_fit_the_observation(kind):
    env = kind(rules="schmidt", history=40, render_mode="ansi")
    seen = env.reset(0)
    while (
        observation_field(seen.observation["observation"], "own_turns")
        or "seat 0 to" not in env.text()
    ):
        seen = env.reset()
    counts = observation_field(seen.observation["observation"], "hand").astype(int)
    hand = sorted(np.repeat(CARD_NAMES, counts))
    assert sorted(env.text().rpartition(": ")[2].split()) == hand
    assert (env.hidden()[0] == counts).all() and env.hidden()[1].sum() == 13
    tokens = seen.observation["history"]
    assert sorted(CARD_NAMES[card - 1] for _, seat, card in tokens[:26] if seat == 0) == hand
    assert [card for _, seat, card in tokens[:26] if seat == 1] == [0] * 13
    assert tokens[26].any() and not tokens[27:].any()


def test_the_human_mode_prints_each_step(kind, capsys):
    env = kind(render_mode="human")
    env.step(env.reset(1).mask.argmax())
    assert capsys.readouterr().out.count("hand of seat") == 2


@pytest.mark.parametrize("kind", [Single, Vector, Aec])
def test_the_last_text_shows_the_finished_round(kind):
    env = kind(rules=load_rules(turn_limit=4), render_mode="ansi")
    seen = env.reset(1)
    while not seen.done:
        seen = env.step(np.flatnonzero(seen.mask)[-1])
    assert "over without a winner" in env.text() and not env.hidden().any()


def test_an_illegal_action_forfeits_with_a_warning(kind):
    env = kind(rules="drov", history=4)
    before = env.reset(1)
    with pytest.warns(UserWarning, match="forfeited the episode"):
        seen = env.step(an_illegal_action(before.mask))
    assert seen.done and seen.forfeited and seen.reward == -9 / 4
    assert data_equivalence(seen.observation, before.observation)


@pytest.mark.parametrize("on_illegal", ["forfeit", "raise"])
def test_what_is_no_action_raises_and_changes_nothing(kind, on_illegal):
    env, twin = kind(on_illegal=on_illegal), kind()
    mask = env.reset(1).mask
    wrong = [
        -1,
        166,
        2**70,
        0.5,
        np.nan,
        None,
        True,
        "dance",
        [0, 1],
        np.array(0.5),
        np.zeros((2, 2), int),
    ]
    for action in wrong + [an_illegal_action(mask)] * (on_illegal == "raise"):
        with pytest.raises(IllegalAction):
            env.step(action)
    twin.reset(1)
    assert data_equivalence(env.step(np.array(mask.argmax())), twin.step(mask.argmax()))


def raw_scores(result):
    return 1000 * result.scores


def haste(result):
    return np.full(len(result.scores), -1e6 * result.rounds)


@pytest.mark.parametrize("reward", ["margin", "score", "win", raw_scores, haste])
@pytest.mark.parametrize("length", [{"match_rounds": 150}, {"match_target": 5000}])
def test_forfeiting_a_match_never_pays_better_than_playing_on(reward, length):
    env = Single(rules=load_rules(turn_limit=2, **length), episode="match", reward=reward)
    seen, rewards, forfeits = env.reset(1), [], {}
    while not seen.done:
        if len(rewards) % 25 == 0:
            forfeits[len(rewards)] = copy.deepcopy(env).step(an_illegal_action(seen.mask)).reward
        seen = env.step(np.flatnonzero(seen.mask)[-1])
        rewards.append(seen.reward)
    assert len(forfeits) >= 3
    for moment, forfeit in forfeits.items():
        assert forfeit <= sum(rewards[moment:])
