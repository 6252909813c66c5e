import pytest
import torch

from agents import load_player, train
from agents.training.runs import Run
from romme_env import InputError, load_strategy, play_deals

TINY = {"num_games": 32, "rollout_steps": 128, "width": 8, "steps": 4096, "evaluation_rounds": 1}


@pytest.fixture(scope="module")
def free(tmp_path_factory):
    return load_player(train(out=tmp_path_factory.mktemp("free"), **TINY))


@pytest.mark.parametrize("habit", ["open_at_once", "hold_jokers"])
def test_an_agent_trains_under_a_habit_and_keeps_it(habit, free, tmp_path):
    bound = load_player(train(out=tmp_path, habit=habit, **TINY))
    assert not all(map(torch.equal, free.network.parameters(), bound.network.parameters()))
    assert (free.strategy, bound.strategy) == (None, load_strategy(habit))


def test_an_agent_keeps_a_strategy_file_that_is_gone(tmp_path):
    file, config = tmp_path / "late.toml", tmp_path / "config.toml"
    file.write_text('[parameters]\nn = 2\n[[habit]]\nnever = "open"\nwhen = "turn < n"')
    config.write_text('habit = "late.toml:n=7"')
    run = train(config, out=tmp_path / "run", init="pretrained", **TINY | {"width": None})
    with pytest.raises(InputError, match="habit"):
        Run.resume(run, {"habit": file, "steps": 8192})
    file.unlink()
    Run.resume(run, {"steps": 8192}).train()
    bound = load_player(run)
    assert bound.strategy.parameters == {"n": 7}

    def early_openings(agent):
        result = play_deals([agent, "random"], [[0, 1]], 30)[:, 0]
        turns = result.opening_turn[~result.hand_romme, 0]
        return ((turns >= 0) & (turns < 6)).sum()

    assert early_openings(bound) == 0 < early_openings(load_player("pretrained"))
