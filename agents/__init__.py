"""Agents that learn Rommé."""

from agents.agent import load_player
from agents.runs import train

__all__ = ["load_player", "train"]
