"""A trained network as a player."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from agents.model import checkpoints
from agents.model.network import Network
from romme_env import InputError, Rules, Views
from romme_env.core.actions import ACTIONS, DISCARD, END, PLAY, PLAY_BEST, TAKE
from romme_env.core.arrays import Array
from romme_env.core.views import packed_features
from romme_env.players.habits import habit_number
from romme_env.sim.rewards import reward_scale

AGENT_FILE = "agent.safetensors"
PRETRAINED = "pretrained"
PRETRAINED_FILE = Path(__file__).with_name("pretrained.safetensors")

# The first action of each kind: all cards to play are one kind, and so on.
_KINDS = np.array([*range(PLAY), PLAY, TAKE, PLAY_BEST, DISCARD, END])
_KIND_OF = np.searchsorted(_KINDS, np.arange(ACTIONS), side="right") - 1


class Agent:
    """Takes the likeliest kind of action, and then the likeliest of that kind.

    Otherwise one way to lay cards would outvote ten ways to hold them.
    """

    def __init__(
        self, network: Network, rulesets: Sequence[Rules], name: str, habit: str | None = None
    ) -> None:
        self.network, self.rulesets, self.name = network, list(rulesets), name
        self._habit = habit_number(habit)
        self._checked: Rules | None = None

    def act(self, views: Views, masks: Array) -> Array:
        actions = np.asarray(masks).argmax(axis=1)
        rows = np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)
        if len(rows):
            chances, _ = self._assess(views.select(rows), np.asarray(masks)[rows])
            kinds = np.add.reduceat(chances, _KINDS, axis=1).argmax(axis=1)
            actions[rows] = (chances * (kinds[:, None] == _KIND_OF)).argmax(axis=1)
        return actions

    def assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        """Each action's probability, and the reward to come: in points, if it was points."""
        chances, values = self._assess(views, masks)
        return chances, values * reward_scale(views.rules)

    @torch.inference_mode()
    def _assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        self._check(views.rules)
        log_probs, values = self.network(packed_features(views, masks))
        return log_probs.softmax(1).cpu().numpy(), values.cpu().numpy()

    def _check(self, rules: Rules) -> None:
        if rules is self._checked:
            return
        self._checked = rules
        if rules.model_dump() not in (known.model_dump() for known in self.rulesets):
            same_base = [known for known in self.rulesets if known.preset == rules.preset]
            names = ", ".join(dict.fromkeys(known.preset for known in same_base or self.rulesets))
            warnings.warn(f"{self.name} was trained on other rules ({names})", stacklevel=1)


def load_player(path: str | os.PathLike[str]) -> Agent:
    """The newest agent in a run's folder, the one in a checkpoint file, or "pretrained"."""
    file = PRETRAINED_FILE if path == PRETRAINED else Path(path)
    if file.is_dir():
        file /= AGENT_FILE
    if not file.is_file():
        cause = f"it holds no {AGENT_FILE}" if Path(path).is_dir() else "no such file or folder"
        raise InputError(f"{os.fspath(path)} is no training run or checkpoint: {cause}")
    with checkpoints.reading(file) as (weights, header):
        network, rulesets = checkpoints.network_of(weights), checkpoints.rulesets_of(header)
        return Agent(network, rulesets, os.fspath(path), header["config"]["habit"])
