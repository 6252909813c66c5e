"""No value from Python reaches compiled code unchecked."""

import numpy as np
import pytest

from romme_env import Batch, Bot, Game, InputError, Match, load_rules, play_deals, play_out

NEVER_VALID = [
    *(-1, -(2**63), 2**63, 2**64, 10**5000, 0.5, 1.0, float("nan"), True, "x", b"1", object()),
    *([], [[0, 0]], {}, np.zeros((2, 2), int), np.float32(1), np.uint64(2**63)),
]
GREEDY = Bot("greedy")


def batch():
    games = Batch(num_games=2, seed=1)
    games.reset()
    return games


CALLS = {
    "seed": lambda value: Game(seed=value),
    "players": lambda value: Game(players=value),
    "players of a match": lambda value: Match(players=value),
    "rules": lambda value: Game(value),
    "an option": lambda value: load_rules("drov", jokers=value),
    "an action": lambda value: Game().step(value),
    "a table": lambda value: Game("schmidt").play_turn([value]),
    "a discard": lambda value: Game().play_turn([], value),
    "a seat": lambda value: Game().observation(value),
    "a guess": lambda value: Game().resample(0, value),
    "a position": Game.from_position,
    "a record": Match.from_record,
    "a player": lambda value: Game().step_with(value),
    "an answer": lambda value: Game().step_with(lambda observation, mask: value),
    "a mask": lambda value: GREEDY.act(Game().views(), value),
    "the size of a batch": lambda value: Batch(num_games=value),
    "a history": lambda value: Batch(num_games=1, history=value),
    "a stream": lambda value: Batch(num_games=1, stream=value),
    "an episode": lambda value: Batch(num_games=1, episode=value),
    "a habit": lambda value: Batch(num_games=1, habit=value),
    "weights": lambda value: Batch(num_games=1, weights=value),
    "actions": lambda value: batch().step(value),
    "one of the actions": lambda value: batch().step([value, value]),
    "waiting games": lambda value: batch().step([0, 0], value),
    "a game": lambda value: batch().game(value),
    "games to restart": lambda value: batch().restart([value]),
    "observers": lambda value: batch().observe([value] * 3),
    "a seating": lambda value: play_deals([GREEDY], [[0, value]], 1),
    "deals": lambda value: play_deals([GREEDY], [[0, 0]], value),
    "games to play out": lambda value: play_out(value, GREEDY),
    "games for a batch": Batch.from_games,
    "samples": lambda value: Game().view().samples(value),
    "a history's length": lambda value: Game().views().histories(value),
}


@pytest.mark.parametrize("what", CALLS)
def test_an_odd_value_is_refused(what):
    for place, value in enumerate(NEVER_VALID):
        with pytest.raises(InputError):
            CALLS[what](value)
            pytest.fail(f"value {place} was accepted")
    with pytest.raises(ValueError):  # NumPy refuses it, where we have not
        CALLS[what]([[0], [0, 0]])


@pytest.mark.parametrize("deals", [range(2**63, 2**63 + 1), range(-2, 0), range(10**30)])
def test_deals_beyond_the_numbers_are_refused(deals):
    with pytest.raises(InputError):
        play_deals([GREEDY], [[0, 0]], deals)
