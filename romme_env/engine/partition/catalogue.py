"""The melds of one suit, or of one rank, whose cards cannot be laid as several melds instead."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import ALL_RANKS, MAX_JOKERS, RANKS, SUITS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, compiled, entry_point
from romme_env.engine.compiler.record import Array, Int8, Int16, Int32, Record
from romme_env.engine.melds import SMALLEST_MELD, is_valid, set_places
from romme_env.engine.options import Options

# The most that any ruleset has.
MAX_RUN_SHAPES = 4992
MAX_SET_SHAPES = 210


class Shape(Record):
    """A meld without its line."""

    places: Int32
    wild: Int32
    naturals: Int16  # a bit for each rank of a run, or for each place of a set
    jokers: Int8


class Catalogue(Record):
    """Both lists are sorted by jokers."""

    runs: Annotated[Array, Shape, MAX_RUN_SHAPES]
    sets: Annotated[Array, Shape, MAX_SET_SHAPES]
    # How many have at most so many jokers.
    runs_within: Annotated[Array, np.int64, MAX_JOKERS + 1]
    sets_within: Annotated[Array, np.int64, MAX_JOKERS + 1]


def fill_catalogue(catalogue: Array, rules: Array) -> None:
    runs = np.zeros((MAX_JOKERS + 1, 1 << RANKS), Shape.dtype)
    sets = np.zeros((MAX_JOKERS + 1, 1 << 2 * SUITS), Shape.dtype)
    _list_melds(rules, runs, sets)
    # Equal choices would be searched twice, and a lone card with jokers may be a run as well.
    lone = 1 << np.arange(RANKS)
    always_a_run = (runs["places"][:, lone] != 0).all(axis=1)
    runs, sets = _indivisible(runs), _indivisible(sets)
    is_repeat = (np.bitwise_count(sets["naturals"]) == 1) & always_a_run[sets["jokers"]]
    twin_comes_first = (sets["naturals"] >> SUITS) & ~sets["naturals"] != 0
    sets = sets[~is_repeat & ~twin_comes_first]

    for name, shapes in (("runs", runs), ("sets", sets)):
        catalogue[name][0, : len(shapes)] = shapes
        by_jokers = np.bincount(shapes["jokers"], minlength=MAX_JOKERS + 1)
        catalogue[f"{name}_within"] = by_jokers.cumsum()


def _indivisible(shapes: Array) -> Array:
    jokers = np.arange(MAX_JOKERS + 1)[:, None]
    is_meld = shapes["places"] != 0
    divisible = np.zeros(shapes.shape[1], np.int64)
    _mark_divisible((is_meld << jokers).sum(axis=0), divisible)
    return shapes[is_meld & ((divisible >> jokers) & 1 == 0)]


@entry_point(array_of(np.int64), array_of(np.int64))
def _mark_divisible(one_meld: Array, several_melds: Array) -> None:
    """Both hold, for each choice of natural cards, a bit for each number of jokers that fits."""
    possible = bits.span(0, MAX_JOKERS + 1)
    for naturals in range(len(one_meld)):
        part = naturals & (naturals - 1)
        while part:
            jokers = one_meld[naturals ^ part]
            while jokers:
                rest = one_meld[part] | several_melds[part]
                several_melds[naturals] |= (rest << bits.lowest(jokers)) & possible
                jokers &= jokers - 1
            part = (part - 1) & naturals


@entry_point(array_of(Options.dtype), array_of(Shape.dtype, 2), array_of(Shape.dtype, 2))
def _list_melds(rules: Array, runs: Array, sets: Array) -> None:
    """One meld, if there is any, for each number of jokers and choice of natural cards."""
    for first in range(RANKS):
        for size in range(SMALLEST_MELD, RANKS + 1):
            _list_fillings(rules[0], True, bits.span(first, size), runs)
    for places in range(set_places(rules[0]) + 1):
        _list_fillings(rules[0], False, places, sets)


@compiled
def _list_fillings(rules: Options, is_run: bool, places: int, shapes: Array) -> None:
    wild = 0
    while wild >= 0:
        if is_valid(rules, is_run, places, wild):
            filled = places & ~wild
            naturals, jokers = (filled | filled >> RANKS) & ALL_RANKS, bits.count(wild)
            shape = shapes[jokers, naturals]
            shape.places, shape.wild, shape.naturals, shape.jokers = places, wild, naturals, jokers
        wild = bits.next_subset(wild, places, MAX_JOKERS)
