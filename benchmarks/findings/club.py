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
# The rounds that each person plays: all, or three in four if the dealer sits out.
PLAYED = (ROUNDS, ROUNDS * 3 // 4)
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
    """The totals at the reported places, for each of `PLAYED` and each event."""
    shape = events, PEOPLE // SEATS, ROUNDS
    played = play_deals(
        [load_player(player)], [[0] * SEATS], int(np.prod(shape)), "drov", seed=SEED
    )
    scores = played.scores.reshape(*shape, SEATS)
    return np.array([places(scores[:, :, :rounds]) for rounds in PLAYED])


def measure(scale: float) -> Figures:
    players, events = ["greedy", *LEVELS], max(2, round(EVENTS * scale))
    found = on_two_cores(events_of, [(player, events) for player in players])
    real = list(REPORTED.values())
    rows = [["the real event", *[" / ".join(map(str, real)), ""] * len(PLAYED)]]
    for player, readings in zip(players, found, strict=True):
        cells = []
        for totals in readings:
            cells.append(" / ".join(f"{total:.0f}" for total in totals.mean(axis=0)))
            cells.append(mean_of(np.abs(totals - real).mean(axis=1)).text(".1f"))
        rows.append([f"`{player}`", *cells])
    headers = [text for rounds in PLAYED for text in (f"{rounds} rounds each", "mean miss")]
    note = f"The points of the 1st, 5th and 10th place, as means of {events} simulated events."
    return Figures(["all players are", *headers], rows, note)
