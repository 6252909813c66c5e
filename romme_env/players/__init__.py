"""Who decides: the `Player` protocol, the scripted bots and strategies."""

from romme_env.players.bots import BOTS, FOR_EVER, Bot, split_name
from romme_env.players.protocol import (
    AssessingPlayer,
    BelievingPlayer,
    Fingerprinted,
    Player,
    PlayerLike,
    StatefulPlayer,
    TrainedPlayer,
    Turn,
    ask,
    fingerprint_of,
    name_of,
)
from romme_env.players.strategies.player import as_player

__all__ = [
    "BOTS",
    "FOR_EVER",
    "AssessingPlayer",
    "BelievingPlayer",
    "Bot",
    "Fingerprinted",
    "Player",
    "PlayerLike",
    "StatefulPlayer",
    "TrainedPlayer",
    "Turn",
    "as_player",
    "ask",
    "fingerprint_of",
    "name_of",
    "split_name",
]
