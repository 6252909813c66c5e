"""The features that say how far a hand is from going out, with and without each card."""

import numpy as np

from romme_env.engine.cards import JOKER, NATURALS, PACKS, naturals_with
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, compiled, entry_point
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import Appraisal, appraise, as_sets, loose_points, without
from romme_env.engine.observe.plain import Observation
from romme_env.engine.options import Options
from romme_env.engine.state import Phase

CARD_PROSPECTS = 8
HAND_PROSPECTS = 12
_FIGURES = 6
_STEPS = HAND_PROSPECTS - _FIGURES
_NUMBERS, _ROWS = array_of(np.int64), array_of(np.float32, 2)


@entry_point(
    array_of(Appraisal.dtype),
    array_of(Options.dtype),
    array_of(Observation.dtype),
    *(_NUMBERS, _NUMBERS, _NUMBERS, _ROWS, _ROWS),
)
def describe_prospects(
    appraisals: Array,
    options: Array,
    records: Array,
    rows: Array,
    counts: Array,
    cards: Array,
    tokens: Array,
    summaries: Array,
) -> None:
    """Fills the first columns. A card is described by the hand that its discard would leave.

    Before the draw, the card on offer is described by the best hand that taking it allows.
    """
    work, rules, start = appraisals[0], options[0], 0
    for row in range(len(rows)):
        seen, summary = records[rows[row]], summaries[row]
        once, twice, jokers = survey(work, seen)
        is_marking = seen.phase[Phase.PLAY.value] > 0
        base = _figures(work, rules, once, twice, jokers)
        for index in range(start, start + counts[row]):
            card, figures = cards[index], base
            bit, joker = 1 << card & NATURALS, bits.wide(card == JOKER)
            if not is_marking:
                more_once, more_twice = once | bit, twice | (once & bit)
                figures = _best_discard(work, rules, more_once, more_twice, jokers + joker, base)
            elif once & bit or (joker and jokers):
                left_once, left_twice = without(once, twice, bit)
                figures = _figures(work, rules, left_once, left_twice, jokers - joker)
            for column in range(_FIGURES):
                tokens[index, column] = figures[column]
        own = tokens[start : start + counts[row]]
        _compare(own, base, is_marking, summary)
        start += counts[row]


@compiled
def survey(work: Appraisal, seen: Observation) -> tuple[int, int, int]:
    """Gives the cards that stay in the hand if no more are marked."""
    work.unseen_once, work.unseen_twice, _ = as_sets(seen.unseen)
    work.tops = work.bottoms = 0
    work.fourths, work.swaps = naturals_with(seen.lay_offs, 1), naturals_with(seen.swaps, 1)
    once, twice, _ = as_sets(seen.hand)
    for copies in range(1, PACKS + 1):
        once, twice = without(once, twice, naturals_with(seen.played, copies))
        taken = naturals_with(seen.taken, copies)
        once, twice = once | taken, twice | (once & taken)
    return once, twice, bits.wide(seen.hand[JOKER] - seen.played[JOKER] + seen.taken[JOKER])


@compiled
def _figures(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int
) -> tuple[float, ...]:
    """Scaled so that more is better, and so that the greater tuple is the better hand."""
    outlook = appraise(work, rules, once, twice, jokers)
    return (
        -float(outlook.distance),
        outlook.melded / 3,
        (outlook.outs + outlook.ends + 1) ** 0.5,
        outlook.ends / 4,
        outlook.near / 12,
        -loose_points(outlook) / 20,
    )


@compiled
def _best_discard(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int, best: tuple[float, ...]
) -> tuple[float, ...]:
    others = once
    while others:
        left_once, left_twice = without(once, twice, others & -others)
        best = _better(best, _figures(work, rules, left_once, left_twice, jokers))
        others &= others - 1
    return best


@compiled
def _better(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, ...]:
    return second if second > first else first


@compiled
def _compare(tokens: Array, base: tuple[float, ...], is_marking: bool, summary: Array) -> None:
    """Makes each card's figures relative: to the best discard, or before the draw to the hand."""
    for column in range(_FIGURES):
        summary[column] = base[column]
    if is_marking:
        best = 0
        for index in range(len(tokens)):
            if _merit(tokens[index]) > _merit(tokens[best]):
                best = index
        for column in range(_FIGURES):
            summary[column] = tokens[best, column]
    for index in range(len(tokens)):
        token = tokens[index]
        for column in range(_FIGURES):
            token[column] -= summary[column]
        token[_FIGURES] = token[0] >= 0
        token[_FIGURES + 1] = max(_merit(token), -1.0)
    for step in range(_STEPS):
        summary[_FIGURES + step] = -summary[0] <= step
    for column in range(_FIGURES):
        summary[column] /= 3


@compiled
def _merit(figures: Array) -> float:
    return figures[0] + (figures[1] + figures[2]) / 2 + (figures[4] + figures[5]) / 10
