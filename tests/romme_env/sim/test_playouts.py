import numpy as np
import pytest

from romme_env import Batch, Bot, Game, InputError, Match, load_rules, play_out
from tests.support.early_games import after, early_games
from tests.support.invariants import everything


def finished(game, player):
    game = game.copy()
    while not game.is_over:
        game.step_with(player)
    return game


@pytest.mark.parametrize(
    "player", ["random", "expert", lambda observation, mask: mask.nonzero()[0][-1]]
)
def test_the_scores_are_those_of_stepping_and_the_games_stay(player):
    rules = load_rules("drov", turn_limit=40)
    games = [*early_games(rules), finished(Game(rules, seed=1), "greedy")]
    before = list(map(everything, games))
    assert play_out(games, player).tolist() == [finished(one, player).scores() for one in games]
    assert list(map(everything, games)) == before


@pytest.mark.parametrize(("preset", "players"), [("ass-anlegen", 3), ("drov", 4)])
def test_a_round_of_a_match_scores_as_it_does_there(preset, players):
    match, games = Match(preset, players, seed=3), []
    while len(match.finished_games) < 5:
        games.append(match.game.copy())
        while len(match.finished_games) < len(games):
            match.step_with("greedy")
    scores = [game.scores() for game in match.finished_games]
    assert play_out(games + match.finished_games, "greedy").tolist() == scores * 2


def test_a_player_with_a_memory_is_reset_for_every_seat():
    class Diarist:
        act, resets = Bot("greedy").act, set()

        def reset(self, slots):
            self.resets.update(slots.tolist())

    play_out([after(9), after(10)], Diarist())
    assert len(Diarist.resets) == 4


def test_games_of_different_tables_are_refused():
    for other in (Game("ass"), Game(players=3)):
        with pytest.raises(InputError, match="game 1 has other rules or seats"):
            play_out([Game(), other], "greedy")


def test_a_batch_starts_from_games_and_returns_to_them():
    games = early_games("classic")
    expected = [finished(game, "greedy") for game in games]
    batch = Batch.from_games(games, opponents="greedy", history=20)
    step, seen = batch.reset(), set()
    assert np.array_equal(step.observations, [game.observation() for game in games])
    assert np.array_equal(step.histories, [game.views().histories(20)[0] for game in games])
    while len(seen) < len(games):
        step = batch.step(Bot("greedy").act(batch.views(), step.masks))
        for place, index in enumerate(step.final.games if step.final else ()):
            assert step.final.record(place) == expected[index].record()
            assert np.array_equal(step.observations[index], games[index].observation())
            seen.add(index)
