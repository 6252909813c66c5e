"""The layout of an observation, for those who read one."""

from typing import NamedTuple, get_args

import numpy as np

from romme_env.core.errors import InputError, unknown
from romme_env.core.rules import Rules
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.plain import OBSERVATION_SIZE, Observation
from romme_env.engine.observe.rule_inputs import LARGEST_RULE_INPUT, RULE_INPUTS, RULE_SLOTS

# Changes whenever a field is added, moved or scaled differently. Checkpoints carry it.
OBSERVATION_VERSION = 1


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


def rule_inputs(rules: Rules) -> Array:
    inputs = np.zeros(RULE_SLOTS, np.float32)
    for index, (option, choice, unit, _) in enumerate(RULE_INPUTS):
        value = getattr(rules, option)
        inputs[index] = value == choice if choice else (value or 0) / unit
    return np.minimum(inputs, LARGEST_RULE_INPUT)
