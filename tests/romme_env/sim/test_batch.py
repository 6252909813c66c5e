import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from romme_env import (
    EVENT_KINDS,
    PRESETS,
    Batch,
    Bot,
    IllegalAction,
    InputError,
    PlayerError,
    Result,
    action_id,
    action_name,
    load_rules,
    observation_field,
)
from romme_env.core.rounds import STREAMS
from romme_env.sim.rewards import reward_scale
from tests.support.stepping import PASS, an_illegal_action, eager, quick_rules

QUICK = quick_rules()


def steps(batch, count, seed=0):
    """Each step with the one before it and the actions between them."""
    generator, step = np.random.default_rng(seed), batch.reset()
    for _ in range(count):
        before, actions = step, eager(step.masks, generator)
        step = batch.step(actions)
        yield before, actions, step


def episodes(batch, count):
    """The summed rewards, the result and the learner of each episode that ends."""
    returns, ended = np.zeros((batch.num_games, batch.players)), []
    for _, _, step in steps(batch, count):
        returns += step.rewards
        assert step.done.any() == (step.final is not None)
        if step.final is not None:
            assert step.final.games.tolist() == np.flatnonzero(step.done).tolist()
            for place, game in enumerate(step.final.games):
                result, learner = step.final.result[place], step.final.learners[place]
                ended.append((returns[game].copy(), result, learner))
            returns[step.done] = 0
    assert len(ended) >= 10
    return ended


@pytest.mark.parametrize("episode", ["round", "match"])
@pytest.mark.parametrize("opponents", [None, "greedy"])
@pytest.mark.parametrize("reward", ["margin", "score"])
def test_every_player_is_paid_the_whole_result(episode, opponents, reward):
    rules = quick_rules(match_rounds=3)
    batch = Batch(rules, 3, 16, seed=1, episode=episode, reward=reward, opponents=opponents)
    for returns, result, _ in episodes(batch, 120):
        points = result.margins if reward == "margin" else result.scores
        assert returns == pytest.approx(points / 50, abs=1e-5)
        assert result.rounds == (3 if episode == "match" else 1)


def test_a_win_pays_one_and_the_losers_share_the_loss():
    seen = set()
    for returns, result, _ in episodes(Batch(QUICK, 3, 32, seed=1, reward="win"), 100):
        expected = np.where(result.won, 1, -0.5) if result.won.any() else np.zeros(3)
        assert returns.tolist() == expected.tolist()
        seen.add(result.won.any())
    assert seen == {True, False}


def test_a_reward_function_gets_one_result_at_the_end():
    def thrifty(result):
        assert isinstance(result, Result)
        return [-int(points) for points in result.hand_points]

    batch = Batch(quick_rules(match_rounds=2), 3, 16, seed=1, episode="match", reward=thrifty)
    for returns, result, _ in episodes(batch, 100):
        assert returns.tolist() == (-result.hand_points).tolist()


@pytest.mark.parametrize("answer", [1.0, None, [1, 2, 3], [np.nan, 0], ["a", "b"], {0: 1, 1: 0}])
def test_a_wrong_reward_is_named(answer):
    with pytest.raises(InputError, match="one finite number for each of the 2 players"):
        list(steps(Batch(QUICK, 2, 4, seed=1, reward=lambda result: answer), 100))


@pytest.mark.parametrize("preset", PRESETS)
def test_no_round_pays_less_than_the_worst_reward(preset):
    for reward in ("margin", "score"):
        batch = Batch(load_rules(preset, turn_limit=6), None, 8, seed=1, reward=reward)
        lowest = min(returns.min() for returns, _, _ in episodes(batch, 120))
        assert batch.worst_reward <= lowest
        assert batch.forfeit_rewards().tolist() == [batch.worst_reward] * 8


def test_the_worst_rewards_and_scales():
    assert Batch("drov").worst_reward == (-1 - 8) / 4
    assert Batch(reward="win").worst_reward == -1
    scales = [reward_scale(load_rules(name)) for name in ("classic", "drov", "dskv", "pik-dame")]
    assert scales == [50, 4, 100, 250]


def test_steps_agree_with_a_lone_game():
    batch = Batch(quick_rules("ass"), 3, 4, seed=2, history=64)
    generator, step, endings = np.random.default_rng(0), batch.reset(), 0
    games = [batch.game(index) for index in range(4)]
    for _ in range(120):
        for index, game in enumerate(games):
            assert step.to_move[index] == game.to_move
            assert (step.observations[index] == game.observation()).all()
            assert (step.masks[index] == game.action_mask()).all()
            assert (batch.observe(1)[index] == game.observation(1)).all()
            assert (batch.hidden_states()[index] == game.hidden_state()).all()
            assert batch.views()[index].hand == game.view().hand
        actions = eager(step.masks, generator)
        step = batch.step(actions)
        for index, game in enumerate(games):
            turn = game.view().turn
            game.step(actions[index])
            assert step.turn_ended[index] == (game.view().turn > turn)
            assert step.done[index] == game.is_over
            if game.is_over:
                final, place = step.final, step.final.games.tolist().index(index)
                assert final.result.scores[place].tolist() == game.scores()
                assert final.views[place].hand == game.view(final.learners[place]).hand
                for seat in range(3):
                    assert (final.observations[place, seat] == game.observation(seat)).all()
                    kinds = [
                        EVENT_KINDS[kind] for kind in final.histories[place, seat, :, 0] if kind
                    ]
                    assert kinds == [event.kind for event in game.history(seat)][-64:]
                games[index], endings = batch.game(index), endings + 1
    assert endings >= 4


def test_the_first_meld_of_a_whole_pile_does_not_end_the_turn():
    closings = 0
    for before, actions, step in steps(Batch("pik-dame", 2, 32, seed=1), 100):
        owes = observation_field(before.observations, "owes_first_meld") == 1
        closing = owes & (actions == action_id("end"))
        assert not step.turn_ended[closing].any()
        closings += closing.sum()
    assert closings


def test_opponents_and_places_are_drawn_by_their_weights():
    mix = {"opponents": ["random", None, "counter", "greedy"], "weights": [1, 3, 0, 4]}
    step = Batch(QUICK, 3, 4000, seed=1, **mix).reset()
    shares = np.bincount(step.opponents) / 4000
    assert shares == pytest.approx([1 / 8, 3 / 8, 0, 1 / 2], abs=0.03)
    assert shares[2] == 0
    assert np.bincount(step.learners) / 4000 == pytest.approx([1 / 3] * 3, abs=0.03)
    assert (step.to_move == step.learners)[step.opponents != 1].all()
    assert (step.to_move == 0)[step.opponents == 1].all()


def test_an_episode_that_ends_before_the_learner_moves_offers_only_pass():
    batch = Batch(load_rules(turn_limit=1), 2, 20, seed=1, opponents="greedy")
    step = batch.reset()
    late = step.learners == 1
    assert late.any() and not late.all()
    assert (step.masks[late] == (np.arange(166) == PASS)).all()
    actions = eager(step.masks, np.random.default_rng(0))
    with pytest.raises(IllegalAction, match="only pass is legal"):
        batch.step(np.where(late, 0, actions))
    scores = np.array([batch.game(game).scores() for game in np.flatnonzero(late)])
    step = batch.step(actions, only=late)
    assert (step.done == late).all() and not step.turn_ended.any()
    assert step.rewards[late, 1] == pytest.approx((scores[:, 1] - scores[:, 0]) / 50)


def test_a_dealer_who_sits_out_sees_nothing_and_is_paid_with_the_others():
    rules = quick_rules("drov", match_rounds=4)
    batch = Batch(rules, 4, 8, seed=1, episode="match", history=8)
    assert batch.players == 4 and Batch(rules, 4, 1).players == 3
    dealers = set()
    for _, _, step in steps(batch, 130):
        played = np.rint(observation_field(step.observations, "rounds_played") * 20).astype(int)
        sitting = (played + 3) % 4
        assert (step.to_move != sitting).all()
        assert not batch.observe(sitting).any() and not batch.histories(sitting).any()
        assert (batch.observe(step.to_move) == step.observations).all()
        dealers |= set(sitting.tolist())
    assert dealers == {0, 1, 2, 3}
    batch = Batch(rules, 4, 16, seed=1, episode="match", opponents="greedy")
    ended = episodes(batch, 80)
    assert {learner for _, _, learner in ended} == {0, 1, 2, 3}
    for returns, result, _ in ended:
        assert returns == pytest.approx(result.margins / 4, abs=1e-5)


class Remembering:
    """Plays as `greedy`, and checks that it is reset exactly at the start of each round."""

    def __init__(self):
        self.latest_turns, self.resets = {}, 0

    def reset(self, slots):
        self.latest_turns |= dict.fromkeys(slots.tolist(), -1)
        self.resets += len(slots)

    def act(self, views, masks):
        for slot, view in zip(views.slots.tolist(), views, strict=True):
            latest = self.latest_turns[slot]
            assert view.turn < 3 if latest == -1 else view.turn >= latest
            self.latest_turns[slot] = view.turn
        return Bot("greedy").act(views, masks)


@pytest.mark.parametrize("episode", ["round", "match"])
def test_an_object_plays_like_the_bot_that_it_asks(episode):
    player, rules = Remembering(), quick_rules(match_rounds=2)
    batches = [Batch(rules, 3, 4, seed=1, episode=episode, opponents=o) for o in (player, "greedy")]
    for (_, _, one), (_, _, other) in zip(*(steps(batch, 60) for batch in batches), strict=True):
        assert (one.observations == other.observations).all()
        assert (one.rewards == other.rewards).all()
    assert player.resets > 16


def test_after_an_opponents_fault_its_cards_are_not_shown():
    answers = []
    batch = Batch(QUICK, 2, 1, seed=1, opponents=lambda _, mask: answers or int(mask.argmax()))
    step = batch.reset()
    answers.append("nonsense")
    with pytest.raises(PlayerError, match="illegal move"):
        for _ in range(20):
            step = batch.step(step.masks.argmax(1))
    for call in (batch.views, lambda: batch.step([0])):
        with pytest.raises(InputError, match="reset"):
            call()
    answers.clear()
    assert batch.reset().masks.any()


def test_a_wrong_action_changes_no_game():
    batch = Batch(QUICK, 2, 3, seed=1, opponents="greedy")
    masks = batch.reset().masks
    legal, before = masks.argmax(1).tolist(), pickle.dumps(batch)
    with pytest.raises(IllegalAction, match=r"game 2: .+ is illegal: "):
        batch.step([*legal[:2], an_illegal_action(masks[2])])
    for last in (-1, 166, 2**63, 2**80, 0.5, float("nan"), None, True, "dance", [0], np.array(0.5)):
        with pytest.raises(IllegalAction):
            batch.step([*legal[:2], last])
    whole = np.array(legal)
    for actions in (None, 0, legal[:2], whole[:, None], whole + 0.0, whole - 166, whole + 256):
        with pytest.raises(IllegalAction):
            batch.step(actions)
    for only in (True, [0, 1, 2], [True]):
        with pytest.raises(InputError, match="only must be"):
            batch.step(legal, only)
    assert pickle.dumps(batch) == before


def test_actions_come_in_any_integer_type_or_by_name():
    batch = Batch(QUICK, 2, 3)
    legal = batch.reset(1).masks.argmax(1)
    expected = batch.step(legal).observations
    forms = [legal.astype(np.uint8), legal.astype(np.uint64), tuple(legal), legal.repeat(2)[::2]]
    for actions in (*forms, [action_name(action) for action in legal]):
        batch.reset(1)
        assert (batch.step(actions).observations == expected).all()


def test_games_can_wait_or_start_again_alone():
    batch = Batch(QUICK, 2, 3, seed=1)
    first = batch.reset()
    second = batch.step([first.masks[0].argmax(), None, -1], only=[True, False, False])
    third = batch.restart([2])
    assert (first.observations != second.observations).any(1).tolist() == [True, False, False]
    assert (second.observations != third.observations).any(1).tolist() == [False, False, True]
    assert not third.rewards.any() and not third.done.any()


def test_streams_and_seeds_share_no_deals():
    def deals(**options):
        batch = Batch(num_games=100, **options)
        return [row.tobytes() for _ in range(2) for row in batch.reset().observations]

    dealt = [deal for s in STREAMS for seed in (0, 1) for deal in deals(seed=seed, stream=s)]
    assert len(set(dealt)) == len(dealt)
    assert deals(seed=0) == deals(seed=0, stream="training")
    assert deals() != deals()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "margn"}, "did you mean 'margin'"),
        ({"reward": np.zeros(2)}, "unknown reward"),
        ({"episode": "rounds"}, "did you mean 'round'"),
        ({"opponents": "gredy"}, "did you mean 'greedy'"),
        ({"stream": "train"}, "did you mean 'training'"),
        ({"opponents": []}, "at least one opponent"),
        ({"weights": [0]}, "weight"),
        ({"weights": ["much"]}, "weight"),
        ({"history": 513}, "history must be from 0 to 512"),
        ({"num_games": 0}, "number of games"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Batch(**options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch, ragged: batch.restart(ragged), "a game is given by a whole number"),
        (lambda batch, ragged: batch.observe(ragged), "a player is given by a whole number"),
        (lambda batch, ragged: batch.step([0, 0], ragged), "only must be one True or False"),
        (lambda batch, ragged: batch.step(ragged), "action"),
        (lambda _, ragged: Batch(opponents=["greedy", None], weights=ragged), "a weight of 0"),
    ],
)
def test_a_ragged_list_is_refused_by_name(call, message):
    batch = Batch(num_games=2, seed=0)
    batch.reset()
    with pytest.raises(InputError, match=message):
        call(batch, [[0], [0, 1]])


def test_memory_is_used_again_only_when_nothing_looks_at_it():
    batch = Batch(num_games=4, seed=0)
    step, rows, copies, places = batch.reset(), [], [], set()
    for turn in range(20):
        if turn < 5:
            rows.append(step.observations[1:][0].view(np.int32))
            copies.append(rows[-1].copy())
        places.add(step.observations.ctypes.data)
        step = batch.step(step.masks.argmax(axis=1))
    assert np.array_equal(rows, copies) and len(places) == 5 + 2


def test_a_batch_that_cannot_fit_is_refused_with_its_need(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=8e9))
    with pytest.raises(
        InputError, match=r"1,000,000 games .* \d\d\.\d GB .* only 8\.0 GB are free"
    ):
        Batch(num_games=1_000_000)
    assert Batch(num_games=1000).num_games == 1000


def test_a_limit_on_the_process_refuses_a_batch_too():
    script = """
import resource, romme_env
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
try:
    romme_env.Batch(num_games=70_000)
except romme_env.InputError as error:
    print(error)
"""
    assert "70,000 games" in subprocess.check_output([sys.executable, "-c", script], text=True)
