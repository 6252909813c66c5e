"""From compact observations to the two kinds that a network can read."""

from functools import lru_cache
from typing import Any

import numpy as np

from romme_env.core.errors import InputError, one_of, quoted
from romme_env.core.features import Features
from romme_env.core.observations import (
    COMPACT,
    FEATURES,
    PLAIN,
    as_records,
    kind_of,
    observation_field,
    rule_inputs,
)
from romme_env.core.rules import load_rules
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.jit import load_engine
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.compact import COMPACT_VERSION, Compact
from romme_env.engine.observe.plain import PLAIN_RULES, Observation
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import OPTIONS, Options

_DAMAGED = "these bytes are no compact observation, or a damaged one"


def expand(compact: Any, observation: str = "plain") -> Array:
    """The plain observations, or the "features", that compact ones stand for.

    Any leading axes are kept, and the observations may come from different rules.
    """
    kind = kind_of(one_of("observation", observation, ("plain", "features")))
    given = np.asarray(compact) if hasattr(compact, "__array__") else None
    if given is None or given.dtype != np.uint8 or given.shape[-1:] != (COMPACT.size,):
        found = quoted(compact) if given is None else f"{given.dtype} of shape {given.shape}"
        raise InputError(f"a compact observation is {COMPACT.size} entries of uint8, not {found}")
    rows = np.require(given.reshape(-1, COMPACT.size), requirements=["C", "W"])
    is_shown = as_records(rows, Compact)["version"] != 0
    if is_shown.all():
        expanded = _expand(rows, kind is FEATURES)
    else:  # a dealer who sits out sees zeros
        if rows[~is_shown].any():
            raise InputError(_DAMAGED)
        expanded = np.zeros((len(rows), kind.size), kind.dtype)
        expanded[is_shown] = _expand(rows[is_shown], kind is FEATURES)
    return expanded.reshape(*given.shape[:-1], kind.size)


def _expand(rows: Array, as_features: bool) -> Array:
    if not len(rows):
        return (FEATURES if as_features else PLAIN).blank(0)
    load_engine()
    rules, rulesets = _rules_in(rows)
    views, masks = View.zeros(len(rows)), np.empty((len(rows), ACTIONS), np.int8)
    if not calls.unpack_all(as_records(rows, Compact), views, masks):
        raise InputError(_DAMAGED)
    if as_features:
        return Features.of(views, masks, rules, rulesets).spread(FEATURES.blank(len(rows)))
    plain = PLAIN.blank(len(rows))
    calls.observe(views, rules[0], as_records(plain, Observation))
    if len(rules) > 1:
        observation_field(plain, "rules")[:] = rules[rulesets, :PLAIN_RULES]
    return plain


def _rules_in(rows: Array) -> tuple[Array, Array]:
    """The inputs of each ruleset among the rows, and which of them each row has."""
    records = as_records(rows, Compact)
    for version in np.unique(records["version"]).tolist():
        if version != COMPACT_VERSION:
            raise InputError(
                f"compact observations of version {version} are unknown; "
                f"this romme-env reads version {COMPACT_VERSION}"
            )
    stored = records["rules"].view((np.void, Options.dtype.itemsize))
    distinct, which = np.unique(stored, return_inverse=True)
    return np.array([_inputs_of(one.tobytes()) for one in distinct]), which


@lru_cache(maxsize=1024)
def _inputs_of(stored: bytes) -> Array:
    """Loading the rules also checks them."""
    options = dict(zip(OPTIONS, np.frombuffer(stored, Options.dtype).item(), strict=True))
    for name, option in OPTIONS.items():
        if option.choices:
            options[name] = dict(enumerate(option.choices)).get(options[name])
        elif option.default is None:
            options[name] = options[name] or None
    try:
        return rule_inputs(load_rules("ass", **options))
    except InputError:
        raise InputError(_DAMAGED) from None
