"""From compact observations to the two kinds that a network can read."""

from functools import lru_cache
from typing import Any

import numpy as np

from romme_env.core.errors import InputError, one_of, quoted
from romme_env.core.features import Decisions, Features
from romme_env.core.mixes import RuleMix
from romme_env.core.observations import (
    COMPACT,
    FEATURES,
    PLAIN,
    as_records,
    kind_of,
    observation_field,
)
from romme_env.core.rules import Rules, load_rules, with_options
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.compact import COMPACT_VERSION, Compact
from romme_env.engine.observe.plain import PLAIN_RULES, Observation
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import OPTIONS, Options

_DAMAGED = "these bytes are no compact observation, or a damaged one"


def expand(compact: Any, observation: str = "plain") -> Array:
    """Turns `compact` observations into the kind that `observation` names: "plain" or "features".

    Any leading axes are kept, and the observations may come from different rules. Raises
    `InputError` for damaged bytes.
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
    records = as_records(rows, Compact)
    if strays := set(np.unique(records["version"]).tolist()) - {COMPACT_VERSION}:
        raise InputError(
            f"compact observations of version {min(strays)} are unknown; "
            f"this romme-env reads version {COMPACT_VERSION}"
        )
    views, masks = View.zeros(len(rows)), np.empty((len(rows), ACTIONS), np.int8)
    if not calls.unpack_all(records, views, masks):
        raise InputError(_DAMAGED)
    stored = records["rules"].view((np.void, Options.dtype.itemsize))
    distinct, rulesets = np.unique(stored, return_inverse=True)
    mix = RuleMix([_rules_of(one.tobytes()) for one in distinct])
    if as_features:
        decisions = Decisions.of(mix, rulesets, views, masks)
        return Features.of(decisions).spread(FEATURES.blank(len(rows)))
    plain = PLAIN.blank(len(rows))
    calls.observe(views, mix.inputs[0], as_records(plain, Observation))
    if len(distinct) > 1:
        observation_field(plain, "rules")[:] = mix.inputs[rulesets, :PLAIN_RULES]
    return plain


@lru_cache(maxsize=1024)
def _rules_of(stored: bytes) -> Rules:
    options = dict(zip(OPTIONS, np.frombuffer(stored, Options.dtype).item(), strict=True))
    for name, option in OPTIONS.items():
        if option.choices:
            options[name] = list(option.choices)[options[name]]
        elif option.default is None:
            options[name] = options[name] or None
    return with_options(load_rules("ass"), options)
