"""Tournaments on duplicate deals. docs/tournaments.md explains their estimates."""

from romme_lab.tournament.running import tournament

__all__ = ["tournament"]
