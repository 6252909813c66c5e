"""What a line of play is worth, found by playing on with the hidden cards dealt anew."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from romme_env.core.actions import checked_action
from romme_env.core.errors import InputError, whole_number
from romme_env.core.result import margins
from romme_env.core.rules import table_sizes
from romme_env.core.views import View
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import NO_ACTION
from romme_env.engine.compiler.record import Array
from romme_env.players import Player
from romme_env.players.habits import without_habit
from romme_env.sim.beliefs import sample_beliefs
from romme_env.sim.driver import Driver

# An agent's own value stands in for the rest of the round after so many turns of every seat.
LAPS = 2


def play_out(
    view: View,
    lines: Sequence[Sequence[int]],
    player: Player,
    keys: Array,
    *,
    laps: int | None = LAPS,
    buried: int = 0,
    with_beliefs: bool = False,
) -> Array:
    """The margin of the seat to move, by line and key. A key is one determinization for all lines.

    Each line must be legal whatever the hidden cards are. After it, `player` plays every seat:
    to the end, or for `laps` if it can `assess`. `buried` cards of the stock go under the pile.
    `with_beliefs` makes the hidden hands look as if `player` had played with them.
    """
    if view.phase == "over" or view.to_move != 0:
        raise InputError("a playout starts from the view of the seat to move")
    rules, seats, player = view.rules, len(view.hand_sizes), without_habit(player)
    players = table_sizes(rules)[seats]
    driver = Driver(rules, players, "round", len(lines) * len(keys), [None, player])
    games, everyone = driver.games, np.arange(len(driver.games))
    samples = Driver(rules, players, "round", len(keys), [None])
    _determinize(view, np.array(keys, np.int64), samples.games)
    if with_beliefs:
        sample_beliefs(view, samples, player, np.random.default_rng(samples.games["key"][0]))
    games.view(np.uint8).reshape(len(lines), -1)[:] = samples.games.view(np.uint8)
    _bury(whole_number("buried", buried, 0, view.stock_size), games)
    driver.advance(everyone, np.full(len(games), NO_ACTION))
    for line, chosen in zip(lines, np.split(everyone, len(lines)), strict=True):
        for action in map(checked_action, line):
            for index in chosen[games["mask"][chosen, action] == 0]:
                raise driver.refusal(index, action)
            driver.advance(chosen, np.full(len(chosen), action))
    games["decisions"] = 0  # so that a player with a memory is reset

    values = np.zeros(len(games))
    if laps is not None and hasattr(player, "assess"):
        values = _assessed(driver, player, view.seat, view.turn + laps * seats)
    else:
        driver.seat(everyone, np.ones((len(games), seats), np.int64))
        driver.advance(everyone, np.full(len(games), NO_ACTION))
    final = margins(games["scores"][:, :seats])[:, view.seat]
    return np.where(driver.is_over(everyone), final, values).reshape(len(lines), len(keys))


def _assessed(driver: Driver, agent: Any, seat: int, horizon: int) -> Array:
    """Plays up to the seat's first decision from that turn on, and gives the agent's values."""
    games = driver.games
    live, values = np.arange(len(games)), np.zeros(len(games))
    while len(live := live[~driver.is_over(live)]):
        is_due = (games["turn"][live] >= horizon) & (games["to_move"][live] == seat)
        due, live = live[is_due], live[~is_due]
        if len(due):
            values[due] = agent.assess(driver.views(due, driver.to_move(due)), games["mask"][due])[
                1
            ]
        if len(live):
            driver.ask(agent, live)
    return values


def _determinize(view: View, keys: Array, games: Array) -> None:
    record = np.array([view._record])
    # A lone round, whatever match it belongs to.
    record["is_match"], record["people"], record["rounds"] = False, record["seats"], 0
    record["totals"] = record["hand_totals"] = 0
    calls.determinize(workspace(view.rules), record, np.zeros(len(keys), np.int64), keys, games)


def _bury(count: int, games: Array) -> None:
    if count:
        games["pile"] = np.hstack([games["stock"][:, :count], games["pile"][:, :-count]])
        games["stock"] = np.roll(games["stock"], -count, axis=1)
        games["pile_size"] += count
        games["stock_size"] -= count
