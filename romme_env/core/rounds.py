"""Making, copying and advancing the engine's round records."""

import secrets
from typing import Any

import numpy as np

from romme_env.core.errors import one_of, whole_number
from romme_env.core.recycling import ObservationPool
from romme_env.core.rules import Rules, engine_options
from romme_env.core.views import blank_observations
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS, NO_ACTION
from romme_env.engine.bots.strategy import Strategy
from romme_env.engine.cards import KINDS, MAX_SEATS, copy_counts
from romme_env.engine.compiler.jit import array_of, entry_point, load_engine
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe import seat_view
from romme_env.engine.observe.plain import Observation
from romme_env.engine.state import Round

# Equal seeds never share a deal between streams. Only ever add to the end.
STREAMS = ("play", "training", "tuning", "tournament", "evaluation")
EPISODES = ("round", "match")
LARGEST_SEED = 2**63 - 1
FIRST = np.zeros(1, np.int64)

_OUTSIDERS = np.full((1, MAX_SEATS), calls.OUTSIDE, np.int64)
_NO_BOTS = Strategy.zeros(0)
_NO_VIEWS = seat_view.View.zeros(0)
_NO_OBSERVATIONS = Observation.zeros(0)
_ACTIONS = {action: np.array([action]) for action in range(NO_ACTION, ACTIONS)}


def checked_seed(seed: Any) -> int:
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, LARGEST_SEED)


def stream_number(stream: str) -> int:
    return STREAMS.index(one_of("stream", stream, STREAMS))


def people_in(rules: Rules, players: int | None, episode: str) -> int:
    """A dealer who sits out is part of a match, but not of a lone round."""
    seats = rules.seats(players)
    if one_of("episode", episode, EPISODES) == "round":
        return seats
    return rules.min_players if players is None else int(players)


def new_rounds(rules: Rules, seats: int, count: int = 1) -> Array:
    """Undealt rounds, each of them a lone one."""
    load_engine()
    games = Round.zeros(count)
    games["rules"] = engine_options(rules)
    games["seats"] = games["standing"]["people"] = seats
    return games


def copy_rounds(games: Array) -> Array:
    # NumPy would copy nested records field by field.
    return np.ndarray(len(games), Round.dtype, games.view(np.uint8).copy())


def step_first(rules: Rules, games: Array, action: int = NO_ACTION) -> None:
    """Takes a legal action, if any, and goes on to the next decision."""
    calls.play(workspace(rules), games, FIRST, _ACTIONS[action], _OUTSIDERS, _NO_BOTS)


def observe(
    rules: Rules, games: Array, chosen: Array, seats: Array, pool: ObservationPool | None = None
) -> Array:
    observations, records = pool.blank() if pool else blank_observations(len(chosen))
    calls.look(workspace(rules), games, chosen, seats, _NO_VIEWS, records)
    return observations


def look(rules: Rules, games: Array, chosen: Array, seats: Array) -> Array:
    views = seat_view.View.zeros(len(chosen))
    calls.look(workspace(rules), games, chosen, seats, views, _NO_OBSERVATIONS)
    return views


def hidden_states(games: Array, chosen: Array, seats: Array) -> Array:
    """Every hand, clockwise from the seat, and in the last row 1 / depth of each stock card."""
    states = np.zeros((len(chosen), MAX_SEATS + 1, KINDS), np.float32)
    _reveal(games, np.array(chosen, np.int64), np.array(seats, np.int64), states)
    return states


@entry_point(array_of(Round.dtype), array_of(np.int64), array_of(np.int64), array_of(np.float32, 3))
def _reveal(games: Array, chosen: Array, seats: Array, states: Array) -> None:
    for row in range(len(chosen)):
        game = games[chosen[row]]
        for seat in range(game.seats):
            copy_counts(game.hands[(seats[row] + seat) % game.seats], states[row, seat])
        for place in range(game.stock_size):
            states[row, MAX_SEATS, game.stock[place]] = 1 / (game.stock_size - place)
