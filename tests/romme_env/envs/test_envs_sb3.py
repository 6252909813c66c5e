import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecMonitor

from romme_env import InputError, observation_field, sb3_env
from tests.support.stepping import eager, quick_rules

QUICK = quick_rules()
STRICT = {"rules": QUICK, "on_illegal": "raise"}


@pytest.mark.filterwarnings("ignore:An illegal action forfeited")
def test_the_librarys_checks():
    check_env(gymnasium.make("Romme-v0"), skip_render_check=False)


@pytest.mark.parametrize(
    ("policy", "make"),
    [
        ("MlpPolicy", lambda: make_vec_env("Romme-v0", env_kwargs=STRICT)),
        ("MlpPolicy", lambda: VecMonitor(sb3_env(4, **STRICT))),
        ("MultiInputPolicy", lambda: VecMonitor(sb3_env(4, history=8, **STRICT))),
    ],
)
def test_maskable_ppo_trains_within_the_masks(policy, make):
    model = MaskablePPO(policy, make(), n_steps=64, batch_size=64, n_epochs=1, gamma=1, seed=0)
    before = model.policy.action_net.weight.detach().clone()
    model.learn(128)
    assert len(model.ep_info_buffer) >= 2
    assert not torch.equal(before, model.policy.action_net.weight)
    returns, _ = evaluate_policy(model, make(), 4, return_episode_rewards=True)
    assert len(returns) == 4 and any(returns)


def test_the_last_step_of_an_episode_shows_the_next_one():
    envs, generator, endings = sb3_env(8, rules=QUICK, players=3), np.random.default_rng(0), 0
    envs.seed(1)
    envs.reset()
    for _ in range(40):
        observations, rewards, done, infos = envs.step(eager(envs.action_masks(), generator))
        for game, info in enumerate(infos):
            assert ("terminal_observation" in info) == done[game]
            assert rewards[game] == pytest.approx(info.get("margin", 0) / 50)
            if done[game]:
                assert observation_field(info["terminal_observation"], "phase")[-1] == 1
                assert observation_field(observations[game], "own_turns") == 0
                endings += 1
    assert endings > 8
    assert (envs.env_method("action_masks", indices=[5])[0] == envs.action_masks()[5]).all()
    with pytest.raises(InputError, match="unknown method"):
        envs.env_method("step")
