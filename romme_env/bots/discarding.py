"""Which card a bot throws away. Both keep jokers, their melds and cards that fit the table.

`greedy` discards the least connected of the other, loose cards: a neighbour in a run or a partner
in a set counts twice, a card two steps away once. The dearer card goes first in a tie.

`counter` discards the card whose loss costs the fewest *outs*: unseen cards that would complete
a meld. Before its opening it prefers outs that bring points. It also values unseen neighbours and
cards that one more lay-off would make fit, and minds a card's penalty more once an opponent is
nearly out. It avoids what the next player can lay off, or combine with cards seen to be taken.

From turn `shed_after` on, both weigh the points of a card about as much as its connections.
"""

from romme_env.bots.holding import fewest_cards, own_turns
from romme_env.bots.patterns import completing, neighbours, partners, steps_away
from romme_env.bots.strategy import Kind, Strategy
from romme_env.engine import actions, bits
from romme_env.engine.cards import JOKER, NO_CARD, card_points, naturals_with
from romme_env.engine.fits import lay_offs_and_swaps
from romme_env.engine.jit import compiled
from romme_env.engine.melds import SMALLEST_MELD
from romme_env.engine.options import FinalDiscard, Pickup, Scoring
from romme_env.engine.planner.mover import cards_left, has_marks
from romme_env.engine.record import Array
from romme_env.engine.scoring import melded_points
from romme_env.engine.seat_view import View
from romme_env.engine.state import NEVER

# What keeping a card is worth, in outs.
JOKER_WORTH = 3000.0
MELDED_WORTH = 1000.0
FITTING_WORTH = 100.0
TIE_BREAK = 0.03  # per point
SHEDDING = 0.4  # per point
MIDDLING_POINTS = 7
NEARLY_OUT = 4  # cards


@compiled
def choose_discard(bot: Strategy, view: View, in_melds: Array, mask: Array) -> int:
    """`in_melds` counts the cards of the hand that are laid or wait in melds."""
    rules, hand = view.rules, view.mover.hand
    melded = naturals_with(in_melds, 1)
    loose_twins = naturals_with(hand, 2) & ~melded
    loose = (naturals_with(hand, 1) & ~melded) | (
        naturals_with(hand, 2) & ~naturals_with(in_melds, 2)
    )
    lay_offs, swaps = lay_offs_and_swaps(rules, view.table, 0)
    feeds, near_known = _wanted_by_next(bot, view)
    point_cost = _point_cost(bot, view)

    chosen, least = NO_CARD, 2 * JOKER_WORTH
    for card in range(JOKER + 1):
        if not mask[actions.DISCARD + card]:
            continue
        bit = 1 << card
        if card == JOKER:
            worth = JOKER_WORTH
        elif not loose & bit:
            worth = MELDED_WORTH
        elif loose_twins & bit:
            worth = 0.0
        elif (lay_offs | swaps) & bit:
            worth = FITTING_WORTH
        elif bot.kind == Kind.GREEDY:
            close = bits.count(loose & (steps_away(rules, bit, 1) | partners(bit)))
            worth = 2.0 * close + bits.count(loose & steps_away(rules, bit, 2))
        else:
            worth = _prospects(bot, view, card, loose, lay_offs | steps_away(rules, melded, 1))
        worth += bot.w[5] if feeds & bit else bot.w[6] if near_known & bit else 0.0
        worth -= point_cost * _penalty(view, card) if card != JOKER else 0.0
        if worth < least:
            chosen, least = card, worth
    return chosen


@compiled
def _prospects(bot: Strategy, view: View, card: int, loose: int, extensions: int) -> float:
    rules, bit = view.rules, 1 << card
    worth = bot.w[3] * _live(view, extensions & steps_away(rules, bit, 1))
    kept_for_discard = 1 if rules.final_discard == FinalDiscard.REQUIRED else 0
    if cards_left(view.mover) < SMALLEST_MELD + kept_for_discard:
        return worth + bot.w[4] * _live(view, neighbours(rules, bit))
    per_out = 1.0
    if not _has_opened(view):
        per_out += bot.w[1] * (card_points(card, 0) - MIDDLING_POINTS)
    worth += per_out * _live(view, completing(rules, loose) & ~completing(rules, loose & ~bit))
    worth += bot.w[0] * _live(view, completing(rules, loose) & neighbours(rules, bit))
    return worth + bot.w[2] * _live(view, neighbours(rules, bit))


@compiled
def _point_cost(bot: Strategy, view: View) -> float:
    if own_turns(view) >= bot.shed_after:
        return SHEDDING
    if bot.kind == Kind.GREEDY:
        return TIE_BREAK
    cost = bot.w[8] if _has_opened(view) else bot.w[7]
    return cost + (bot.w[9] if fewest_cards(view) <= NEARLY_OUT else 0.0)


@compiled
def _has_opened(view: View) -> bool:
    return view.mover.opened or has_marks(view.mover)


@compiled
def _live(view: View, cards: int) -> int:
    """How many copies of these cards may still come."""
    once, twice = naturals_with(view.unseen, 1), naturals_with(view.unseen, 2)
    return bits.count(cards & once) + bits.count(cards & twice)


@compiled
def _wanted_by_next(bot: Strategy, view: View) -> tuple[int, int]:
    """Cards that the next player is sure to use, and cards close to their known ones."""
    if bot.kind == Kind.GREEDY or view.rules.pickup == Pickup.NONE:
        return 0, 0
    known = naturals_with(view.known[1], 1) if bot.watch else 0
    feeds = completing(view.rules, known)
    if view.opened_in[1] != NEVER:
        lay_offs, swaps = lay_offs_and_swaps(view.rules, view.table, 1)
        feeds |= lay_offs | swaps
    return feeds, neighbours(view.rules, known)


@compiled
def _penalty(view: View, card: int) -> int:
    if view.rules.scoring == Scoring.MELDED:
        return melded_points(card)
    return card_points(card, view.rules.joker_penalty)
