"""A batch of several rulesets and table sizes shows each game as a lone `Game` would."""

import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest

from agents import load_player
from romme_env import Batch, Bot, Game, InputError, Match, aec_env, expand, load_rules
from romme_env.core.random_rules import random_rules, seating_sizes
from romme_env.core.views import packed_features
from romme_env.sim.rewards import reward_scale

MIX = [load_rules(name, turn_limit=24) for name in ("classic", "drov", "raeuber", "royal")]


def play(batch, steps, step=None):
    step = step or batch.reset()
    for _ in range(steps):
        yield step
        step = batch.step(batch.ask("greedy"))


@pytest.mark.parametrize("observation", ["plain", "compact", "features"])
def test_each_game_shows_what_its_own_replay_shows(observation):
    opponents = [None, "expert"]
    batch = Batch(MIX, [2, 3, 4], 6, seed=1, opponents=opponents, observation=observation)
    for step in play(batch, 30):
        seen = expand(step.observations) if observation == "compact" else step.observations
        for index, view in enumerate(batch.views()):
            game, mask = batch.game(index), step.masks[index]
            assert game.rules == view.rules == batch.rules_of(index)
            assert (game.seats, game.view().hand) == (step.players[index], view.hand)
            own = game.views().features(mask[None])[0] if observation == "features" else None
            assert np.array_equal(seen[index], game.observation() if own is None else own)
            assert np.array_equal(mask, game.action_mask())


@pytest.mark.parametrize("episode", ["round", "match"])
def test_each_episode_pays_its_own_margins_on_its_own_scale(episode):
    short = [load_rules(rules, match_rounds=2) for rules in MIX[:3]]
    batch, ended = Batch(short, [2, 4], 12, seed=2, episode=episode, history=3), 0
    paid = np.zeros((12, 4))
    for step in play(batch, 150):
        paid += step.rewards
        final = step.final
        for place, index in enumerate([] if final is None else final.games):
            record, result = final.record(place), final.result[place]
            if episode == "match":
                scores = np.array(Match.from_record(record).totals())
            else:
                scores = np.array(Game.from_record(record).scores())
            size, absent = len(scores), [0] * (4 - len(scores))
            margins = [*scores - (scores.sum() - scores) / (size - 1), *absent]
            assert result.scores.tolist() == [*scores, *absent]
            assert result.margins == pytest.approx(margins)
            scale = reward_scale(final.rules[place])
            assert paid[index] * scale == pytest.approx(margins, abs=1e-3)
            assert not final.observations[place, size:].any()
            assert not final.histories[place, size:].any() and not result.won[size:].any()
            paid[index], ended = 0, ended + 1
    assert ended > 12


def test_rules_are_drawn_evenly_and_then_the_sizes_that_they_allow():
    batch = Batch(["classic", "drov"], [2, 3], 1200, seed=3, observation=None)
    sizes = batch.reset().players
    drawn = Counter((batch.rules_of(game).preset, sizes[game]) for game in range(1200))
    expected = {("classic", 2): 300, ("classic", 3): 300, ("drov", 3): 600}
    assert drawn == pytest.approx(expected, abs=60)


def test_every_episode_of_a_game_draws_anew_and_a_seed_repeats_them():
    def presets(seed):
        batch = Batch(MIX[:2], 3, 1, seed=seed)
        return [step.final.rules[0].preset for step in play(batch, 400) if step.final]

    assert set(presets(1)) == {"classic", "drov"} and presets(1) == presets(1) != presets(2)


def test_a_mixed_batch_goes_on_alike_after_pickling():
    batch = Batch(MIX, [3, 4], 5, seed=4)
    *_, step = play(batch, 10)
    twin = pickle.loads(pickle.dumps(batch))
    for one, other in zip(play(batch, 60, step), play(twin, 60, step), strict=True):
        assert np.array_equal(one.observations, other.observations)
        assert np.array_equal(one.players, other.players)


def test_assigned_games_keep_their_table_and_an_earlier_ending_stays_readable():
    batch = Batch(MIX[:1], 2, 4, seed=5)
    batch.reset()
    step = batch.assign([0, 1, 2, 3], MIX[1], 3)
    final = next(step.final for step in play(batch, 200, step) if step.final)
    step = batch.assign([0, 1, 2, 3], MIX[2], 5)
    assert final.rules[0] == Game.from_record(final.record(0)).rules == MIX[1]
    for step in play(batch, 100, step):  # noqa: B020
        assert step.rewards.shape == (4, 5) and (step.players == 5).all()
    assert batch.rules_of(0) == MIX[2]


def test_packed_features_and_hidden_hands_are_those_of_each_game_alone():
    batch = Batch(MIX, [2, 3, 4], 8, seed=6, observation=None)
    *_, step = play(batch, 12)
    step = batch.restart([])
    features, hands = batch.features(), batch.hidden_hands()
    assert step.observations.shape == (8, 0) and len(set(step.players)) > 1
    for index in range(8):
        game = batch.game(index)
        alone, lone = packed_features(game.views(), step.masks[[index]]), Batch.from_games([game])
        lone.reset()
        assert np.array_equal(features[np.array([index])].tokens, alone.tokens)
        assert np.array_equal(features.rules[features.rulesets[index]], alone.rules[0])
        told = lone.hidden_hands().privileged_features()[0]
        assert np.array_equal(hands.privileged_features()[index], told)


def test_rules_from_the_whole_ranges_play_together():
    generator = np.random.default_rng(0)
    batch = Batch(num_games=60, seed=7, observation="features")
    step = batch.reset()
    for game in range(60):
        rules = random_rules(generator)
        step = batch.assign([game], rules, int(generator.choice(seating_sizes(rules))))
    steps = list(play(batch, 40, step))
    assert all(np.abs(step.observations).max() <= 50 for step in steps)
    assert sum(step.done.sum() for step in steps) > 20


@pytest.mark.parametrize(
    ("rules", "players", "message"),
    [
        ([], 2, "at least one ruleset"),
        ("classic", [], "at least one size"),
        (["classic", "drov"], 2, "players under drov must be from 3 to 4"),
        (["classic", "drov"], [2, 5], "players under drov must be from 3 to 4"),
        (["drov", "dskv"], [2, 3], "players under drov must be from 3 to 4"),
        ("classic", [2, 7], "from 2 to 6"),
        ("classic", [2, "3"], "players"),
        (["classic", "drow"], 3, "did you mean 'drov'"),
    ],
)
def test_a_mix_that_cannot_be_played_is_refused(rules, players, message):
    with pytest.raises(InputError, match=message):
        Batch(rules, players, 1)


def test_a_player_is_refused_the_views_of_different_rules():
    batch = Batch(MIX, 3, 16, seed=1)
    masks = batch.reset().masks
    for player in (Bot("greedy"), load_player("pretrained-v1")):
        with pytest.raises(InputError, match="have different rules"):
            player.act(batch.views(), masks)
        assert player.act(batch.views([3]), masks[[3]]) == batch.ask(player)[3]


def test_the_environments_take_a_mix():
    options = {"rules": MIX[:2], "players": [2, 3], "render_mode": "ansi"}
    envs = gymnasium.make_vec("Romme-v1", 8, **options)
    _, infos = envs.reset(seed=1)
    scales = set()
    for _ in range(80):
        actions = envs.action_space.sample(tuple(infos["action_mask"]))
        _, rewards, _, _, infos = envs.step(actions)
        scales |= {round(infos["margin"][game] / rewards[game]) for game in rewards.nonzero()[0]}
        assert len(envs.render()) == 8
    assert scales == {4, 50}
    with pytest.raises(InputError, match="give one size"):
        aec_env("classic", [2, 3])
