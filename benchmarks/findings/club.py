"""Simulated club events, beside a real one. Nothing is tuned to it."""

import numpy as np

from agents import load_player
from agents.levels import LEVELS
from agents.statistics import mean_of
from benchmarks.strength.duels import SEED
from benchmarks.support.measuring import on_two_cores
from benchmarks.support.page import Figures
from romme_env import play_deals
from romme_env.core.arrays import Array

PEOPLE, SEATS, ROUNDS, EVENTS = 51, 3, 2 * 20, 16
REPORTED = {1: 117, 5: 110, 10: 104}  # the points by place, in the report of GSBV Halle


def places(scores: Array) -> Array:
    """From scores by event, table, round and seat to the totals at the reported places.

    The deal moves on with each round. Equal players score alike whoever shares their table.
    """
    seats = (np.arange(SEATS) - np.arange(scores.shape[2])[:, None]) % SEATS
    totals = np.take_along_axis(scores, seats[None, None], axis=3).sum(axis=2)
    ranked = -np.sort(-totals.reshape(len(scores), -1), axis=1)
    return ranked[:, [place - 1 for place in REPORTED]]


def events_of(player: str, events: int) -> Array:
    shape = events, PEOPLE // SEATS, ROUNDS
    played = play_deals(
        [load_player(player)], [[0] * SEATS], int(np.prod(shape)), "drov", seed=SEED
    )
    return places(played.scores.reshape(*shape, SEATS))


def measure(scale: float) -> Figures:
    players, events = ["greedy", *LEVELS], max(2, round(EVENTS * scale))
    found = on_two_cores(events_of, [(player, events) for player in players])
    rows = [["the real event", *map(str, REPORTED.values()), ""]]
    for player, totals in zip(players, found, strict=True):
        means, miss = mean_of(totals), np.abs(totals - list(REPORTED.values())).mean(axis=1)
        cells = (means.at(at).text(".0f") for at in range(len(REPORTED)))
        rows.append([f"`{player}`", *cells, mean_of(miss).text(".1f")])
    headers = ["all players are", "1st place", "5th", "10th", "mean miss"]
    return Figures(headers, rows, f"Means of {events} simulated events each.")
