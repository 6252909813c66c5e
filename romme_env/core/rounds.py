"""Making, copying and advancing the engine's round records."""

import secrets
from typing import Any

import numpy as np

from romme_env.core.errors import one_of, whole_number
from romme_env.core.observations import PLAIN, ObservationKind, as_records
from romme_env.core.rules import Rules, engine_options, right_of_dealer
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS, NO_ACTION
from romme_env.engine.bots.strategy import Strategy
from romme_env.engine.cards import KINDS, MAX_SEATS, NOBODY
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe import seat_view
from romme_env.engine.observe.compact import Compact
from romme_env.engine.observe.plain import Observation
from romme_env.engine.state import Phase, Round

# Equal seeds never share a deal between streams. Only ever add to the end.
STREAMS = ("play", "training", "tuning", "tournament", "evaluation", "benchmark")
EPISODES = ("round", "match")
LARGEST_SEED = 2**63 - 1
FIRST = np.zeros(1, np.int64)

_OUTSIDERS = np.full((1, MAX_SEATS), calls.OUTSIDE, np.int64)
_NO_BOTS = Strategy.zeros(0)
_NO_VIEWS = seat_view.View.zeros(0)
_NO_PLAIN = Observation.zeros(0)
_NO_COMPACT = Compact.zeros(0)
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
    games = Round.zeros(count)
    games["rules"] = engine_options(rules)
    games["seats"] = games["standing"]["people"] = seats
    return games


def rounds_to_deal(rules: Rules, players: int | None, count: int = 1) -> Array:
    """New rounds that know where the dealer sits, which the number of seats does not tell."""
    games = new_rounds(rules, rules.seats(players), count)
    games["right_of_dealer"] = right_of_dealer(rules, players or rules.min_players)
    return games


def copy_rounds(games: Array) -> Array:
    # NumPy would copy nested records field by field.
    return np.ndarray(len(games), Round.dtype, games.view(np.uint8).copy())


def as_bytes(records: Array) -> Array:
    """The same memory, a row for each record. NumPy would copy records field by field."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)


def as_lone_rounds(games: Array) -> Array:
    """Takes rounds out of their matches, in place. They keep the refunds that their scores need."""
    standing = games["standing"]
    (rows,) = standing["is_match"].nonzero()
    if len(rows):
        seats, winners = games["seats"][rows], games["winner"][rows]
        people = (np.arange(MAX_SEATS) + standing["rounds"][rows, None]) % standing["people"][
            rows, None
        ]
        standing["last_penalties"][rows] = standing["last_penalties"][rows[:, None], people]
        standing["people"][rows], standing["totals"][rows] = seats, games["scores"][rows]
        standing["is_over"][rows] = games["phase"][rows] == Phase.OVER
        standing["winners"][rows] = np.where(winners == NOBODY, 0, 1 << winners.clip(0))
        for name in ("is_match", "rounds", "hand_totals", "target_reached"):
            standing[name][rows] = 0
    return games


def step_first(rules: Rules, games: Array, action: int = NO_ACTION) -> None:
    """Takes a legal action, if any, and goes on to the next decision."""
    calls.play(workspace(rules), games, FIRST, _ACTIONS[action], _OUTSIDERS, _NO_BOTS)


def step_all(rules: Rules, games: Array) -> None:
    """Goes on to the next decision of each round."""
    actions, outsiders = np.full(len(games), NO_ACTION), _OUTSIDERS.repeat(len(games), axis=0)
    calls.play(workspace(rules), games, np.arange(len(games)), actions, outsiders, _NO_BOTS)


def observe(
    rules: Rules,
    games: Array,
    chosen: Array,
    seats: Array,
    kind: ObservationKind = PLAIN,
    rows: Array | None = None,
) -> Array:
    """Plain or compact observations. `rows` is memory to write to."""
    rows = kind.blank(len(chosen)) if rows is None else rows
    if kind == PLAIN:
        outputs = as_records(rows, Observation), _NO_COMPACT
    else:
        outputs = _NO_PLAIN, as_records(rows, Compact)
    calls.look(workspace(rules), games, chosen, seats, _NO_VIEWS, *outputs)
    return rows


def look(
    rules: Rules, games: Array, chosen: Array, seats: Array, views: Array | None = None
) -> Array:
    views = seat_view.View.zeros(len(chosen)) if views is None else views
    calls.look(workspace(rules), games, chosen, seats, views, _NO_PLAIN, _NO_COMPACT)
    return views


def hidden_states(games: Array, chosen: Array, seats: Array) -> Array:
    states = np.zeros((len(chosen), MAX_SEATS + 1, KINDS), np.float32)
    calls.reveal(games, np.array(chosen, np.int64), np.array(seats, np.int64), states)
    return states
