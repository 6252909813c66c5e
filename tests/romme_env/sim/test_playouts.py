import numpy as np
import pytest

from romme_env import Bot, Game, IllegalAction, InputError, action_id
from romme_env.sim.playouts import play_out

KEYS = np.arange(20)


def after_the_draw(other="KC KS 9D"):
    hands = ["7H 8H 9H", other]
    position = {"rules": "classic", "hands": hands, "opened": [True, True], "turn": 8}
    game = Game.from_position(position | {"stock": "2S", "pile": "4C"})
    game.step("draw")
    return game


def lines(*texts):
    return [[action_id(name) for name in text.split(", ")] for text in texts]


class Valuing:
    """Plays as greedy does, and takes every position to be worth 1234."""

    act = Bot("greedy").act

    def assess(self, views, masks):
        return masks, np.full(len(views), 1234.0)


def test_going_out_beats_breaking_up_the_run():
    tried = lines("play-best, discard 2S", "discard 8H")
    out, broken = play_out(after_the_draw().view(), tried, Bot("greedy"), KEYS)
    assert (out > 0).all() and out.mean() > broken.mean()
    assert len(set(out)) > 1


def test_the_real_hidden_cards_change_nothing_and_all_lines_meet_the_same_samples():
    tried = lines("discard 8H", "discard 8H")
    first, second = (
        play_out(after_the_draw(other).view(), tried, Bot("greedy"), KEYS)
        for other in ("KC KS 9D", "2D 3D *")
    )
    assert (first == second).all() and (first[0] == first[1]).all()


def test_an_agents_value_stands_in_for_the_rest_of_the_round():
    view, tried = after_the_draw().view(), lines("discard 8H")
    assert (play_out(view, tried, Valuing(), KEYS, laps=1) == 1234).mean() > 0.5
    assert (play_out(view, tried, Valuing(), KEYS, laps=None) != 1234).all()


def test_buried_cards_go_from_the_stock_to_the_bottom_of_the_pile():
    seen = []

    class Watching:
        def act(self, views, masks):
            seen.extend(views)
            return Bot("greedy").act(views, masks)

    view = after_the_draw().view()
    play_out(view, lines("discard 8H"), Watching(), KEYS[:1], buried=30)
    assert (seen[0].stock_size, len(seen[0].pile)) == (view.stock_size - 30, 32)
    assert seen[0].pile[-2:] == ["4C", "8H"]


@pytest.mark.parametrize("action", [-1, 10**6, action_id("discard KC")])
def test_an_illegal_line_is_refused(action):
    with pytest.raises(IllegalAction):
        play_out(after_the_draw().view(), [[action]], Bot("greedy"), KEYS)


def test_an_idle_seat_has_nothing_to_play_out():
    with pytest.raises(InputError, match="seat to move"):
        play_out(after_the_draw().view(1), lines("discard 8H"), Bot("greedy"), KEYS)
