"""The layout of an observation, for those who read one."""

from functools import cache
from typing import NamedTuple, get_args

import numpy as np

from romme_env.core.errors import InputError, unknown
from romme_env.core.rules import Rules
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.plain import OBSERVATION_SIZE, Observation
from romme_env.engine.options import CHOICES, Options

# Changes whenever a field is added, moved or scaled differently. Checkpoints carry it.
OBSERVATION_VERSION = 1

# What a numeric option is divided by.
_RULE_SCALES = {
    "jokers": 6,
    "hand_size": 13,
    "opening_points": 40,
    "low_ace_points": 11,
    "tax_above": 15,
    "joker_penalty": 20,
    "going_out_bonus": 25,
    "turn_limit": 400,
    "match_rounds": 20,
    "match_target": 500,
}
_LARGEST_RULE_FEATURE = 5


class Field(NamedTuple):
    slice: slice
    shape: tuple[int, ...]
    meaning: str


def _fields() -> dict[str, Field]:
    fields, start = {}, 0
    for name, annotation in Observation.__annotations__.items():
        shape = Observation.dtype[name].shape
        stop = start + int(np.prod(shape))
        fields[name] = Field(slice(start, stop), shape, get_args(annotation)[-1])
        start = stop
    return fields


OBSERVATION_FIELDS = _fields()


def observation_field(observations: Array, name: str) -> Array:
    """One field of an observation, or of an array or tensor of them, in its own shape."""
    if name not in OBSERVATION_FIELDS:
        raise unknown("observation field", name, OBSERVATION_FIELDS)
    if observations.shape[-1:] != (OBSERVATION_SIZE,):
        raise InputError(f"an observation has {OBSERVATION_SIZE} entries, not {observations.shape}")
    field = OBSERVATION_FIELDS[name]
    return observations[..., field.slice].reshape((*observations.shape[:-1], *field.shape))


@cache
def rule_feature_names() -> tuple[str, ...]:
    """What each entry of the field `rules` stands for."""
    names: list[str] = []
    for option in Options.dtype.names or ():
        values = CHOICES.get(option)
        names += [f"{option}={value.name.lower()}" for value in values] if values else [option]
    return tuple(names)


def rule_features(rules: Rules) -> Array:
    features = []
    for name in rule_feature_names():
        option, _, choice = name.partition("=")
        value = getattr(rules, option)
        features.append(value == choice if choice else (value or 0) / _RULE_SCALES.get(option, 1))
    return np.minimum(np.array(features, np.float32), _LARGEST_RULE_FEATURE)
