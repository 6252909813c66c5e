"""German Rommé as a reinforcement-learning environment."""

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.expanding import expand
from romme_env.core.history import EVENT_KINDS
from romme_env.core.notation import action_id, action_name
from romme_env.core.observations import (
    FEATURE_FIELDS,
    FEATURE_NAMES,
    FEATURES_VERSION,
    OBSERVATION_FIELDS,
    OBSERVATION_VERSION,
    observation_field,
)
from romme_env.core.result import ENDINGS, Result
from romme_env.core.rules import PRESETS, Rules, load_rules
from romme_env.core.views import View, Views
from romme_env.engine.actions import ACTIONS
from romme_env.engine.observe.plain import OBSERVATION_SIZE
from romme_env.envs import aec_env, sb3_env, tianshou_env
from romme_env.game.game import Game
from romme_env.game.match import Match
from romme_env.players.protocol import Bot, Player, Turn
from romme_env.players.strategies import HABITS, Habit, Strategy, WithHabit, load_strategy
from romme_env.sim.batch import Batch
from romme_env.sim.driver import PlayerError
from romme_env.sim.duplicate import play_deals, rotations
from romme_env.sim.playouts import play_out

__version__ = "0.1.0"

__all__ = [
    "ACTIONS",
    "CARD_NAMES",
    "ENDINGS",
    "EVENT_KINDS",
    "FEATURES_VERSION",
    "FEATURE_FIELDS",
    "FEATURE_NAMES",
    "HABITS",
    "OBSERVATION_FIELDS",
    "OBSERVATION_SIZE",
    "OBSERVATION_VERSION",
    "PRESETS",
    "Batch",
    "Bot",
    "Game",
    "Habit",
    "IllegalAction",
    "InputError",
    "Match",
    "Player",
    "PlayerError",
    "Result",
    "Rules",
    "Strategy",
    "Turn",
    "View",
    "Views",
    "WithHabit",
    "action_id",
    "action_name",
    "aec_env",
    "expand",
    "load_rules",
    "load_strategy",
    "observation_field",
    "play_deals",
    "play_out",
    "rotations",
    "sb3_env",
    "tianshou_env",
]
