"""The training time until an agent outscores `greedy`: ours, and sb3-contrib's MaskablePPO."""

import time
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch
from sb3_contrib import MaskablePPO

from agents.sb3 import CardPolicy
from agents.statistics import Estimate, mean_of
from agents.training.config import load_config
from agents.training.runs import Run
from benchmarks.support.measuring import in_processes
from benchmarks.support.page import Figures, rounded
from benchmarks.support.recipes import recipe
from romme_env import Player, Views, play_deals, sb3_env
from romme_env.core.arrays import Array

SEEDS = (1, 2, 3, 4, 5)
MOST_SECONDS = 300
FIRST_LOOK, NEXT_LOOK = 4, 1.12  # in seconds, and as a factor
GLANCE_DEALS, PROOF_DEALS = 150, 1500


class Trainer(NamedTuple):
    player: Player
    iterate: Callable[[], int]  # one rollout and its update; gives the decisions so far


class Finish(NamedTuple):
    has_won: bool
    seconds: float
    decisions: int
    margin: Estimate


class _Policy:
    def __init__(self, model: MaskablePPO) -> None:
        self._model = model

    def act(self, views: Views, masks: Array) -> Array:
        return self._model.predict(views.features(masks), action_masks=masks, deterministic=True)[0]


def ours(seed: int) -> Trainer:
    with TemporaryDirectory() as folder:
        run = Run.start(load_config(seed=seed), folder)

    def iterate() -> int:
        run.learner.iterate()
        return run.learner.steps

    return Trainer(run.agent, iterate)


def theirs(seed: int, games: int = 64) -> Trainer:
    envs, settings = sb3_env(games, observation="features"), recipe("libraries.md", "settings")
    model = MaskablePPO(CardPolicy, envs, seed=seed, **settings)
    return Trainer(_Policy(model), lambda: model.learn(1, reset_num_timesteps=False).num_timesteps)


def margin(player: Player, deals: range, seed: int) -> Estimate:
    result = play_deals([player, "greedy"], [[0, 1], [1, 0]], deals, seed=seed, stream="evaluation")
    return mean_of((result.margins[:, 0, 0] + result.margins[:, 1, 1]) / 2)


def run(make: Callable[[int], Trainer], seed: int, most_seconds: float, scale: float = 1) -> Finish:
    """The clock is the process's own, and stands still while the agent is judged."""
    torch.set_num_threads(1)
    trainer, seconds, look, dealt = make(seed), 0.0, float(FIRST_LOOK), 0
    while True:
        began = time.process_time()
        decisions = trainer.iterate()
        seconds += time.process_time() - began
        is_last = seconds >= most_seconds
        if seconds < look and not is_last:
            continue
        look = seconds * NEXT_LOOK
        # A cheap glance decides whether a proof, on other deals, is worth its time.
        for deals in (GLANCE_DEALS, PROOF_DEALS):
            count = max(2, round(deals * min(scale, 1)))
            found, dealt = margin(trainer.player, range(dealt, dealt + count), seed), dealt + count
            if found.mean < 0 and not is_last:
                break
        else:
            if found.low > 0 or is_last:
                return Finish(bool(found.low > 0), seconds, decisions, found)


def measure(scale: float) -> Figures:
    own, peer = (
        in_processes(run, [(make, seed, MOST_SECONDS * scale, scale) for seed in SEEDS])
        for make in (ours, theirs)
    )
    return table(own, peer)


def table(own: list[Finish], peer: list[Finish]) -> Figures:
    rows = []
    for name, finishes in (("**ours**", own), ("MaskablePPO", peer)):
        for seed, one in zip(SEEDS, finishes, strict=True):
            seconds = rounded(one.seconds) if one.has_won else f"not within {rounded(one.seconds)}"
            rows.append([name, str(seed), seconds, rounded(one.decisions), one.margin.text("+.1f")])
    headers = ["trainer", "seed", "seconds", "decisions by then", "margin over `greedy` then"]
    return Figures(headers, rows)
