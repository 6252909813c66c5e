"""Playouts, the one ranker of moves, and the `search` player. Nothing here imports torch."""

from agents.search.player import Search

__all__ = ["Search"]
