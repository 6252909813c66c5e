"""A trained network as a player."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from agents.model import checkpoints
from agents.model.network import Network
from agents.model.shipped import SHIPPED
from romme_env import InputError, Rules, Views
from romme_env.core.actions import ACTIONS, DISCARD, END, PLAY, PLAY_BEST, TAKE
from romme_env.core.arrays import Array
from romme_env.core.features import Features
from romme_env.core.random_rules import is_usual
from romme_env.core.views import as_lone_rounds, noise_of, packed_features
from romme_env.players.habits import habit_number
from romme_env.sim.rewards import reward_scale

AGENT_FILE = "agent.safetensors"
_NOISE_STEPS = 2**24

# The first action of each kind: all cards to play are one kind, and so on.
_KINDS = np.array([*range(PLAY), PLAY, TAKE, PLAY_BEST, DISCARD, END])
_KIND_OF = np.searchsorted(_KINDS, np.arange(ACTIONS), side="right") - 1


class Agent:
    """Takes the likeliest kind of action, and then the likeliest of that kind.

    Otherwise one way to lay cards would outvote ten ways to hold them. With `sample`, it draws
    from its policy. Without `standing`, it plays each round of a match as if it were a lone one.
    """

    def __init__(
        self,
        network: Network,
        rulesets: Sequence[Rules],
        name: str,
        habit: str | None = None,
        drew_rules: bool = False,
        sample: bool = False,
        standing: bool = True,
    ) -> None:
        self.network, self.rulesets, self.name = network, list(rulesets), name
        self._habit, self._drew_rules = habit_number(habit), drew_rules
        self._samples, self.heeds_standing = sample, standing
        self._checked: Rules | None = None

    def act(self, views: Views, masks: Array) -> Array:
        actions = np.asarray(masks).argmax(axis=1)
        rows = np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)
        if len(rows):
            views = views.select(rows)
            actions[rows] = self.choose(
                self._features(views, np.asarray(masks)[rows]), noise_of(views)
            )
        return actions

    @torch.inference_mode()
    def choose(self, features: Features, noise: Array) -> Array:
        policy = self.network(features)
        if self._samples:
            return policy.actions[policy.draw(noise % _NOISE_STEPS / _NOISE_STEPS)]
        chances = policy.chances()
        kinds = np.add.reduceat(chances, _KINDS, axis=1).argmax(axis=1)
        return (chances * (kinds[:, None] == _KIND_OF)).argmax(axis=1)

    @torch.inference_mode()
    def assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        """Each action's probability, and the reward to come: in points, if it was points."""
        policy = self.network(self._features(views, masks))
        values = self.network.values(policy.context).cpu().numpy()
        return policy.chances(), values * reward_scale(views.rules)

    def knows(self, rules: Rules) -> bool:
        """Whether it was trained on these rules, or on random ones like them."""
        is_listed = rules.model_dump() in (known.model_dump() for known in self.rulesets)
        return is_listed or (self._drew_rules and is_usual(rules, self.rulesets))

    def _features(self, views: Views, masks: Array) -> Features:
        if views.rules is not self._checked:
            self._checked = rules = views.rules
            if not self.knows(rules):
                same_base = [known for known in self.rulesets if known.preset == rules.preset]
                names = ", ".join(dict.fromkeys(one.preset for one in same_base or self.rulesets))
                warnings.warn(f"{self.name} was trained on other rules ({names})", stacklevel=1)
        return packed_features(views if self.heeds_standing else as_lone_rounds(views), masks)


def load_player(
    path: str | os.PathLike[str], *, sample: bool = False, standing: bool = True
) -> Agent:
    """The newest agent in a run's folder, the one in a checkpoint file, or "pretrained"."""
    file = SHIPPED[path] if isinstance(path, str) and path in SHIPPED else Path(path)
    if file.is_dir():
        file /= AGENT_FILE
    if not file.is_file():
        cause = f"it holds no {AGENT_FILE}" if Path(path).is_dir() else "no such file or folder"
        raise InputError(f"{os.fspath(path)} is no training run or checkpoint: {cause}")
    with checkpoints.reading(file) as (weights, header):
        network, rulesets = checkpoints.network_of(weights), checkpoints.rulesets_of(header)
        habit, drew_rules = header["config"]["habit"], header["config"].get("random_rules", 0) > 0
        return Agent(network, rulesets, os.fspath(path), habit, drew_rules, sample, standing)
