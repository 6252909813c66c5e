"""Rulesets drawn at random, among the usual values that the options declare."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from romme_env.core.errors import InputError
from romme_env.core.rules import PRESETS, Rules, load_rules, with_options
from romme_env.engine.options import OPTIONS

DRAWN = sorted(name for name, option in OPTIONS.items() if option.usual)
CHANGES = (0, 4, 12, len(DRAWN))


def random_rules(generator: np.random.Generator) -> Rules:
    """A preset with none, a few, many or all of its options drawn anew."""
    rules = load_rules(PRESETS[generator.integers(len(PRESETS))])
    return varied(rules, generator, generator.choice(CHANGES))


def varied(rules: Rules, generator: np.random.Generator, count: int) -> Rules:
    """With so many options drawn anew. One may come out as it was."""
    for index in generator.permutation(len(DRAWN))[:count]:
        values = OPTIONS[DRAWN[index]].usual
        rules = changed(rules, **{DRAWN[index]: values[int(generator.integers(len(values)))]})
    return rules


def is_usual(rules: Rules, among: Sequence[Rules]) -> bool:
    """Whether each number lies within the values that are drawn, or that these rulesets have."""
    for name in DRAWN:
        known = [*OPTIONS[name].usual, *(getattr(one, name) for one in among)]
        if not (OPTIONS[name].choices or min(known) <= getattr(rules, name) <= max(known)):
            return False
    return True


def changed(rules: Rules, **options: Any) -> Rules:
    """The rules as they were, if the change makes no sense."""
    try:
        return with_options(rules, options)
    except InputError:
        return rules
