"""Rulesets drawn at random, over the whole range of each option."""

from contextlib import suppress
from typing import Any

import numpy as np

from romme_env.core.errors import InputError
from romme_env.core.rules import PRESETS, Rules, load_rules, with_options
from romme_env.engine.declaring import Option, Value
from romme_env.engine.options import OPTIONS

USUAL = sorted(name for name, option in OPTIONS.items() if option.usual)
# Not the limits on the players, nor the end of a match: those change no round.
DRAWN = sorted([*USUAL, "turn_limit"])
CHANGES = (0, 4, 12, len(USUAL))


def random_rules(generator: np.random.Generator, usual: bool = False) -> Rules:
    """A preset with none, a few, many or nearly all of its options drawn anew."""
    rules = load_rules(PRESETS[generator.integers(len(PRESETS))])
    return varied(rules, generator, generator.choice(CHANGES), usual)


def varied(rules: Rules, generator: np.random.Generator, count: int, usual: bool = False) -> Rules:
    """With so many options drawn anew, perhaps from `usual` values only. One may stay as it was."""
    names = USUAL if usual else DRAWN
    for index in generator.permutation(len(names))[:count]:
        rules = changed(rules, **{names[index]: _drawn(OPTIONS[names[index]], generator, usual)})
    return rules


def seating_sizes(rules: Rules) -> list[int]:
    """The numbers of players for whom these rules can deal."""
    sizes = []
    for players in range(rules.min_players, rules.max_players + 1):
        with suppress(InputError):
            rules.seats(players)
            sizes.append(players)
    return sizes


def changed(rules: Rules, **options: Any) -> Rules:
    """The rules as they were, if the change makes no sense."""
    try:
        return with_options(rules, options)
    except InputError:
        return rules


def _drawn(option: Option, generator: np.random.Generator, usual: bool) -> Value:
    """A number is usual, near the usual ones, or anywhere in its range on a logarithmic scale."""
    way = generator.integers(3) if option.within and option.usual and not usual else 0
    if option.usual and way == 0:
        return option.usual[int(generator.integers(len(option.usual)))]
    assert option.within
    least, most = option.within
    if way == 1:
        return int(generator.integers(least, min(most, 3 * int(max(option.usual)) // 2) + 1))
    return least - 1 + int((most - least + 2) ** generator.random())
