"""What several groups of features need to know about a view, found once."""

from romme_env.engine.cards import KINDS, NATURALS, Counts
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Int64, Record
from romme_env.engine.hand.distance import Appraisal, as_sets
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.observe.seat_view import View


class Survey(Record):
    kept: Counts
    loose: Counts
    lay_offs: Int64  # a bit for each card
    appraisal: Appraisal


@compiled
def take_survey(view: View, survey: Survey) -> None:
    mover, appraisal = view.mover, survey.appraisal
    for card in range(KINDS):
        kept = mover.hand[card] - mover.played[card] + mover.taken[card]
        survey.kept[card] = kept
        survey.loose[card] = max(min(kept, mover.hand[card] - view.melded[card]), 0)
    survey.lay_offs, appraisal.swaps = lay_offs_and_swaps(view.rules, view.table, 0)
    appraisal.unseen_once, appraisal.unseen_twice, _ = as_sets(view.unseen)
    appraisal.tops = appraisal.bottoms = 0
    appraisal.fourths = survey.lay_offs & NATURALS
