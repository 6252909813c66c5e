"""Distance features: how far the hand is from going out, with and without each card."""

from typing import TypeAlias

from romme_env.engine.cards import JOKER, NATURALS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.hand.distance import (
    ANY_DISTANCE,
    Appraisal,
    appraise_within,
    as_sets,
    loose_points,
    with_card,
    without,
)
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import DISTANCE_STEPS, Distance, Summary
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import Options
from romme_env.engine.state import Phase

# The fields of `Distance` in their order, so that the greater tuple is the better hand.
Rating: TypeAlias = tuple[float, float, float, float, float, float]


@compiled
def describe_distances(
    view: View, survey: Survey, cards: Array, tokens: Array, summary: Summary
) -> None:
    """A card is described by the hand that its discard would leave.

    Before the draw, the card on offer is described by the best hand that taking it allows.
    """
    work, rules, is_marking = survey.appraisal, view.rules, view.phase == Phase.PLAY
    once, twice, jokers = as_sets(survey.kept)
    far = bits.wide(ANY_DISTANCE)
    as_it_is, best = _rate(work, rules, once, twice, jokers, far), 0
    for index in range(len(cards)):
        card, rating = cards[index], as_it_is
        if not is_marking:
            rating = _best_exchange(work, rules, once, twice, jokers, card, as_it_is)
        elif survey.kept[card] > 0:
            left_once, left_twice = without(once, twice, 1 << card & NATURALS)
            rating = _rate(work, rules, left_once, left_twice, jokers - (card == JOKER), far)
        _store(rating, tokens[index].gain)
        if _merit(tokens[index].gain) > _merit(tokens[best].gain):
            best = index

    standard = summary.distance
    if is_marking and len(cards):
        assign(standard, tokens[best].gain)
    else:
        _store(as_it_is, standard)
    for index in range(len(cards)):
        token = tokens[index]
        _subtract(token.gain, standard)
        token.loses_no_distance = token.gain.nearness >= 0
        token.merit = max(_merit(token.gain), -1.0)
    for step, most in enumerate(DISTANCE_STEPS):
        summary.distance_at_most[step] = -standard.nearness <= most
    _divide(standard, 3)


@compiled
def _rate(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int, furthest: int
) -> Rating:
    outlook = appraise_within(work, rules, once, twice, jokers, furthest)
    return (
        -float(outlook.distance),
        outlook.melded / 3,
        (outlook.outs + outlook.ends + 1) ** 0.5,
        outlook.ends / 4,
        outlook.near / 12,
        -loose_points(outlook) / 20,
    )


@compiled
def _best_exchange(
    work: Appraisal, rules: Options, once: int, twice: int, jokers: int, card: int, best: Rating
) -> Rating:
    """`best` is the hand as it is, which giving the card back would leave."""
    once, twice, jokers = with_card(once, twice, jokers, card)
    others = once & ~(1 << card)
    while others:
        left_once, left_twice = without(once, twice, others & -others)
        rating = _rate(work, rules, left_once, left_twice, jokers, -int(best[0]))
        if rating > best:
            best = rating
        others &= others - 1
    return best


@compiled
def _merit(hand: Distance) -> float:
    return hand.nearness + (hand.melded + hand.outs) / 2 + (hand.near + hand.lightness) / 10


@compiled
def _store(rating: Rating, hand: Distance) -> None:
    hand.nearness, hand.melded, hand.outs, hand.ends, hand.near, hand.lightness = rating


@compiled
def _subtract(hand: Distance, other: Distance) -> None:
    hand.nearness -= other.nearness
    hand.melded -= other.melded
    hand.outs -= other.outs
    hand.ends -= other.ends
    hand.near -= other.near
    hand.lightness -= other.lightness


@compiled
def _divide(hand: Distance, unit: int) -> None:
    hand.nearness /= unit
    hand.melded /= unit
    hand.outs /= unit
    hand.ends /= unit
    hand.near /= unit
    hand.lightness /= unit
