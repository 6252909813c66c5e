"""Deep Monte Carlo (Zha and others, DouZero, 2021), by self-play, in one file to copy and change.

    python examples/dmc.py dmc.safetensors
    romme benchmark examples/dmc.py:Player,weights=dmc.safetensors

A network learns the worth of each action, by regression on the margin with which the round ended.
The player takes the action of the highest worth. Training explores by a softmax over the worths,
because DouZero's rare random moves say too little about a hand's second-best discard.
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from agents import CardNetwork
from romme_env import Batch, Views, expand

RULES = ["classic", "schmidt", "one-joker", "drov", "dskv", "raeuber", "pik-dame"]
PLAYERS = [2, 3, 4]
GAMES, MINIBATCH, LEARNING_RATE = 512, 512, 3e-3
# Actions differ by far less than positions do, so their part of the worth gets small steps.
# It is also the softmax's temperature.
ADVANTAGE_SCALE = 0.02


def worth_of(network: CardNetwork, features: NDArray[np.float32]) -> torch.Tensor:
    """By decision and action. Illegal actions are worth next to minus infinity."""
    advantages, values = network(torch.from_numpy(features))
    mean = (advantages.softmax(1).detach() * advantages).sum(1, keepdim=True)
    return torch.as_tensor(values[:, None] + ADVANTAGE_SCALE * (advantages - mean))


def train(steps: int, seed: int) -> CardNetwork:
    torch.manual_seed(seed)
    network, generator = CardNetwork(), np.random.default_rng(seed)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    batch = Batch(RULES, PLAYERS, GAMES, seed=seed, observation="compact")
    step = batch.reset()
    # Each game's decisions so far, and those whose round has ended and so has a target.
    pending: list[list[tuple[NDArray[np.uint8], int, int]]] = [[] for _ in range(GAMES)]
    finished: list[tuple[NDArray[np.uint8], int, float]] = []

    for time in range(steps // GAMES):
        with torch.no_grad():
            worth = worth_of(network, expand(step.observations, "features"))
        actions = (worth.numpy() / ADVANTAGE_SCALE + generator.gumbel(size=worth.shape)).argmax(1)
        for game in np.flatnonzero(step.masks.sum(1) > 1):
            pending[game].append(
                (step.observations[game].copy(), actions[game], step.to_move[game])
            )

        step = batch.step(actions)
        for game in np.flatnonzero(step.done):
            margins = step.rewards[game]
            finished += [(seen, action, margins[mover]) for seen, action, mover in pending[game]]
            pending[game] = []

        if len(finished) >= 32 * MINIBATCH:
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - time * GAMES / steps)
            seen, taken, targets = map(np.array, zip(*finished, strict=True))
            for rows in np.array_split(generator.permutation(len(seen)), len(seen) // MINIBATCH):
                worth = worth_of(network, expand(seen[rows], "features"))
                errors = worth[np.arange(len(rows)), taken[rows]] - torch.tensor(targets[rows])
                optimizer.zero_grad()
                errors.square().mean().backward()
                optimizer.step()
            finished = []
    return network


class Player:
    """For tournaments and the benchmark."""

    def __init__(self, weights: str) -> None:
        self._saved, self._network = Path(weights).read_bytes(), CardNetwork()
        self._network.load_state_dict(safetensors.torch.load(self._saved))

    @torch.no_grad()
    def act(self, views: Views, masks: NDArray[np.int8]) -> NDArray[np.int64]:
        return worth_of(self._network, views.features(masks)).argmax(1).numpy()

    def fingerprint(self) -> str:
        return hashlib.sha256(self._saved).hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Deep Monte Carlo by self-play")
    parser.add_argument("weights", type=Path, help="the file to write; it must be new")
    parser.add_argument("--steps", type=int, default=2_000_000, help="decisions to train for")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.weights.exists() or not options.weights.parent.is_dir():
        parser.error(f"{options.weights} exists already, or its folder does not")
    torch.set_num_threads(1)  # the network is too small for more
    safetensors.torch.save_file(train(options.steps, options.seed).state_dict(), options.weights)
