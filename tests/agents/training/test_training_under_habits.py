import pytest
import torch

from agents import load_player, train
from romme_env import HABITS, WithHabit
from romme_env.players.habits import habit_of

TINY = {"num_games": 32, "rollout_steps": 128, "width": 8, "steps": 4096, "evaluation_rounds": 1}


@pytest.fixture(scope="module")
def free(tmp_path_factory):
    return load_player(train(out=tmp_path_factory.mktemp("free"), **TINY))


@pytest.mark.parametrize("habit", HABITS)
def test_an_agent_trains_under_a_habit_and_keeps_it(habit, free, tmp_path):
    bound = load_player(train(out=tmp_path, habit=habit, **TINY))
    assert not all(map(torch.equal, free.network.parameters(), bound.network.parameters()))
    assert (habit_of(free), habit_of(bound)) == (0, habit_of(WithHabit(free, habit)))
