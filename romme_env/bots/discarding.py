"""Which card a bot throws away. Both keep jokers, their melds and cards that fit the table.

`greedy` discards the least connected of the other, loose cards: a neighbour in a run or a partner
in a set counts twice, a card two steps away once. The dearer card goes first in a tie.

`counter` discards the card whose loss costs the fewest *outs*: unseen cards that would complete
a meld. It also values unseen neighbours, and avoids what the next player can lay off or combine
with cards that they were seen to take.

From turn `shed_after` on, both weigh the points of a card about as much as its connections.
"""

from romme_env.bots.holding import own_turns
from romme_env.bots.patterns import completing, neighbours, partners, steps_away
from romme_env.bots.strategy import Kind, Strategy
from romme_env.engine import actions, bits
from romme_env.engine.cards import JOKER, KINDS, NATURALS, NO_CARD, card_points, naturals_with
from romme_env.engine.fits import lay_offs_and_swaps
from romme_env.engine.jit import compiled
from romme_env.engine.options import Pickup, Scoring
from romme_env.engine.record import Array
from romme_env.engine.scoring import melded_points
from romme_env.engine.seat_view import View
from romme_env.engine.state import NEVER

# What keeping a card is worth, in outs.
JOKER_WORTH = 3000.0
MELDED_WORTH = 1000.0
FITTING_WORTH = 100.0
NEIGHBOUR_WORTH = 0.05
BRIDGE_WORTH = 0.7
FEEDING_WORTH = 2.5
NEAR_KNOWN_WORTH = 0.5
POINT_COST = 0.03
POINT_COST_WHEN_SHEDDING = 0.4


@compiled
def choose_discard(bot: Strategy, view: View, in_melds: Array, mask: Array) -> int:
    """`in_melds` counts the cards of the hand that are laid or wait in melds."""
    rules, hand = view.rules, view.mover.hand
    loose = loose_twins = 0
    for card in range(JOKER):
        loose |= 1 << card if hand[card] > in_melds[card] else 0
        loose_twins |= 1 << card if hand[card] > in_melds[card] + 1 else 0
    lay_offs, swaps = lay_offs_and_swaps(rules, view.table, 0)
    point_cost = POINT_COST_WHEN_SHEDDING if own_turns(view) >= bot.shed_after else POINT_COST
    outs = _live(view, completing(rules, loose))
    feeds, near_known = _wanted_by_next(bot, view)

    chosen, least = NO_CARD, 2 * JOKER_WORTH
    for card in range(KINDS):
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
            worth = outs - _live(view, completing(rules, loose & ~bit))
            worth += NEIGHBOUR_WORTH * _live(view, neighbours(rules, bit))
            worth += BRIDGE_WORTH * _live(view, lay_offs & steps_away(rules, bit, 1))
        worth += FEEDING_WORTH if feeds & bit else NEAR_KNOWN_WORTH if near_known & bit else 0.0
        worth -= point_cost * _penalty(view, card) if card != JOKER else 0.0
        if worth < least:
            chosen, least = card, worth
    return chosen


@compiled
def _live(view: View, cards: int) -> float:
    """How many copies of these cards may still come."""
    copies = 0
    cards &= NATURALS
    while cards:
        copies += view.unseen[bits.lowest(cards)]
        cards &= cards - 1
    return float(copies)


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
