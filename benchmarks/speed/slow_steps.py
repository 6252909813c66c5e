"""A hunt for the slowest step under random rules: one action, its mask and its observation."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.support.measuring import side_by_side
from benchmarks.support.page import Figures, rounded
from romme_env import ACTIONS, Batch, Game, Rules
from romme_env.core.actions import DISCARD, KNOCK, PICKUP, PLAY, PLAY_BEST, TAKE
from romme_env.core.arrays import Array
from romme_env.core.random_rules import random_rules

STEPS = 2_000_000
PROCESSES = 2
# Each draw of rules gets a batch of so many games, for so many steps.
GAMES, LENGTH = 16, 500
RANDOM, MARKING, BEST = "random", "hoarding, then random marks", "hoarding, then `play-best`"
PLAYERS = (RANDOM, MARKING, BEST)
TABLES = ("fixed", "rearrange", "rob")
# Of a hoarder's turns, between these shares are spent on laying cards.
LEAST_EAGER, MOST_EAGER = 0.01, 0.5
ONLY_IF_FORCED = 1e-9


class Trial(NamedTuple):
    player: str
    rules: Rules
    players: int
    seed: int


class Slowest(NamedTuple):
    seconds: float = 0.0
    cards: int = 0  # in the hand that was planned for


class Players:
    """A hoarder knocks, robs and lays nothing, but for the few turns in which it spends."""

    def __init__(self, trial: Trial) -> None:
        self._generator = np.random.default_rng(trial.seed)
        self._is_random = trial.player == RANDOM
        powers = self._generator.random((GAMES, trial.players))
        self._eagerness = MOST_EAGER * (LEAST_EAGER / MOST_EAGER) ** powers
        self._spends = np.zeros(GAMES, bool)
        self._hoarding, self._spending = np.ones((2, ACTIONS))
        self._hoarding[[PICKUP, PLAY_BEST]] = self._hoarding[PLAY:TAKE] = ONLY_IF_FORCED
        self._hoarding[KNOCK] = self._hoarding[TAKE:PLAY_BEST] = 10
        self._spending[PICKUP], self._spending[DISCARD:] = 10, 0.1
        self._spending[PLAY_BEST] = 10 if trial.player == BEST else ONLY_IF_FORCED

    def act(self, masks: Array, to_move: Array, turn_ended: Array) -> Array:
        weights = masks
        if not self._is_random:
            spends = self._generator.random(GAMES) < self._eagerness[np.arange(GAMES), to_move]
            self._spends = np.where(turn_ended, spends, self._spends)
            weights = masks * np.where(self._spends[:, None], self._spending, self._hoarding)
        totals = weights.cumsum(axis=1)
        return (totals > self._generator.random((GAMES, 1)) * totals[:, -1:]).argmax(axis=1)


def draw_trial(number: int, generator: np.random.Generator) -> Trial:
    rules = random_rules(generator, usual=True)
    players = int(generator.integers(rules.min_players, rules.max_players + 1))
    return Trial(PLAYERS[number % len(PLAYERS)], rules, players, int(generator.integers(1 << 31)))


def play(trial: Trial) -> Iterator[tuple[Batch, Array]]:
    """The batch and its next actions, which are taken on the way to the following pair."""
    batch, players = Batch(trial.rules, trial.players, GAMES, seed=trial.seed), Players(trial)
    step = batch.reset()
    for _ in range(LENGTH):
        actions = players.act(step.masks, step.to_move, step.turn_ended)
        yield batch, actions
        step = batch.step(actions)


def slowest_of(trial: Trial, slowest: Slowest) -> Slowest:
    """No game is slower than its batch, so only a few steps are replayed game by game."""
    clock = [time.thread_time() for _ in play(trial)] + [time.thread_time()]
    bounds = np.diff(clock)
    for index, (batch, actions) in enumerate(play(trial)):
        if bounds[index:].max() <= slowest.seconds:
            break
        for game in range(GAMES if bounds[index] > slowest.seconds else 0):
            seconds, cards = _time_step(batch._driver.game(game), actions[game])
            if seconds > slowest.seconds:
                slowest = Slowest(seconds, cards)
    return slowest


def hunt(trials: int, seed: int) -> list[tuple[str, str, Slowest]]:
    """For each trial: its kinds of player and table, and the slowest step of those so far."""
    generator, found = np.random.default_rng(seed), []
    slowest: dict[tuple[str, str], Slowest] = {}
    for number in range(trials):
        trial = draw_trial(number, generator)
        kind = trial.player, trial.rules.table
        slowest[kind] = slowest_of(trial, slowest.get(kind, Slowest()))
        found.append((*kind, slowest[kind]))
    return found


def measure(scale: float) -> Figures:
    trials = max(1, round(STEPS * scale / (PROCESSES * GAMES * LENGTH)))
    with side_by_side(PROCESSES) as call:
        found = [one for share in call(hunt, trials) for one in share]
    rows = []
    for player in PLAYERS:
        for table in TABLES:
            steps = [slowest for *kind, slowest in found if kind == [player, table]]
            if steps:
                rows.append([player, f"`{table}`", *_cells(steps)])
    headers = ["players", "table", "steps", "slowest, ms", "cards in hand"]
    return Figures(headers, rows)


def _time_step(game: Game, action: int) -> tuple[float, int]:
    if game.is_over:
        return 0.0, 0
    cards, began = len(game.view().hand), time.thread_time()
    game.step(action)
    game.observation()
    return time.thread_time() - began, max(cards, len(game.view().hand))


def _cells(steps: list[Slowest]) -> list[str]:
    seconds, cards = max(steps, key=lambda one: one.seconds)
    return [
        *(f"{len(steps) * GAMES * LENGTH:,}", rounded(1000 * seconds), str(cards)),
    ]
