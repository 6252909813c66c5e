"""Privileged critic inputs: how each hand stands, and what the stock holds for it.

Luck that the critic foresees drops out of the advantages. No move ever depends on these.
"""

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import Outlook, appraise, as_sets, loose_points, with_card
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import DRAWS_AHEAD
from romme_env.engine.observe.seat_view import View
from romme_env.engine.scoring import hand_cost
from romme_env.engine.state import NEVER, Phase, Round


@compiled
def describe_hidden(view: View, game: Round, survey: Survey, seats: Array) -> None:
    """Clockwise from the observer, and as if every turn began with a draw."""
    work, rules = survey.appraisal, view.rules
    for other in range(view.seats):
        seen = seats[other]
        hand = game.hands[(view.seat + other) % view.seats] if other else survey.kept[:]
        once, twice, jokers = as_sets(hand)
        outlook, opened = appraise(work, rules, once, twice, jokers), view.opened_in[other] != NEVER
        seen.nearness, seen.is_nearly_out = 1 - outlook.distance / 3, outlook.distance <= 1
        seen.loose_points, seen.jokers = loose_points(outlook) / 40, jokers
        seen.points = hand_cost(rules, hand, opened) / 60
        seen.unopened_points = 0 if opened else seen.points

        melded = _melded(outlook)
        first_draw = (other - (view.phase == Phase.PLAY)) % view.seats
        for draw in range(DRAWS_AHEAD):
            place = game.stock_size - 1 - first_draw - draw * view.seats
            if place >= 0:
                once, twice, jokers = with_card(once, twice, jokers, bits.wide(game.stock[place]))
                outlook = appraise(work, rules, once, twice, jokers)
            seen.draws[draw] = (_melded(outlook) - melded) / 3


@compiled
def _melded(outlook: Outlook) -> int:
    return outlook.melded + 2 * outlook.jokers
