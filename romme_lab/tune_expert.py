"""Tunes the expert's weights: `python -m romme_lab.tune_expert classic drov --steps 200`.

An evolution strategy. Each step plays many mirrored changes of the weights on the same tuning
deals, and moves towards the better side of each. The opponents that the expert leads by least
count most, so that it is not tuned to rob the weak. It rewrites `expert_weights.json`.
"""

from functools import partial
from typing import Annotated

import numpy as np
import typer

from romme_env import load_rules, play_deals
from romme_env.core.arrays import Array
from romme_env.core.cards import MAX_SEATS
from romme_env.core.rules import Rules
from romme_env.players import FOR_EVER, PlayerLike
from romme_env.players.bots import expert_with
from romme_env.players.expert_weights import WEIGHT_NAMES, save_weights, tuned_weights
from romme_lab.common.terminal import progress_bar

CHANGES = 128
DEALS_PER_CHANGE = 4
LEARNING_RATE = 2.0
FOCUS = 3.0
MEMORY = 0.9
TABLE_SIZES = (2, 2, 3, 4)
OPPONENTS = (
    "greedy",
    "counter",
    "counter:wait_for_hand_romme=true",
    "counter:open_after=3",
    "counter:open_after=6",
    f"counter:hold_melds={FOR_EVER}",
    f"counter:hold_jokers={FOR_EVER},hold_lay_offs={FOR_EVER}",
)
OWN_SHARE = 2  # the expert itself is as likely an opponent as so many of those
# How far a change reaches, for the weights that multiply large numbers.
USUAL_REACH = 0.25
REACH = {
    "melded": 0.08,
    "outs": 0.12,
    "ends": 0.02,
    "near": 0.005,
    "dear_outs": 0.025,
    "points": 0.008,
    "points_opened": 0.01,
    "points_nearly_out": 0.02,
    "near_known": 0.1,
    "near_unseen": 0.01,
    "near_unwanted": 0.03,
    "pickup": 0.4,
    "pickup_melding": 0.4,
    "pickup_opening": 0.4,
    "knock": 0.4,
}


def tune(rules: Rules, start: Array, steps: int, seed: int) -> Array:
    generator = np.random.default_rng(seed)
    scale = np.array([REACH.get(name, USUAL_REACH) for name in WEIGHT_NAMES])
    sizes = [size for size in TABLE_SIZES if size >= rules.min_players]
    weights = start.copy()
    # By seats and opponent, the sums of 1, the margin and its square, fading with each step.
    moments = np.ones((MAX_SEATS + 1, len(OPPONENTS) + OWN_SHARE, 3)) * [1, 0, 1]
    with progress_bar(rules.preset) as progress:
        for step in range(steps):
            changes = generator.standard_normal((CHANGES, len(scale))) * scale
            seats = rules.seats(sizes[step % len(sizes)])
            opponents, margins = _play(rules, seats, weights, changes, generator)
            moments[seats] *= MEMORY
            np.add.at(moments[seats], opponents, (margins[..., None] ** [0, 1, 2]).sum(axis=1))
            gains = (margins[:, 0] - margins[:, 1]) * _importance(moments[seats])[opponents]
            gains = gains.reshape(CHANGES, -1).mean(axis=1)
            rate = LEARNING_RATE * (1 - step / steps) / (gains.std() + 1e-9)
            weights += rate * gains @ changes / CHANGES
            progress(step + 1, steps)
    return weights


def _importance(moments: Array) -> Array:
    count, total, squares = moments.T
    spread = np.sqrt(squares / count)
    return np.exp(-FOCUS * total / count / spread) / spread


def _play(
    rules: Rules, seats: int, weights: Array, changes: Array, generator: np.random.Generator
) -> tuple[Array, Array]:
    """For each deal its opponent, and the margins of a change and of its mirror image."""
    expert = partial(expert_with, rules.preset)
    field: list[PlayerLike] = [*OPPONENTS, *[expert(weights)] * OWN_SHARE]
    changed = [expert(weights + sign * change) for change in changes for sign in (1, -1)]
    deals = np.arange(CHANGES * DEALS_PER_CHANGE)
    places, opponents = generator.integers([[seats], [len(field)]], size=(2, len(deals)))
    seatings = np.tile(opponents[:, None, None], (1, 2, seats))
    seatings[deals, :, places] = len(field) + 2 * (deals[:, None] // DEALS_PER_CHANGE) + [0, 1]
    seed = int(generator.integers(2**62))
    result = play_deals([*field, *changed], seatings, len(deals), rules, seed=seed, stream="tuning")
    return opponents, result.margins[deals, :, places].astype(float)


def main(
    presets: list[str],
    steps: Annotated[int, typer.Option(min=1, help="Each plays 1,024 rounds.")] = 200,
    start: Annotated[str | None, typer.Option(help="Begin with this preset's weights.")] = None,
    seed: int = 0,
) -> None:
    for rules in map(load_rules, presets):
        weights = tuned_weights(load_rules(start or rules).preset)
        save_weights(rules.preset, tune(rules, weights, steps, seed))


if __name__ == "__main__":
    typer.run(main)
