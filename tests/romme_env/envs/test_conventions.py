"""What the libraries' own sources expect of an environment."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from agents import load_player
from romme_env import PRESETS, Bot, InputError, action_id, aec_env, load_rules, sb3_env
from tests.support.positions_by_hand import at

SHORT = load_rules(turn_limit=6)


def last_legal(infos):
    return 165 - infos["action_mask"][..., ::-1].argmax(axis=-1)


def episodes(mode, steps, **options):
    """How the episodes of one game ended."""
    envs = gymnasium.make_vec("Romme-v0", 1, rules=SHORT, autoreset_mode=mode, **options)
    assert envs.metadata["autoreset_mode"] == envs.autoreset_mode == mode
    (seen, infos), endings = envs.reset(seed=1), []
    while len(endings) < steps:
        seen, reward, terminated, truncated, infos = envs.step(last_legal(infos))
        if terminated[0] or truncated[0]:
            is_same_step = mode == AutoresetMode.SAME_STEP
            last, about = (
                (infos["final_obs"], infos["final_info"]) if is_same_step else (seen, infos)
            )
            endings.append(
                (last[0].tobytes(), reward[0], truncated[0], about.get("score", [None])[0])
            )
            if mode == AutoresetMode.DISABLED:
                with pytest.raises(InputError, match="game 0 is over"):
                    envs.step([0])
                seen, infos = envs.reset(options={"reset_mask": np.ones(1, bool)})
    return endings


@pytest.mark.parametrize("limit", [None, 3])
def test_all_autoreset_modes_play_the_same_episodes(limit):
    first, *others = (episodes(mode, 5, max_episode_steps=limit) for mode in AutoresetMode)
    assert others == [first, first]
    assert {(cut, score is None) for *_, cut, score in first} == {(bool(limit), bool(limit))}


def test_a_reset_mask_deals_only_its_games():
    envs = gymnasium.make_vec("Romme-v0", 3, autoreset_mode="Disabled")
    before, _ = envs.reset(seed=1)
    after, _ = envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert (before == after).all(axis=1).tolist() == [True, False, True]


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_np_random_seed_repeats_an_unseeded_episode(make):
    env = make("Romme-v0").unwrapped
    seed, seen = env.np_random_seed, env.reset()[0]
    assert env.np_random_seed == seed and not np.array_equal(env.reset()[0], seen)
    assert np.array_equal(make("Romme-v0").reset(seed=seed)[0], seen)
    dealt = []
    for _ in range(2):
        env.np_random = np.random.default_rng(5)
        dealt.append(env.reset()[0])
    assert np.array_equal(*dealt)


def test_pettingzoo_has_a_state():
    env = aec_env(rules=SHORT)
    env.reset(seed=1)
    assert env.state() in env.state_space
    assert np.array_equal(env.state()[1883:], env.hidden_state().ravel())


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_monitors_find_their_keywords_after_a_forfeit():
    pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import VecMonitor

    envs = VecMonitor(sb3_env(2, render_mode="rgb_array"), info_keywords=("score", "won"))
    envs.reset()
    assert [image.shape for image in envs.get_images()] == [(560, 800, 3)] * 2
    env = Monitor(gymnasium.make("Romme-v0"), info_keywords=("score", "won"))
    env.reset()
    for info in (envs.step(np.array([2, 2]))[3][0], env.step(2)[4]):
        assert np.isnan(info["episode"]["score"]) and not info["episode"]["won"]


def test_a_bots_name_may_have_parameters():
    env = gymnasium.make("Romme-v0", opponents="greedy:open_after=2")
    assert env.reset(seed=1)[1]["action_mask"].any()


@pytest.mark.parametrize("name", ["pretrained", "search:playouts=50"])
def test_for_any_other_name_the_error_says_what_works(name):
    with pytest.raises(InputError, match=r"agents\.load_player"):
        gymnasium.make("Romme-v0", opponents=name)
    env = gymnasium.make("Romme-v0", opponents=load_player(name))
    assert env.reset(seed=1)[1]["action_mask"].any()


def test_numpy_integers_are_integers():
    three = np.int32(3)
    assert Bot("counter", open_after=three).name == Bot("counter", open_after=3).name
    envs = gymnasium.make_vec(
        "Romme-v0", three, players=three, history=three, max_episode_steps=three
    )
    assert envs.reset(seed=three)[0]["history"].shape == (3, 3, 3)


def test_torchrl_rolls_out_both_interfaces():
    libraries = pytest.importorskip("torchrl.envs")
    table = libraries.PettingZooWrapper(
        aec_env(rules=SHORT), use_mask=True, categorical_actions=True
    )
    assert table.rollout(600)["next", "done"][-1].all()
    with pytest.warns(UserWarning, match="forfeited"):
        assert libraries.GymEnv("Romme-v0").rollout(600)["next", "done"][-1].all()


@pytest.mark.parametrize("preset", PRESETS)
def test_openspiel_accepts_every_preset(preset, tmp_path):
    pyspiel = pytest.importorskip("pyspiel")
    import romme_env.envs.openspiel  # noqa: F401

    # Random players would rob each other for thousands of moves.
    (file := tmp_path / "short.toml").write_text(f'extends = "{preset}"\nturn_limit = 9')
    game = pyspiel.load_game("romme", {"rules": str(file), "players": 3})
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    state = game.new_initial_state()
    for _ in range(15):
        state.apply_action(state.legal_actions()[-1])
    player = state.current_player()
    twin = state.resample_from_infostate(player, pyspiel.UniformProbabilitySampler(0.0, 1.0))
    assert twin.information_state_string(player) == state.information_state_string(player)
    assert twin.information_state_string((player + 1) % 3) != state.information_state_string(
        (player + 1) % 3
    )


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_an_openspiel_game_and_its_states_survive_a_copy(copied):
    pyspiel = pytest.importorskip("pyspiel")
    import romme_env.envs.openspiel  # noqa: F401

    game = pyspiel.load_game("romme", {"rules": "drov", "players": 3})
    states = [one.new_initial_state() for one in (game, copied(game))]
    for _ in range(20):
        for state in states:
            state.apply_action(state.legal_actions()[-1])
        states[1] = copied(states[1])
    assert states[0].information_state_string(0) == states[1].information_state_string(0)


def test_openspiels_information_state_recalls_the_order_of_own_marks():
    pyspiel = pytest.importorskip("pyspiel")
    from romme_env.envs.openspiel import RommeState

    seen = []
    for marks in (("7H", "8H", "9H"), ("9H", "7H", "8H")):
        dealt = at("classic", ["7H 8H 9H KC", "3S 9D"], opened=[True] * 2, stock="2D")
        state = RommeState(pyspiel.load_game("romme"), dealt)
        for action in ("draw", *(f"play {card}" for card in marks), "discard KC"):
            state.apply_action(action_id(action))
        seen.append([state.information_state_string(seat) for seat in (0, 1)])
    assert seen[0][0] != seen[1][0] and seen[0][1] == seen[1][1]
