"""German Rommé as a reinforcement-learning environment."""

from romme_env.errors import IllegalAction, InputError
from romme_env.rules import PRESETS, Rules, load_rules

__all__ = ["PRESETS", "IllegalAction", "InputError", "Rules", "load_rules"]
