"""A trained network as a player."""

import os
import warnings
from pathlib import Path

import torch

from agents import checkpoints
from agents.features import Features
from agents.network import Network
from romme_env import InputError, Rules, Views, load_rules
from romme_env.engine.record import Array

AGENT_FILE = "agent.safetensors"


class Agent:
    """Plays the action that its policy rates highest. `rules` are those it was trained on."""

    def __init__(self, network: Network, rules: Rules, name: str) -> None:
        self.network, self.rules, self.name = network, rules, name

    @torch.inference_mode()
    def act(self, views: Views, masks: Array) -> Array:
        if views.rules != self.rules and views.rules.model_dump() != self.rules.model_dump():
            warnings.warn(
                f"{self.name} was trained on other rules ({self.rules.preset})", stacklevel=1
            )
        log_probs, _ = self.network(Features.of(views.rules, views.observations, masks))
        return log_probs.argmax(1).cpu().numpy()


def load_player(path: str | os.PathLike[str]) -> Agent:
    """The newest agent in a run's folder, or the one in a checkpoint file."""
    file = Path(path, AGENT_FILE) if Path(path).is_dir() else Path(path)
    if not file.is_file():
        cause = f"it holds no {AGENT_FILE}" if Path(path).is_dir() else "no such file or folder"
        raise InputError(f"{os.fspath(path)} is no training run or checkpoint: {cause}")
    with checkpoints.reading(file) as (weights, header):
        rules = load_rules(header["rules"], **header["options"])
        return Agent(checkpoints.network_of(weights), rules, os.fspath(path))
