"""The features of a hand's waits: how many draws it needs, and how many cards would be one."""

from romme_env.engine.cards import JOKER, NATURALS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, erase
from romme_env.engine.hand.distance import as_sets, live, with_card
from romme_env.engine.hand.waits import FAR, MOST_DRAWS, find_waits
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import CardWaits, Waiting
from romme_env.engine.observe.seat_view import View
from romme_env.engine.planner.mover import may_lay_off
from romme_env.engine.state import Phase


@compiled
def face_table(view: View, survey: Survey, has_opened: bool) -> None:
    """Tells the search what the table offers to a hand that goes out in one turn."""
    survey.waits.lay_offs = survey.lay_offs & NATURALS if may_lay_off(view.rules, has_opened) else 0
    survey.waits.swaps = survey.appraisal.swaps if has_opened else 0


@compiled
def describe_waits(view: View, survey: Survey, cards: Array, tokens: Array, hand: Waiting) -> None:
    face_table(view, survey, view.mover.opened)
    work, is_marking = survey.waits, view.phase == Phase.PLAY
    once, twice, jokers = as_sets(survey.kept)
    surplus, furthest = bits.wide(is_marking), bits.wide(MOST_DRAWS)
    draws = find_waits(work, view.rules, once, twice, jokers, surplus, furthest)
    width = _widest(view, survey) if is_marking else _width(view, survey, work.cards)
    erase(hand)
    if draws < FAR:
        hand.draws_at_most[draws:] = 1
        hand.width[draws] = width / 2 - 1
    for index in range(len(cards)):
        card, seen = cards[index], tokens[index].waits
        erase(seen)
        if not is_marking:
            _describe_offer(view, survey, card, draws, width, seen)
        elif 0 < draws < FAR:
            is_spare = bits.has(work.discards, card)
            seen.is_needed[draws - 1] = 2 * (not is_spare)
            if is_spare:
                seen.narrows[draws - 1] = 2 * (width - _width(view, survey, work.by_discard[card]))


@compiled
def _describe_offer(
    view: View, survey: Survey, card: int, draws: int, width: float, seen: CardWaits
) -> None:
    if card == JOKER or bits.has(survey.waits.cards | survey.waits.swaps, card):
        seen.offer_shortens = 2
    elif draws < MOST_DRAWS:  # further out, a second search costs more than it tells
        once, twice, jokers = as_sets(survey.kept)
        once, twice, jokers = with_card(once, twice, jokers, card)
        if find_waits(survey.waits, view.rules, once, twice, jokers, bits.wide(1), draws) < draws:
            seen.offer_shortens = 2
        else:
            seen.offer_widens = max(_widest(view, survey) - width, 0)


@compiled
def _widest(view: View, survey: Survey) -> float:
    widest, rest = 0.0, survey.waits.discards
    while rest:
        widest = max(widest, _width(view, survey, survey.waits.by_discard[bits.lowest(rest)]))
        rest &= rest - 1
    return widest


@compiled
def _width(view: View, survey: Survey, waits: int) -> float:
    return (live(survey.appraisal, waits) + view.unseen[JOKER]) ** 0.5
