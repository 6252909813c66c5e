"""A trained network as a player."""

import hashlib
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from agents.model import checkpoints
from agents.model.experience import Experience
from agents.model.network import Network
from agents.model.own_network import AnyNetwork, NetworkClass
from agents.model.policy import likeliest
from agents.model.shipped import SHIPPED
from agents.supervision import note_file
from romme_env import InputError, Rules, Views
from romme_env.core.arrays import Array
from romme_env.core.features import Features
from romme_env.core.jobs import load_for_features
from romme_env.core.views import as_lone_rounds, packed_features
from romme_env.players.strategies import HabitKeeper, StrategyLike, as_strategy
from romme_env.sim.rewards import reward_scale

AGENT_FILE = "agent.safetensors"
_NOISE_STEPS = 2**24


class Agent:
    """Takes the likeliest action, or with `sample` draws one from its policy.

    Without `standing`, it plays each round of a match as if it were a lone one.
    """

    def __init__(
        self,
        network: AnyNetwork,
        experience: Experience,
        name: str,
        habit: StrategyLike | None = None,
        sample: bool = False,
        standing: bool = True,
        has_beliefs: bool = False,
    ) -> None:
        load_for_features()
        self.network, self.experience, self.name = network, experience, name
        self.strategy = None if habit is None else as_strategy(habit)
        self._keeper = HabitKeeper(self.strategy)
        self._samples, self.heeds_standing = sample, standing
        self.has_beliefs = has_beliefs
        self._checked: Rules | None = None

    def act(self, views: Views, masks: Array) -> Any:
        """An action for each of `views`, within `masks`. Under some habits, a few are a whole
        `Turn`.
        """
        return self._keeper.act(self._act_freely, views, masks)

    def _act_freely(self, views: Views, masks: Array) -> Array:
        actions = np.asarray(masks).argmax(axis=1)
        rows = np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)
        if len(rows):
            views = views.select(rows)
            chance = views.noise % _NOISE_STEPS / _NOISE_STEPS
            actions[rows] = self.choose(self._features(views, np.asarray(masks)[rows]), chance)
        return actions

    @torch.inference_mode()
    def choose(self, features: Features, chance: Array) -> Array:
        """`chance` has a number from [0, 1) for each decision, for an agent that samples."""
        policy = self.network.policy(features)
        if self._samples:
            return policy.actions[policy.draw(chance)]
        return likeliest(policy.chances())

    @torch.inference_mode()
    def assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        """For each of `views` with its `masks`: each action's probability, and the margin to come.

        The margin is in points, unless the agent was trained on another reward.
        """
        policy = self.network.policy(self._features(*self._keeper.shown(views, masks)))
        values = self.network.values(policy.context).cpu().numpy()
        return policy.chances(), values * reward_scale(views.rules)

    @torch.inference_mode()
    def beliefs(self, views: Views, masks: Array) -> list[Array]:
        """The chances of each distance and of each number of jokers: by view, class, opponent."""
        assert isinstance(self.network, Network)
        context = self.network.policy(self._features(views, masks)).context
        return [one.exp().cpu().numpy() for one in self.network.beliefs(context)]

    def knows(self, rules: Rules) -> bool:
        """Whether it was trained on these `rules`, or on random ones like them."""
        return not self.experience.unmet(rules)

    def fingerprint(self) -> str | None:
        """Of its weights and settings. A user's network may play by more than those."""
        if type(self) is not Agent or type(self.network) is not Network:
            return None
        digest = hashlib.sha256()
        for key, tensor in sorted(self.network.state_dict().items()):
            # Zeros stand for inputs that came later, and must not change it.
            if tensor.any():
                digest.update(key.encode() + tensor[tensor != 0].cpu().numpy().tobytes())
        habits = self.strategy.fingerprint() if self.strategy else ""
        if habits is None:
            return None
        if self._samples or not self.heeds_standing or habits:
            digest.update(f"{self._samples} {self.heeds_standing} {habits}".encode())
        return digest.hexdigest()

    def _features(self, views: Views, masks: Array) -> Features:
        if views.rules is not self._checked:
            self._checked = rules = views.rules
            if unmet := self.experience.unmet(rules):
                warnings.warn(f"{self.name} was not trained on {', '.join(unmet)}", stacklevel=1)
        return packed_features(views if self.heeds_standing else as_lone_rounds(views), masks)


class SavedAgent:
    """The newest agent in a run's folder, the one in a checkpoint file, or "pretrained"."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        file = SHIPPED[path] if isinstance(path, str) and path in SHIPPED else Path(path)
        if file.is_dir():
            file /= AGENT_FILE
        if not file.is_file():
            cause = f"it holds no {AGENT_FILE}" if Path(path).is_dir() else "no such file or folder"
            raise InputError(f"{os.fspath(path)} is no training run or checkpoint: {cause}")
        note_file(file)  # for a user's bot that wraps an agent
        with checkpoints.reading(file) as (weights, header):
            self._file, self._weights, self._header = file, weights, header

    def build(
        self,
        name: str,
        sample: bool = False,
        standing: bool = True,
        network: NetworkClass | None = None,
    ) -> Agent:
        """A new agent, from the file as it was read."""
        weights, header = self._weights, self._header
        with checkpoints.blamed_on(self._file):
            config = header["config"]
            return Agent(
                checkpoints.network_of(weights, config.get("network"), network),
                Experience.read(header),
                name,
                config["habit"],
                sample=sample,
                standing=standing,
                has_beliefs=config.get("belief_coef", 0) > 0,
            )


def load_agent(path: str | os.PathLike[str], network: NetworkClass | None = None) -> Agent:
    return SavedAgent(path).build(os.fspath(path), network=network)
