"""Which card a bot throws away. Both keep jokers, their melds and cards that fit the table.

`greedy` discards the least connected of the other, loose cards: a neighbour in a run or a partner
in a set counts twice, a card two steps away once. The dearer card goes first in a tie.

`counter` discards the card whose loss costs the fewest *outs*: unseen cards that would complete
a meld. Before its opening it prefers outs that bring points. It also values unseen neighbours and
cards that one more lay-off would make fit, and minds a card's penalty more once an opponent is
nearly out. It avoids what the next player can lay off, or combine with cards seen to be taken.

From turn `shed_after` on, both weigh the points of a card at least as much as its connections.
"""

from romme_env.engine import actions
from romme_env.engine.bots.clean_run import clean_run_outs_lost
from romme_env.engine.bots.holding import fewest_cards, own_turns
from romme_env.engine.bots.strategy import BotKind, Strategy
from romme_env.engine.cards import JOKER, NO_CARD, card_points, naturals_with
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.hand.patterns import completing, neighbours, partners, steps_away
from romme_env.engine.melds import SMALLEST_MELD
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import FinalDiscard, Scoring
from romme_env.engine.penalties import card_penalty
from romme_env.engine.pile import may_pick_up
from romme_env.engine.planner.mover import cards_left, has_marks
from romme_env.engine.scoring import melded_points
from romme_env.engine.state import NEVER

# What keeping a card is worth, in outs.
JOKER_WORTH = 3000.0
MELDED_WORTH = 1000.0
FITTING_WORTH = 100.0
TOUCHING_OUT = 0.1  # an out that other cards share
NEIGHBOUR = 0.1
BRIDGE = 0.3  # an unseen card whose lay-off would make this one fit
DEAR_OUT = 0.05  # for each point above a middling card's, before the opening
CLEAN_RUN_OUT = 1.5  # an out for the run that the opening needs
FEEDING = 4.5
NEAR_KNOWN = 1.1

# What each point of a card costs, in outs.
TIE_BREAK = 0.03
SHEDDING = 0.4
UNOPENED_COST, OPENED_COST, NEARLY_OUT_COST = 0.06, 0.2, 0.7
# Where melds score, a dear card is worth keeping until the round nears its end.
SCORING_COST, SCORING_NEARLY_OUT_COST = -0.05, 0.1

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
        elif bot.kind == BotKind.GREEDY:
            close = bits.count(loose & (steps_away(rules, bit, 1) | partners(bit)))
            worth = 2.0 * close + bits.count(loose & steps_away(rules, bit, 2))
        else:
            worth = _prospects(view, card, loose, lay_offs | steps_away(rules, melded, 1))
        worth += CLEAN_RUN_OUT * clean_run_outs_lost(view, card)
        worth += FEEDING if feeds & bit else NEAR_KNOWN if near_known & bit else 0.0
        worth -= point_cost * _penalty(view, card) if card != JOKER else 0.0
        if worth < least:
            chosen, least = card, worth
    return chosen


@compiled
def _prospects(view: View, card: int, loose: int, extensions: int) -> float:
    rules, bit = view.rules, 1 << card
    worth = BRIDGE * _live(view, extensions & steps_away(rules, bit, 1))
    worth += NEIGHBOUR * _live(view, neighbours(rules, bit))
    kept_for_discard = 1 if rules.final_discard == FinalDiscard.REQUIRED else 0
    if cards_left(view.mover) < SMALLEST_MELD + kept_for_discard:
        return worth
    per_out = 1.0
    if not _has_opened(view):
        per_out += DEAR_OUT * (card_points(card, 0) - MIDDLING_POINTS)
    worth += per_out * _live(view, completing(rules, loose) & ~completing(rules, loose & ~bit))
    return worth + TOUCHING_OUT * _live(view, completing(rules, loose) & neighbours(rules, bit))


@compiled
def _point_cost(bot: Strategy, view: View) -> float:
    is_nearly_over = fewest_cards(view) <= NEARLY_OUT
    if bot.kind == BotKind.GREEDY:
        cost = TIE_BREAK
    elif view.rules.scoring == Scoring.MELDED:
        cost = SCORING_NEARLY_OUT_COST if is_nearly_over else SCORING_COST
    elif is_nearly_over:
        cost = NEARLY_OUT_COST
    else:
        cost = OPENED_COST if _has_opened(view) else UNOPENED_COST
    return max(cost, SHEDDING) if own_turns(view) >= bot.shed_after else cost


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
    if bot.kind == BotKind.GREEDY or not may_pick_up(view.rules, view.opened_in[1] != NEVER):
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
    return card_penalty(view.rules, card)
