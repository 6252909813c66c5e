"""What several groups of features need to know about a view, found once."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import JOKER, KINDS, NATURALS, Counts
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Int64, Record
from romme_env.engine.compiler.vectors import at_least
from romme_env.engine.hand.distance import Appraisal, as_sets
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.hand.patterns import neighbours_of
from romme_env.engine.hand.waits import Waits
from romme_env.engine.observe.seat_view import View
from romme_env.engine.state import Round, SeatNumbers

NEXT = 1  # the seat that may pick up the discard


class Survey(Record):
    kept: Counts
    loose: Counts
    left: Counts  # after the best turn
    loose_cards: Int64  # a bit for each card
    lay_offs: Int64
    beside_discards: Annotated[Array, np.int64, 2]  # the neighbours of the next player's latest
    appraisal: Appraisal
    waits: Waits
    imagined: Round  # for the scoring to judge
    hand_aside: Counts
    totals: SeatNumbers


@compiled
def take_survey(view: View, survey: Survey) -> None:
    mover, appraisal = view.mover, survey.appraisal
    for card in range(KINDS):
        kept = mover.hand[card] - mover.played[card] + mover.taken[card]
        survey.kept[card] = kept
        survey.loose[card] = max(min(kept, mover.hand[card] - view.melded[card]), 0)
    survey.loose_cards = at_least(survey.loose, 1)
    survey.lay_offs, appraisal.swaps = lay_offs_and_swaps(view.rules, view.table, 0)
    appraisal.unseen_once, appraisal.unseen_twice, _ = as_sets(view.unseen)
    appraisal.tops = appraisal.bottoms = 0
    appraisal.fourths = survey.lay_offs & NATURALS
    _recall_discards(view, survey.beside_discards)


@compiled
def _recall_discards(view: View, neighbours: Array) -> None:
    neighbours[0] = neighbours[1] = found = 0
    place = view.pile_size - 1
    while place >= 0 and found < len(neighbours):
        card = bits.wide(view.pile[place])
        if card != JOKER and view.discards[NEXT, card]:
            neighbours[found] = neighbours_of(view.rules, card)
            found += 1
        place -= 1
