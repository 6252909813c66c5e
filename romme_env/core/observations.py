"""The three kinds of observation, and their layouts for those who read one."""

from functools import lru_cache
from typing import Any, NamedTuple, get_args

import numpy as np

from romme_env.core.errors import InputError, one_of, unknown
from romme_env.core.rules import Rules
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import KINDS
from romme_env.engine.compiler.record import Array, Record
from romme_env.engine.observe.compact import Compact
from romme_env.engine.observe.features.table import FEATURE_LIMIT, Summary, Token
from romme_env.engine.observe.plain import LIMIT, OBSERVATION_SIZE, Counters, Observation
from romme_env.engine.observe.rule_inputs import LARGEST_RULE_INPUT, RULE_INPUTS, RULE_SLOTS

# Of the plain observation, which never changes. Checkpoints carry it.
OBSERVATION_VERSION = 1
# Changes whenever an entry is added, moved or scaled differently, but not with a new option.
FEATURES_VERSION = 2


class Field(NamedTuple):
    slice: slice
    shape: tuple[int, ...]
    meaning: str


def _laid_out(parts: dict[str, tuple[tuple[int, ...], str]]) -> dict[str, Field]:
    fields, start = {}, 0
    for name, (shape, meaning) in parts.items():
        stop = start + int(np.prod(shape))
        fields[name], start = Field(slice(start, stop), shape, meaning), stop
    return fields


def _parts(record: type[Record]) -> dict[str, tuple[tuple[int, ...], str]]:
    parts: dict[str, tuple[tuple[int, ...], str]] = {}
    for name, kind in record.__annotations__.items():
        is_nested = kind is Counters
        parts |= (
            _parts(kind) if is_nested else {name: (record.dtype[name].shape, get_args(kind)[-1])}
        )
    return parts


OBSERVATION_FIELDS = _laid_out(_parts(Observation))
FEATURE_NAMES = {
    "cards": tuple(Token.entries()),
    "summary": tuple(Summary.entries()),
    "rules": tuple(one.name for one in RULE_INPUTS),
}
FEATURE_FIELDS = _laid_out(
    {
        "cards": (
            (KINDS, len(FEATURE_NAMES["cards"])),
            "a row for each card that the decision is about, and zeros for the others",
        ),
        "summary": ((len(FEATURE_NAMES["summary"]),), "the hand, the seats and the round"),
        "rules": ((RULE_SLOTS,), "every option, and then zeros, which later options will take"),
        "action_mask": ((ACTIONS,), "1 for each legal action; only `pass` after the end"),
    }
)


class ObservationKind(NamedTuple):
    """One value of the argument `observation`."""

    size: int
    dtype: Any
    bounds: tuple[float, float]
    history_dtype: Any

    @property
    def nbytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize

    def blank(self, count: int) -> Array:
        return np.empty((count, self.size), self.dtype)


PLAIN = ObservationKind(OBSERVATION_SIZE, np.float32, (-LIMIT, LIMIT), np.int64)
COMPACT = ObservationKind(Compact.dtype.itemsize, np.uint8, (0, 255), np.int8)
FEATURES = ObservationKind(
    FEATURE_FIELDS["action_mask"].slice.stop, np.float32, (-FEATURE_LIMIT, FEATURE_LIMIT), np.int8
)
KINDS_OF_OBSERVATION = {"plain": PLAIN, "compact": COMPACT, "features": FEATURES}


def kind_of(observation: object) -> ObservationKind:
    return KINDS_OF_OBSERVATION[one_of("observation", observation, list(KINDS_OF_OBSERVATION))]


def observation_field(observations: Array, name: str) -> Array:
    """The field of this `name` in plain `observations` or features, as an array or a tensor.

    Raises `InputError` for an unknown name.
    """
    size = observations.shape[-1] if observations.shape else None
    if size not in (PLAIN.size, FEATURES.size):
        raise InputError(
            f"an observation has {PLAIN.size} entries, and features have {FEATURES.size}, "
            f"not {observations.shape}" + ("; `expand` it first" if size == COMPACT.size else "")
        )
    fields = OBSERVATION_FIELDS if size == PLAIN.size else FEATURE_FIELDS
    if name not in fields:
        raise unknown("observation field", name, fields)
    field = fields[name]
    return observations[..., field.slice].reshape((*observations.shape[:-1], *field.shape))


def as_records(rows: Array, record: type[Record]) -> Array:
    """The same memory, for the engine."""
    return np.ndarray(len(rows), record.dtype, rows)


@lru_cache(maxsize=1024)
def rule_inputs(rules: Rules) -> Array:
    inputs = np.zeros(RULE_SLOTS, np.float32)
    for index, (option, choice, unit) in enumerate(RULE_INPUTS):
        value = getattr(rules, option)
        inputs[index] = value == choice if choice else (value or 0) / unit
    return np.minimum(inputs, LARGEST_RULE_INPUT)
