"""Samples keep what the seat knows, and can make the other hands look played with."""

import numpy as np
import pytest

from romme_env import PRESETS, Batch, Bot, Game, load_rules, observation_field
from tests.support.early_games import early_games
from tests.support.invariants import check
from tests.support.playing import appearance


@pytest.mark.parametrize("preset", PRESETS)
def test_the_samples_look_the_same_to_any_seat(preset):
    for game in early_games(preset):
        for seat in range(2):
            for sample in game.view(seat).samples(2, 0, "counter"):
                assert appearance(sample, seat) == appearance(game, seat)
                assert sample.view(seat).history == game.history(seat)
                for _ in range(4):
                    check(sample)
                    if not sample.is_over:
                        sample.step_with("greedy")


@pytest.fixture(scope="module")
def late_view():
    game = Game(load_rules(opening_points=1000, hand_romme_waives_opening=False), seed=2)
    while game.view().turn < 12:
        game.step_with("counter")
    return game.view()


def of_the_other(samples, field):
    return np.array([observation_field(one.observation(1 - one.to_move), field) for one in samples])


def test_believed_hands_hold_more_melds_than_uniform_ones(late_view):
    uniform, believed = (
        of_the_other(late_view.samples(200, 0, player), "melded").sum(1).mean()
        for player in (None, "counter")
    )
    assert believed > uniform + 1


def test_a_learned_belief_decides_the_jokers(late_view):
    class Believer:
        act, has_beliefs = Bot("counter").act, True

        def beliefs(self, views, masks):
            return np.full((1, 6, 5), 1 / 6), np.tile([[0.2], [0.0], [0.8]], (1, 1, 5))

    jokers = of_the_other(late_view.samples(400, 0, Believer()), "hand")[:, -1].clip(0, 2)
    assert np.bincount(jokers.astype(int)) / 400 == pytest.approx([0.2, 0, 0.8], abs=0.02)


def test_views_give_as_arrays_what_each_view_gives():
    batch = Batch("classic", players=3, num_games=8, seed=1)
    step = batch.reset()
    for _ in range(40):
        step = batch.step(Bot("greedy").act(batch.views(), step.masks))
    views = batch.views()
    assert views.opened.any() and not views.opened.all()
    for name in ("hand_sizes", "opened", "turn", "noise"):
        assert getattr(views, name).tolist() == [getattr(view, name) for view in views]
