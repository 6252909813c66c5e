"""Who decides: the `Player` protocol, the scripted bots and habits."""

from romme_env.players.bots import BOTS, FOR_EVER, Bot, split_name
from romme_env.players.protocol import Player, PlayerLike, Turn, as_player, ask, name_of

__all__ = [
    "BOTS",
    "FOR_EVER",
    "Bot",
    "Player",
    "PlayerLike",
    "Turn",
    "as_player",
    "ask",
    "name_of",
    "split_name",
]
