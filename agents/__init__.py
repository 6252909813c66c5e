"""Agents that learn Rommé, and search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agents.model.card_network import Actor, CardNetwork, Critic, save_agent
    from agents.spec import load_player
    from agents.training.runs import train

__all__ = ["Actor", "CardNetwork", "Critic", "load_player", "save_agent", "train"]
_MODULES = dict.fromkeys(__all__, "agents.model.card_network") | {
    "load_player": "agents.spec",
    "train": "agents.training.runs",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, because torch takes seconds and search does without it."""
    if name not in _MODULES:
        raise AttributeError(f"module 'agents' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
