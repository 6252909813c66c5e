"""The parts of the engine that a job will call. Named beforehand, they compile side by side."""

from romme_env.engine import calls
from romme_env.engine.compiler.jit import load, load_engine
from romme_env.engine.observe.features import calls as features
from romme_env.engine.planner import packing

__all__ = ["load_engine", "load_for_features", "load_for_games", "load_for_training"]

_GAMES = (calls.play, calls.deal, calls.look, calls.recall, calls.own_masks, packing.pack)
_FEATURES = (calls.preview_all, features.count_tokens, features.describe, features.spread)


def load_for_games() -> None:
    load(*_GAMES)


def load_for_features() -> None:
    load(*_GAMES, *_FEATURES)


def load_for_training() -> None:
    load(*_GAMES, *_FEATURES, features.reveal)
