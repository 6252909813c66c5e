"""Privileged critic inputs: how each hand stands, and what the stock holds for it.

Luck that the critic foresees drops out of the advantages. No move ever depends on these.
"""

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import Outlook, appraise, as_sets, loose_points, with_card
from romme_env.engine.hand.waits import find_waits
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import DRAWS_AHEAD
from romme_env.engine.observe.features.waiting import face_table
from romme_env.engine.observe.seat_view import View
from romme_env.engine.scoring import hand_cost
from romme_env.engine.state import NEVER, Phase, Round


@compiled
def describe_hidden(view: View, game: Round, survey: Survey, seats: Array, counts: Array) -> None:
    """Clockwise from the observer, and as if every turn began with a draw.

    `counts` gets each hand's distance and jokers as they are, for beliefs about them.
    """
    work, rules = survey.appraisal, view.rules
    for other in range(view.seats):
        seen = seats[other]
        hand = game.hands[(view.seat + other) % view.seats] if other else survey.kept[:]
        once, twice, jokers = as_sets(hand)
        outlook, opened = appraise(work, rules, once, twice, jokers), view.opened_in[other] != NEVER
        seen.nearness, seen.is_nearly_out = 1 - outlook.distance / 3, outlook.distance <= 1
        seen.loose_points, seen.jokers = loose_points(outlook) / 40, jokers
        counts[other, 0], counts[other, 1] = outlook.distance, jokers
        seen.points = hand_cost(rules, hand, opened) / 60
        seen.unopened_points = 0 if opened else seen.points

        face_table(view, survey, opened)
        melded, distance, is_out = _melded(outlook), outlook.distance, False
        surplus = bits.wide(other == 0 and view.phase == Phase.PLAY)
        first_draw = (other - (view.phase == Phase.PLAY)) % view.seats
        for draw in range(DRAWS_AHEAD):
            place = game.stock_size - 1 - first_draw - draw * view.seats
            if place >= 0:
                once, twice, jokers = with_card(once, twice, jokers, bits.wide(game.stock[place]))
                outlook, surplus = appraise(work, rules, once, twice, jokers), surplus + 1
                # The estimate is hardly ever more than one too high.
                if not is_out and distance <= draw + 2:
                    none = bits.wide(0)
                    is_out = not find_waits(survey.waits, rules, once, twice, jokers, surplus, none)
            seen.is_out_after[draw] = is_out
            seen.draws[draw] = (_melded(outlook) - melded) / 3


@compiled
def _melded(outlook: Outlook) -> int:
    return outlook.melded + 2 * outlook.jokers
