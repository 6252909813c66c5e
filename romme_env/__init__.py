"""German Rommé as a reinforcement-learning environment."""

from romme_env.batch import Batch
from romme_env.driver import PlayerError
from romme_env.duplicate import play_deals, rotations
from romme_env.engine.actions import ACTIONS
from romme_env.engine.observation import OBSERVATION_SIZE
from romme_env.envs import aec_env, sb3_env
from romme_env.errors import IllegalAction, InputError
from romme_env.game import Game
from romme_env.habits import HABITS, WithHabit
from romme_env.history import EVENT_KINDS
from romme_env.match import Match
from romme_env.notation import CARD_NAMES, action_id, action_name
from romme_env.observations import OBSERVATION_FIELDS, OBSERVATION_VERSION, observation_field
from romme_env.players import Bot, Player, Turn
from romme_env.result import ENDINGS, Result
from romme_env.rules import PRESETS, Rules, load_rules
from romme_env.views import View, Views

__version__ = "0.1.0"

__all__ = [
    "ACTIONS",
    "CARD_NAMES",
    "ENDINGS",
    "EVENT_KINDS",
    "HABITS",
    "OBSERVATION_FIELDS",
    "OBSERVATION_SIZE",
    "OBSERVATION_VERSION",
    "PRESETS",
    "Batch",
    "Bot",
    "Game",
    "IllegalAction",
    "InputError",
    "Match",
    "Player",
    "PlayerError",
    "Result",
    "Rules",
    "Turn",
    "View",
    "Views",
    "WithHabit",
    "action_id",
    "action_name",
    "aec_env",
    "load_rules",
    "observation_field",
    "play_deals",
    "rotations",
    "sb3_env",
]
