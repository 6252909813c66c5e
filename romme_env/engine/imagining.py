"""What would follow from a seat's own moves. Each step changes a view, so give it a copy."""

from enum import IntEnum

from romme_env.engine.cards import KINDS, NATURALS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import ANY_DISTANCE, Appraisal, appraise, as_sets, without
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.masks import write_marking
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import FinalDiscard
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import has_marks, pick_up
from romme_env.engine.state import Phase
from romme_env.engine.workspace import Workspace


class Step(IntEnum):
    PICK_UP = 0
    PLAY_BEST = 1
    LAY = 2
    MASK = 3


@compiled
def take_step(work: Workspace, view: View, step: int) -> None:
    if step == Step.PICK_UP:
        _pick_up(work, view)
    elif step == Step.PLAY_BEST:
        turns.mark_best(work.planner, view.rules, view.mover, view.table)
    else:
        _lay(work, view)


@compiled
def write_mask(work: Workspace, view: View, mask: Array) -> None:
    """After the draw, within the mover's restraints, and into an empty mask."""
    choices = turns.find_choices(work.planner, view.rules, view.mover, view.table)
    write_marking(view.rules, view.mover, view.used_play_best, choices, mask)


@compiled
def distance(work: Appraisal, view: View) -> int:
    """Of the hand from going out. After the draw, of what the best discard would leave."""
    rules = view.rules
    lay_offs, work.swaps = lay_offs_and_swaps(rules, view.table, 0)
    work.unseen_once, work.unseen_twice, _ = as_sets(view.unseen)
    work.tops, work.bottoms, work.fourths = 0, 0, lay_offs & NATURALS
    once, twice, jokers = as_sets(view.mover.hand)
    if view.phase != Phase.PLAY or rules.final_discard == FinalDiscard.NONE or not once:
        return max(appraise(work, rules, once, twice, jokers).distance, 0)
    least, discards = bits.wide(ANY_DISTANCE), once
    while discards:
        left_once, left_twice = without(once, twice, discards & -discards)
        least = min(least, appraise(work, rules, left_once, left_twice, jokers).distance)
        discards &= discards - 1
    return max(least, 0)


@compiled
def _pick_up(work: Workspace, view: View) -> None:
    rules, mover, card = view.rules, view.mover, view.pile[view.pile_size - 1]
    changes_melds = turns.may_change_melds(rules, mover.hand, card)
    pick_up(mover, rules, card, view.pile_size)
    view.phase, view.picked = Phase.PLAY.value, card
    view.pile_size -= 1
    view.hand_sizes[0] += 1
    if changes_melds:
        view.melded_points = turns.best_melds(
            work.planner, rules, mover.hand, view.table, view.melded
        )


@compiled
def _lay(work: Workspace, view: View) -> None:
    """The marks, which must fit, go to the table, and the turn goes on without any."""
    mover, melds = view.mover, view.table.size
    is_rebuilt = turns.rebuilds(view.rules, mover) and has_marks(mover)
    turns.lay(work.planner, view.rules, mover, view.table)
    mover.opened = mover.opened or is_rebuilt or view.table.size > melds
    mover.must_use = False
    for card in range(KINDS):
        mover.hand[card] += mover.taken[card] - mover.played[card]
        mover.played[card] = mover.taken[card] = 0
