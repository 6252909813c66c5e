"""A batch's games keep their actions and events."""

import numpy as np
import pytest

from romme_env import Batch, Game, Match, Turn, load_rules
from tests.support.invariants import everything


class Thrower:
    """Answers with whole turns."""

    def act(self, views, masks):
        pairs = zip(views, masks, strict=True)
        return [Turn(view.table, view.hand[0]) if view.phase == "play" else 0 for view, _ in pairs]


def at_random(masks, generator):
    return (masks * (1 + generator.random(masks.shape))).argmax(axis=1)


@pytest.mark.parametrize(("episode", "kind"), [("round", Game), ("match", Match)])
def test_every_episode_can_be_saved_and_replayed(episode, kind):
    rules, generator = load_rules(match_rounds=2, turn_limit=14), np.random.default_rng(0)
    opponents = [None, "greedy", "random", Thrower()]
    batch = Batch(rules, 3, 6, seed=1, episode=episode, opponents=opponents, habit="delay_opening")
    step, entries = batch.reset(), set()
    while len(entries) < len(opponents):
        step = batch.step(at_random(step.masks, generator))
        game = batch.game(0)
        assert everything(game) == everything(batch._driver.game(0))
        assert everything(Game.from_record(game.record())) == everything(game)
        for place, entry in enumerate(step.final.opponents if step.final else ()):
            played = kind.from_record(step.final.record(place))
            scores = played.scores() if kind is Game else played.totals()
            assert scores == step.final.result.scores[place].tolist()
            entries.add(entry)


def test_views_have_the_whole_history_even_of_a_very_long_round():
    rules, generator = (
        load_rules(opening_points=1000, hand_romme_waives_opening=False),
        np.random.default_rng(0),
    )
    batch = Batch(rules, 3, 2, seed=1, history=40, opponents=[None, "greedy"])
    step = batch.reset()
    for time in range(10_000):
        assert np.array_equal(batch.views().histories(40), step.histories)
        views, game = batch.views().select([1, 0]), batch.game(1) if time % 70 == 0 else None
        step = batch.step(at_random(step.masks, generator))
        if game:
            assert views[0].history == game.history() == game.view().history
            assert views[0].sample(0).history(game.to_move) == game.history()
            if len(game.history()) > 600:
                return
    pytest.fail("no round was long enough")
