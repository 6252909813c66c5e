"""Compact observations hold all that the other two kinds do."""

import numpy as np
import pytest
import torch

from romme_env import (
    FEATURE_FIELDS,
    FEATURE_NAMES,
    PRESETS,
    Batch,
    InputError,
    expand,
    load_rules,
    observation_field,
)
from romme_env.core.observations import COMPACT, FEATURES
from romme_env.core.random_rules import changed, random_rules
from romme_env.engine.observe.plain import PLAIN_RULES
from romme_env.engine.observe.rule_inputs import BEYOND_PLAIN
from tests.support.paths import SAMPLES

KINDS = ("compact", "plain", "features")


def in_step(rules, steps=150, **options):
    """The same games in each kind: what the movers, one other player and the endings show."""
    players, generator = rules.max_players, np.random.default_rng(0)
    settings = {"seed": 3, "opponents": [None, "greedy"], "history": 4} | options
    batches = [Batch(rules, players, 4, observation=kind, **settings) for kind in KINDS]
    now = [batch.reset() for batch in batches]
    for time in range(steps):
        assert np.array_equal(observation_field(now[2].observations, "action_mask"), now[2].masks)
        assert now[0].histories.dtype == np.int8 and now[1].histories.dtype == np.int64
        assert np.array_equal(now[0].histories, now[1].histories)
        yield [step.observations for step in now]
        yield [batch.observe(time % batch.players) for batch in batches]
        if now[0].final is not None:
            yield [step.final.observations for step in now]
        actions = (now[0].masks * (1 + generator.random(now[0].masks.shape))).argmax(axis=1)
        now = [batch.step(actions) for batch in batches]


def check(compact, plain, features):
    assert expand(compact).tobytes() == plain.tobytes() and expand(compact).shape == plain.shape
    assert expand(compact, "features").tobytes() == features.tobytes()
    assert np.abs(features).max(initial=0) <= FEATURES.bounds[1]


@pytest.mark.parametrize("preset", PRESETS)
def test_expanding_gives_the_other_kinds_bit_for_bit_in_matches(preset):
    for seen in in_step(load_rules(preset, match_rounds=3, turn_limit=30), episode="match"):
        check(*seen)


@pytest.mark.parametrize("seed", range(30))
def test_expanding_gives_the_other_kinds_bit_for_bit_under_random_rules(seed):
    rules = random_rules(np.random.default_rng(seed), usual=True)
    # Large hands make the stock run out, and so be shuffled or turned over.
    rules = changed(rules, hand_size=92 // rules.max_players) if seed % 2 else rules
    for seen in in_step(rules, 80):
        check(*seen)


def test_one_buffer_may_mix_rules_and_come_in_any_layout():
    parts = [list(in_step(load_rules(preset), 5))[-1] for preset in ("drov", "royal", "ass")]
    compact, plain, features = (np.stack(arrays, axis=1) for arrays in zip(*parts, strict=True))
    check(compact, plain, features)
    check(compact[::-2, 1], plain[::-2, 1], features[::-2, 1])
    check(compact[0, 0], plain[0, 0], features[0, 0])
    check(compact[:0], plain[:0], features[:0])
    check(torch.from_numpy(compact), plain, features)
    check(np.frombuffer(compact.tobytes(), np.uint8).reshape(compact.shape), plain, features)


def test_stored_observations_still_expand():
    stored = np.load(SAMPLES / "observations-v2.npz")
    assert stored["compact"].shape[-1] == COMPACT.size <= 1000
    assert np.array_equal(expand(stored["compact"]), stored["plain"])
    # They hold version 1 of the features. Later inputs follow those of each field.
    now = expand(stored["compact"], "features")
    cards, summary, rules, mask = (observation_field(now, name) for name in FEATURE_FIELDS)
    rules[:, 86:] = 0  # later options take these slots
    now = np.hstack([cards[..., :61].reshape(len(now), -1), summary[:, :126], rules, mask])
    np.testing.assert_allclose(now, stored["features"], rtol=1e-6)


def test_a_new_option_or_value_moves_no_input():
    assert FEATURE_NAMES["rules"][PLAIN_RULES:] == BEYOND_PLAIN, "list it there, at the end"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.zeros(1883, np.float32), rf"{COMPACT.size} entries of uint8, not float32 of shape"),
        (np.zeros(COMPACT.size, np.float32), "not float32"),
        ("abc", "not 'abc'"),
        (np.full(COMPACT.size, 9, np.uint8), "version 9 are unknown"),
        (np.full(COMPACT.size, 2, np.uint8), "damaged"),
    ],
)
def test_what_is_no_compact_observation_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        expand(given)


def test_damaged_bytes_are_refused():
    good, generator = np.load(SAMPLES / "observations-v2.npz")["compact"], np.random.default_rng(0)
    for place in range(COMPACT.size):
        rows = good[generator.integers(len(good), size=3)]
        rows[1, place] ^= 1 << generator.integers(8)
        with pytest.raises(InputError):
            expand(rows)
