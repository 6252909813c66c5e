"""What `play-best` would do. The planner knows what the estimates of distance cannot."""

from romme_env.engine import actions
from romme_env.engine.cards import JOKER, KINDS, Counts, total
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Record, assign, erase
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import LARGEST_STAKE, BestPickup, BestTurn
from romme_env.engine.observe.seat_view import View
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import cards_left, ends_round, pick_up
from romme_env.engine.state import Phase
from romme_env.engine.workspace import Workspace


class Preview(Record):
    """The marks that `play-best` would add. Before the draw, what it would do after a pickup."""

    plays: Counts
    takes: Counts
    may_pick_up: Flag
    pickup_goes_out: Flag
    pickup_is_laid: Flag
    pickup_leaves: Int8


@compiled
def preview(work: Workspace, view: View, mask: Array, marks: Preview) -> None:
    erase(marks)
    if _is_marking(view) and mask[actions.PLAY_BEST]:
        assign(work.trial, view.mover)
        turns.mark_best(work.planner, view.rules, work.trial, view.table)
        for card in range(KINDS):
            marks.plays[card] = work.trial.played[card] - view.mover.played[card]
            marks.takes[card] = work.trial.taken[card] - view.mover.taken[card]
    elif view.phase == Phase.DRAW and view.to_move == 0 and mask[actions.PICKUP]:
        _preview_pickup(work, view, marks)


@compiled
def _preview_pickup(work: Workspace, view: View, marks: Preview) -> None:
    trial, rules, card = work.trial, view.rules, view.pile[view.pile_size - 1]
    assign(trial, view.mover)
    pick_up(trial, rules, card, view.pile_size)
    turns.mark_best(work.planner, rules, trial, view.table)
    marks.may_pick_up, marks.pickup_goes_out = True, ends_round(rules, trial, cards_left(trial))
    marks.pickup_is_laid = trial.played[card] > view.mover.hand[card]
    marks.pickup_leaves = cards_left(trial) + trial.cards_to_come


@compiled
def describe_best_pickup(marks: Preview, pickup: BestPickup) -> None:
    pickup.goes_out, pickup.lays_it = 5 * marks.pickup_goes_out, marks.pickup_is_laid
    pickup.few_left = 3 * marks.may_pick_up / (1 + marks.pickup_leaves)


@compiled
def describe_best_turn(view: View, survey: Survey, marks: Preview, best: BestTurn) -> None:
    """Also notes in the survey what the turn would leave."""
    mover, rules, left = view.mover, view.rules, survey.left
    for card in range(KINDS):
        left[card] = survey.kept[card] - marks.plays[card] + marks.takes[card]
    erase(best)
    if not _is_marking(view):
        return
    points = hand_penalty(rules, survey.kept) - hand_penalty(rules, left)
    best.goes_out = 3 * ends_round(rules, mover, total(left))
    best.opens = not mover.opened and total(left) < total(mover.hand)
    best.cards_laid = (total(survey.kept) - total(left)) / 4
    best.points_laid = min(max(points / 40, -LARGEST_STAKE), LARGEST_STAKE)
    best.jokers_laid, best.few_left = survey.kept[JOKER] - left[JOKER], 3 / (1 + total(left))


@compiled
def _is_marking(view: View) -> bool:
    return view.phase == Phase.PLAY and view.to_move == 0
