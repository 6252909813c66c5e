"""What the rest of the engine asks about a turn, on any kind of table."""

from romme_env.engine.cards import (
    JOKER,
    NO_CARD,
    Counts,
    clear_counts,
    copy_counts,
    naturals_with,
    total,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Record
from romme_env.engine.hand.patterns import completing_any_pair
from romme_env.engine.melds import Table, meld_points
from romme_env.engine.options import Options, SwapFrom, TableRule
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.planner import answers, first_meld, fixed, free, goals
from romme_env.engine.planner.mover import (
    ONLY_NEW_MELDS,
    Choices,
    Mover,
    Restraint,
    can_end,
    cards_left,
    goes_out,
    grows_old_melds,
    has_marks,
    is_restrained,
    kinds_left,
    laying_refusal,
    set_hand,
)
from romme_env.engine.planner.plan import CARD_VALUE, NO_VALUE, Plan
from romme_env.engine.planner.shapes import gather
from romme_env.engine.refusals import Refusal

# Robbing can swell a hand to 60 cards, whose best melds the planner would seek for minutes.
LARGEST_PLANNED_HAND = 24


class Planner(Record):
    """Scratch space for one thread. It carries nothing from call to call."""

    choices: Choices
    played: Counts
    taken: Counts
    holder: Mover
    plan: Plan
    rebuild: free.Rebuild


def prepare(work: Array) -> None:
    """Call once, with a one-element array."""
    answers.prepare(work["plan"])


@compiled
def rebuilds(rules: Options, mover: Mover) -> bool:
    """Rearranging both adds to old melds and makes new ones, so either restraint bars it."""
    is_free = grows_old_melds(mover) and not is_restrained(mover, Restraint.NO_NEW_MELDS)
    return rules.table != TableRule.FIXED and is_free


@compiled
def find_choices(work: Planner, rules: Options, mover: Mover, table: Table) -> Choices:
    plan, choices = work.plan, work.choices
    choices.play = choices.take = 0
    choices.can_improve = choices.complete = False
    if not mover.may_play:
        choices.complete = laying_refusal(mover) == Refusal.NONE
        return choices
    if mover.owes_first_meld:
        first_meld.add_choices(plan, rules, mover, table, choices)
        return choices

    if rebuilds(rules, mover):
        free.add_choices(work.rebuild, plan, rules, mover, table, choices)
    for waived in (False, True):
        if _aim(plan, rules, mover, table, waived):
            fixed.add_choices(plan, rules, mover, choices)
    choices.complete = marks_fit(work, rules, mover, table)
    if not (choices.complete and _can_end_now(rules, mover)):
        choices.can_improve = choices.play | choices.take != 0
    return choices


@compiled
def has_turn(work: Planner, rules: Options, mover: Mover, table: Table) -> bool:
    """Whether any legal turn exists for a mover who has marked nothing."""
    if not mover.must_use and _can_end_now(rules, mover):
        return True
    if not mover.may_play:
        return False
    if mover.owes_first_meld or rebuilds(rules, mover):
        choices = find_choices(work, rules, mover, table)
        return choices.play | choices.take != 0
    plan = work.plan
    for waived in (False, True):
        if _aim(plan, rules, mover, table, waived) and answers.find_any(plan, rules, mover):
            return True
    return False


@compiled
def marks_fit(work: Planner, rules: Options, mover: Mover, table: Table) -> bool:
    """Whether the marks can be laid as they are. The discard is another question."""
    if laying_refusal(mover) != Refusal.NONE:
        return False
    if not has_marks(mover):
        return True
    plan = work.plan
    if rebuilds(rules, mover) and free.marks_fit(work.rebuild, plan, rules, mover, table):
        return True
    for waived in (True, False):
        if waived and not (fixed.may_be_waived(rules, mover) and goes_out(rules, mover)):
            continue
        if not waived and rebuilds(rules, mover):
            continue
        goals.aim_at_marks(plan.goal, mover)
        if waived:
            goals.waive_opening(plan.goal)
        gather(plan, rules, mover, table, True)
        if answers.find_any(plan, rules, mover):
            return True
    return False


@compiled
def mark_best(work: Planner, rules: Options, mover: Mover, table: Table) -> bool:
    """Marks the rest of the turn that leaves the fewest cards, then points. False if none."""
    if mover.owes_first_meld:
        return mover.may_play and first_meld.mark_best(work.plan, rules, mover, table)
    plan, played, taken = work.plan, work.played, work.taken
    copy_counts(mover.played, played)
    copy_counts(mover.taken, taken)
    best = NO_VALUE
    if _can_end_now(rules, mover) and marks_fit(work, rules, mover, table):
        best = _value(rules, played) - _value(rules, taken)
    if not mover.may_play:
        return best > NO_VALUE
    if rebuilds(rules, mover):
        best = free.improve(work.rebuild, plan, rules, mover, table, best, played, taken)
    for waived in (False, True):
        if _aim(plan, rules, mover, table, waived):
            plan.goal.beat = max(plan.goal.beat, best)
            if fixed.improve(plan, rules, mover, played, taken):
                best = plan.goal.beat
    copy_counts(played, mover.played)
    copy_counts(taken, mover.taken)
    return best > NO_VALUE


@compiled
def lay(work: Planner, rules: Options, mover: Mover, table: Table) -> None:
    """Puts marks that fit on the table: as a pure Hand-Rommé where that is possible."""
    if not has_marks(mover):
        return
    if mover.owes_first_meld:
        first_meld.lay(work.plan, rules, mover, table)
        return
    hand_romme = not mover.opened_earlier and goes_out(rules, mover) and total(mover.taken) == 0
    for pure in (True, False):
        applies = hand_romme if pure else not rebuilds(rules, mover)
        if applies and fixed.lay(work.plan, rules, mover, table, pure):
            return
    free.lay(work.rebuild, rules, mover, table)


@compiled
def best_melds(work: Planner, rules: Options, hand: Array, table: Table, melded: Array) -> int:
    """Writes the most cards of the hand that form new melds, and gives their points."""
    if rules.table != TableRule.FIXED and total(hand) > LARGEST_PLANNED_HAND:
        return free.best_melds(work.rebuild, rules, hand, melded)
    plan, holder = work.plan, _hold(work, hand, table)
    gather(plan, rules, holder, table, True)
    clear_counts(melded)
    points = 0
    plan.goal.beat = 0
    if fixed.improve(plan, rules, holder, melded, work.taken):
        for index in range(plan.best.size):
            points += meld_points(rules, plan.pieces[plan.best.pieces[index]].meld)
    return points


@compiled
def may_change_melds(rules: Options, hand: Array, card: int) -> bool:
    """False only if `best_melds` is the same with one more of this card, which spares a search."""
    if card == JOKER or hand[JOKER] or rules.set_twins or total(hand) >= LARGEST_PLANNED_HAND:
        return True
    return bits.has(completing_any_pair(rules, naturals_with(hand, 1)), card)


@compiled
def lay_whole_hand(work: Planner, rules: Options, hand: Array, table: Table, seat: int) -> None:
    holder = _hold(work, hand, table)
    holder.seat = seat
    copy_counts(hand, holder.played)
    fixed.lay(work.plan, rules, holder, table, True)


@compiled
def holds_opening(work: Planner, rules: Options, hand: Array, table: Table) -> bool:
    """Whether new melds from the hand make an opening."""
    plan, holder = work.plan, _hold(work, hand, table)
    plan.goal.opening, plan.goal.beat = True, 0
    gather(plan, rules, holder, table, True)
    return answers.find_any(plan, rules, holder)


@compiled
def _hold(work: Planner, hand: Array, table: Table) -> Mover:
    """Aims at new melds from a hand, apart from any turn."""
    holder = work.holder
    set_hand(holder, hand)
    holder.opened = holder.may_lay_off = True
    holder.restraints = ONLY_NEW_MELDS
    holder.picked, holder.standing_melds = NO_CARD, table.size
    goals.aim_within(work.plan.goal, holder, hand)
    return holder


@compiled
def _aim(plan: Plan, rules: Options, mover: Mover, table: Table, waived: bool) -> bool:
    """Readies a search for ordinary turns, or for pure Hand-Rommés. False if there are none."""
    if not fixed.needs_waiver(rules, mover) if waived else rebuilds(rules, mover):
        return False
    goals.aim_beyond_marks(plan.goal, mover)
    if waived:
        goals.waive_opening(plan.goal)
        goals.demand_going_out(plan.goal, rules, mover)
    gather(plan, rules, mover, table, True)
    # Callers know about the empty turn, and only a swap can be anything else without an opening.
    if rules.swap_from != SwapFrom.ANY_TIME or plan.freeable == 0:
        plan.goal.must_open = True
    return plan.size > 0


@compiled
def _can_end_now(rules: Options, mover: Mover) -> bool:
    return can_end(rules, mover, kinds_left(mover), cards_left(mover))


@compiled
def _value(rules: Options, cards: Array) -> int:
    return total(cards) * CARD_VALUE + hand_penalty(rules, cards)
