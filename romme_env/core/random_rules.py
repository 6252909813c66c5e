"""Rulesets drawn at random, among the usual values that the options declare."""

from typing import Any

import numpy as np

from romme_env.core.errors import InputError
from romme_env.core.rules import PRESETS, Rules, load_rules
from romme_env.engine.options import OPTIONS

DRAWN = sorted(name for name, option in OPTIONS.items() if option.usual)
CHANGES = (0, 4, 12, len(DRAWN))


def random_rules(generator: np.random.Generator) -> Rules:
    """A preset with none, a few, many or all of its options drawn anew."""
    rules = load_rules(PRESETS[generator.integers(len(PRESETS))])
    for index in generator.permutation(len(DRAWN))[: generator.choice(CHANGES)]:
        values = OPTIONS[DRAWN[index]].usual
        rules = changed(rules, **{DRAWN[index]: values[int(generator.integers(len(values)))]})
    return rules


def changed(rules: Rules, **options: Any) -> Rules:
    """The rules as they were, if the change makes no sense."""
    try:
        return load_rules(rules, **options)
    except InputError:
        return rules
