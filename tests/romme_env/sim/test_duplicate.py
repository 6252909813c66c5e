from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from romme_env import (
    PRESETS,
    Bot,
    Game,
    InputError,
    PlayerError,
    Turn,
    action_name,
    load_rules,
    play_deals,
    rotations,
)
from romme_env.sim import duplicate
from tests.support.playing import ROSTER

BOTH_WAYS = rotations([0, 1])
SHORT_MATCH = load_rules("ass", match_rounds=3)


class Wrapped:
    """A bot that is asked from Python, and may end its turns without marks as whole turns."""

    def __init__(self, whole_turns=False):
        self.bot, self.whole_turns = Bot("greedy"), whole_turns

    def act(self, views, masks):
        answers = self.bot.act(views, masks).tolist()
        for index, view in enumerate(views):
            verb, _, card = action_name(answers[index]).partition(" ")
            if self.whole_turns and verb == "discard" and not view.played + view.taken:
                answers[index] = Turn(view.table, card)
        return answers


class Failing(Wrapped):
    def __init__(self, after, illegal, in_later_round):
        super().__init__(whole_turns=True)
        self.calls_left, self.illegal, self.in_later_round = after, illegal, in_later_round

    def act(self, views, masks):
        answers, self.seen = super().act(views, masks), views[len(views) - 1]
        self.calls_left -= any(self.seen.totals) or not self.in_later_round
        if self.calls_left:
            return answers
        if self.illegal:
            return [*answers[:-1], "super-romme"]
        error = KeyError("lost")
        error.slot = views.slots[-1]
        raise error


def test_equal_players_get_the_same_rounds_in_every_seating():
    result = play_deals(["greedy", "greedy"], BOTH_WAYS, 20)
    assert result.scores.shape == (20, 2, 2)
    assert (result.scores[:, 0] == result.scores[:, 1]).all()
    assert len(np.unique(result.scores[:, 0], axis=0)) > 10


def test_a_deal_depends_on_its_number_and_not_on_the_call(monkeypatch):
    def scores(deals, **options):
        return play_deals(["counter", "random"], BOTH_WAYS, deals, **options).scores

    whole = scores(30)
    with ThreadPoolExecutor(2) as pool:
        assert (np.concatenate(list(pool.map(scores, [range(11), range(11, 30)]))) == whole).all()
    monkeypatch.setattr(duplicate, "GAMES_AT_ONCE", 14)
    assert (scores(30) == whole).all()
    assert (scores(30, seed=1) != whole).any() and (scores(30, stream="tuning") != whole).any()


def test_each_deal_can_have_its_own_seatings(monkeypatch):
    monkeypatch.setattr(duplicate, "GAMES_AT_ONCE", 3)
    both = play_deals(["greedy", "random"], BOTH_WAYS, 8).scores
    which = np.array([0, 1, 1, 0, 1, 0, 0, 1])
    own = play_deals(["greedy", "random"], np.array(BOTH_WAYS)[which, None], 8).scores
    assert (own[:, 0] == both[np.arange(8), which]).all()


@pytest.mark.parametrize("episode", ["round", "match"])
def test_a_bot_plays_the_same_from_python(episode):
    results = [
        play_deals([player, "counter"], BOTH_WAYS, 4, SHORT_MATCH, episode=episode).scores
        for player in ("greedy", Wrapped(), Wrapped(whole_turns=True))
    ]
    assert (results[0] == results[1]).all() and (results[0] == results[2]).all()


@pytest.mark.parametrize("preset", PRESETS)
def test_compiled_bots_need_no_exact_mask_of_their_marks(preset):
    """From Python they get exact masks, and every move of theirs is checked against one."""
    rules, bots = load_rules(preset, turn_limit=45), ROSTER[1::2]
    seatings = np.arange(3 * len(bots)).reshape(-1, 1, 3) * 5 % len(bots)
    asked = [SimpleNamespace(act=bot.act) for bot in bots]
    inside, outside = (play_deals(one, seatings, len(bots), rules) for one in (bots, asked))
    assert all(map(np.array_equal, vars(inside).values(), vars(outside).values()))


@pytest.mark.parametrize("illegal", [False, True])
@pytest.mark.parametrize(("episode", "after"), [("round", 1), ("round", 12), ("match", 12)])
def test_the_record_of_a_fault_ends_at_the_failed_decision(episode, after, illegal):
    player = Failing(after, illegal, episode == "match")
    cause = (
        "made an illegal move: super-romme" if illegal else r"raised KeyError.*duplicate.py, line"
    )
    with pytest.raises(PlayerError, match=f"Failing {cause}") as caught:
        play_deals([player, "counter"], rotations([0, 1, 1]), 3, SHORT_MATCH, episode=episode)
    view = Game.from_record(caught.value.record).view()
    for field in ("seat", "turn", "phase", "hand", "played", "table", "pile"):
        assert getattr(view, field) == getattr(player.seen, field)


def test_a_dealer_who_sits_out_has_a_place_in_a_match_only():
    four = load_rules("drov", min_players=4, match_rounds=2)
    assert play_deals(["greedy"], [[0] * 3], 1, four).scores.shape == (1, 1, 3)
    assert play_deals(["greedy"], [[0] * 4], 1, four, episode="match").scores.shape == (1, 1, 4)
    with pytest.raises(InputError, match="the dealer sits out"):
        play_deals(["greedy"], [[0] * 4], 1, four)


@pytest.mark.parametrize(
    "seatings", [[], [0, 1], [[0, 1], [0]], [[0, 2]], [[0, -1]], [[0, 0.5]], [[0]], [[[0, 1]]] * 2]
)
def test_bad_seatings_are_refused(seatings):
    with pytest.raises(InputError):
        play_deals(["greedy", "random"], seatings, 3)
