"""Habits narrow the masks as they promise, and leave no dead end."""

import numpy as np
import pytest

from romme_env import (
    HABITS,
    PRESETS,
    Batch,
    Bot,
    InputError,
    WithHabit,
    action_id,
    observation_field,
    play_deals,
)
from romme_env.engine.actions import DISCARD

PLAY_JOKER = action_id("play *")


def random_steps(rules, habit, steps=150, games=16):
    batch, generator = Batch(rules, num_games=games, seed=1, habit=habit), np.random.default_rng(1)
    step = batch.reset()
    for _ in range(steps):
        yield step
        step = batch.step((step.masks * (1 + generator.random(step.masks.shape))).argmax(1))


def against_greedy(player, rules="classic", deals=200):
    return play_deals([player, "greedy"], [[0, 1]], deals, rules)[:, 0]


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("preset", PRESETS)
def test_random_play_meets_no_dead_end(preset, habit):
    steps = list(random_steps(preset, habit, steps=120, games=6))
    assert all(step.masks.any(1).all() for step in steps)
    assert any(observation_field(step.observations, "opened").any() for step in steps)


def test_who_must_open_opens_as_early_as_a_bot_that_never_waits():
    waiting = "greedy:wait_for_hand_romme=true,give_up=0"
    eager = against_greedy("greedy").opening_turn[:, 0]
    assert (against_greedy(waiting).opening_turn[:, 0] != eager).mean() > 0.5
    assert (against_greedy(WithHabit(waiting, "open_at_once")).opening_turn[:, 0] == eager).all()


def test_a_delay_binds_only_its_own_seat_and_never_stops_going_out():
    result = against_greedy(WithHabit("greedy", "delay_opening"), deals=1000)
    is_early = (result.opening_turn >= 0) & (result.opening_turn < 4)
    assert is_early[:, 1].mean() > 0.5
    assert is_early[:, 0].any() and (result.hand_romme & result.won[:, 0])[is_early[:, 0]].all()
    assert (result.opening_turn[:, 0] == 4).mean() > 0.3


def test_who_must_play_jokers_cannot_end_a_turn_before_that():
    urged = 0
    for step in random_steps("classic", "play_jokers"):
        has_opened = observation_field(step.observations, "opened")[:, 0] > 0
        could = has_opened & (step.masks[:, PLAY_JOKER] > 0)
        assert not step.masks[could, DISCARD:].any()
        urged += could.sum()
    assert urged > 0


@pytest.mark.parametrize(("habit", "plays_some"), [("hold_jokers", False), (None, True)])
def test_held_jokers_leave_the_hand_only_to_go_out(habit, plays_some):
    batch, bot = Batch(num_games=32, seed=3, habit=habit), Bot("greedy")
    step, early, last = batch.reset(), 0, 0
    for _ in range(150):
        has_opened = observation_field(step.observations, "opened")[:, 0] > 0
        marked = has_opened & (observation_field(step.observations, "played")[:, -1] > 0)
        step = batch.step(bot.act(batch.views(), step.masks))
        early += (marked & step.turn_ended & ~step.done).sum()
        last += (marked & step.done).sum()
    assert last > 0 and (early > 0) == plays_some


@pytest.mark.parametrize("habit", ["hold_joker", None, 1])
def test_an_unknown_habit_is_refused(habit):
    with pytest.raises(InputError, match="unknown habit"):
        WithHabit("greedy", habit)
