"""The features of the whole hand, and of how soon the round may end."""

from romme_env.engine import actions
from romme_env.engine.cards import JOKER, KINDS, hand_points, points_of, total
from romme_env.engine.chance import refills_stock
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, erase
from romme_env.engine.hand.distance import as_sets, live
from romme_env.engine.hand.patterns import completing_any_pair
from romme_env.engine.observe.features.cards import USUAL_JOKER_POINTS
from romme_env.engine.observe.features.survey import NEXT, Survey
from romme_env.engine.observe.features.table import (
    LOOSE_STEPS,
    NEXT_HAND_STEPS,
    SHORTEST_HAND_STEPS,
    UNPLAYABLE_STEPS,
    EndOfRound,
    Hand,
    Summary,
)
from romme_env.engine.observe.plain import encode_counters
from romme_env.engine.observe.seat_view import View, fewest_cards
from romme_env.engine.planner.mover import has_marks
from romme_env.engine.state import NEVER, Phase

LONG_ROUND = 1.0  # beyond it, the count of turns would drown all other inputs


@compiled
def summarise(view: View, mask: Array, survey: Survey, summary: Summary) -> None:
    _describe_hand(view, mask, survey, summary.hand)
    _describe_end(view, summary.end)
    erase(summary.counters)
    encode_counters(view, summary.counters)
    summary.counters.own_turns = min(summary.counters.own_turns, LONG_ROUND)


@compiled
def _describe_hand(view: View, mask: Array, survey: Survey, hand: Hand) -> None:
    kept, loose, lay_offs = survey.kept, survey.loose, survey.lay_offs
    unplayable = stray = 0
    for card in range(KINDS):
        unplayable += 0 if mask[actions.PLAY + card] else kept[card]
        stray += 0 if bits.has(lay_offs, card) else loose[card]
    outs = completing_any_pair(view.rules, as_sets(kept)[0])
    loose_outs = completing_any_pair(view.rules, as_sets(loose)[0])
    fitting = live(survey.appraisal, lay_offs) + bits.has(lay_offs, JOKER) * view.unseen[JOKER]
    pile_points = useful_pile = 0
    for index in range(view.pile_size):
        card = bits.wide(view.pile[index])
        pile_points += USUAL_JOKER_POINTS if card == JOKER else points_of(1 << card)
        useful_pile += bits.has(outs | lay_offs, card)

    hand.kept, hand.loose = total(kept) / 7 - 1, total(loose) / 4 - 1
    hand.unplayable, hand.stray = unplayable / 7 - 1, stray / 4 - 1
    hand.kept_points = hand_points(kept, USUAL_JOKER_POINTS) / 50 - 1
    hand.loose_points = hand_points(loose, USUAL_JOKER_POINTS) / 40 - 1
    hand.loose_outs = live(survey.appraisal, loose_outs) / 10
    hand.outs, hand.fitting = live(survey.appraisal, outs) / 15 - 1, fitting / 10
    hand.unseen, hand.known_next = total(view.unseen) / 50 - 1, total(view.known[NEXT]) / 3
    hand.pile_points, hand.useful_pile = pile_points / 200, useful_pile / 5
    hand.jokers, hand.unseen_jokers = kept[JOKER], view.unseen[JOKER] / 3
    hand.known_next_jokers, hand.has_marks = view.known[NEXT, JOKER], has_marks(view.mover)
    # Near going out, each single card matters.
    _compare(total(loose), LOOSE_STEPS, hand.loose_at_most)
    _compare(unplayable, UNPLAYABLE_STEPS, hand.unplayable_at_most)
    _compare(view.hand_sizes[NEXT], NEXT_HAND_STEPS, hand.next_hand_at_most)


@compiled
def _describe_end(view: View, end: EndOfRound) -> None:
    opened = 0
    for seat in range(1, view.seats):
        opened += view.opened_in[seat] != NEVER
    turns = view.rules.turn_limit - view.turn - 1  # after this one
    if not refills_stock(view.rules):
        turns = min(turns, view.stock_size - (view.phase != Phase.PLAY))
    end.any_opened, end.opened_share = opened > 0, opened / (view.seats - 1)
    end.shortest_hand = min(fewest_cards(view), 16) / 7 - 1
    _compare(fewest_cards(view), SHORTEST_HAND_STEPS, end.shortest_at_most)
    end.is_last_own_turn = 2 * (turns < view.seats)
    end.within_two_turns = turns < 2 * view.seats
    end.within_four_turns = turns < 4 * view.seats
    end.is_last_turn = turns == 0


@compiled
def _compare(number: int, steps: tuple[int, ...], at_most: Array) -> None:
    for index, most in enumerate(steps):
        at_most[index] = number <= most
