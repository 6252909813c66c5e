"""The ways to run this environment. Every decision gets its observation and its mask."""

import itertools
import random
from collections.abc import Iterator
from functools import partial

import gymnasium
import numpy as np

from benchmarks.support.measuring import Workload
from romme_env import ACTIONS, Batch, Bot, Game, load_rules, play_deals
from romme_env.core.arrays import Array

GAMES = 4096
DEALS_AT_ONCE = 512
KINDS = ("compact", "plain", "features")


def any_legal(masks: Array, generator: np.random.Generator) -> Array:
    """One legal action for each mask, all equally likely."""
    legal = np.flatnonzero(masks.view(bool))
    starts = np.searchsorted(legal, np.arange(len(masks) + 1) * ACTIONS)
    offsets = generator.random(len(masks)) * (starts[1:] - starts[:-1])
    return legal[starts[:-1] + offsets.astype(np.int64)] % ACTIONS


def batch(
    seed: int,
    rules: str = "classic",
    player: str = "random",
    games: int = GAMES,
    observation: str = "plain",
) -> Iterator[tuple[int, int]]:
    tables = Batch(rules, num_games=games, seed=seed, observation=observation)
    bot, generator, step = Bot(player), np.random.default_rng(seed), tables.reset()

    def advance() -> int:
        nonlocal step
        is_random = player == "random"
        masks = step.masks
        step = tables.step(
            any_legal(masks, generator) if is_random else bot.act(tables.views(), masks)
        )
        return int(np.count_nonzero(step.done))

    # All games start together, and the first turns are the cheapest.
    finished = 0
    while finished < games:
        finished += advance()
    yield 0, 0
    while True:
        yield games, advance()


def vector_env(
    seed: int, games: int = GAMES, observation: str = "plain"
) -> Iterator[tuple[int, int]]:
    envs = gymnasium.make_vec(
        "Romme-v1", num_envs=games, opponents="random", observation=observation
    )
    generator, infos = np.random.default_rng(seed), envs.reset(seed=seed)[1]
    finished = ended = 0
    while True:
        # The step after an episode's last one is no decision.
        decisions = games - ended
        _, _, terminated, _, infos = envs.step(any_legal(infos["action_mask"], generator))
        ended = int(np.count_nonzero(terminated))
        finished += ended
        if finished >= games:
            yield decisions, ended


def one_game(seed: int) -> Iterator[tuple[int, int]]:
    rules, choice = load_rules("classic"), random.Random(seed).choice
    for number in itertools.count(seed << 32):
        game, decisions = Game(rules, seed=number), 0
        while not game.is_over:
            game.observation()
            game.step(choice(game.legal_actions()))
            decisions += 1
        yield decisions, 1


def greedy_rounds(seed: int) -> Iterator[tuple[int, int]]:
    """Compiled bots, whose decisions Python neither sees nor counts."""
    for first in itertools.count(0, DEALS_AT_ONCE):
        play_deals(["greedy"], [[0, 0]], range(first, first + DEALS_AT_ONCE), seed=seed)
        yield 0, DEALS_AT_ONCE


BATCHES: dict[str, Workload] = {
    **{f"`Batch`, {kind}": partial(batch, observation=kind) for kind in KINDS},
    **{f"`make_vec`, {kind}": partial(vector_env, observation=kind) for kind in KINDS},
}
