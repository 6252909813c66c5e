"""One decision of a bot.

`random` picks any legal action with equal chance.

`greedy` and `counter` pick up a card that they can lay, or that enlarges the melds of a hand that
has not opened, and knock for one that makes a whole new meld. They lay all they can, unless a
parameter holds something back, and they always go out when they can. They differ in `discarding`.
`expert` follows the same outline, but asks `expert` what to take, hold and throw.
"""

from romme_env.engine import actions
from romme_env.engine.bots import expert
from romme_env.engine.bots.clean_run import completes_clean_run
from romme_env.engine.bots.discarding import choose_discard
from romme_env.engine.bots.holding import Hold, current_hold, restrain
from romme_env.engine.bots.strategy import BotKind, Strategy
from romme_env.engine.cards import KINDS, copy_counts, total
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.melds import SMALLEST_MELD
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import TableRule
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import Mover, goes_out, has_marks, pick_up
from romme_env.engine.state import Phase
from romme_env.engine.workspace import Workspace


@compiled
def choose(work: Workspace, bot: Strategy, view: View, mask: Array) -> int:
    if bot.kind == BotKind.RANDOM:
        return any_action(mask, view.noise)
    if view.phase == Phase.PLAY:
        return _play(work, bot, view, mask)
    if view.phase == Phase.KNOCK:
        if bot.kind == BotKind.EXPERT:
            wanted = expert.wants_knock(work, bot.weights, view)
        else:
            wanted = not view.mover.opened and _melded_gain(work, view) >= SMALLEST_MELD
        return actions.KNOCK if wanted else actions.PASS
    if mask[actions.SUPER_ROMME]:
        return actions.SUPER_ROMME
    if mask[actions.PICKUP] and (not mask[actions.DRAW] or _wants_pickup(work, bot, view)):
        return actions.PICKUP
    return actions.DRAW


@compiled
def any_action(mask: Array, noise: int) -> int:
    legal = 0
    for action in range(actions.ACTIONS):
        legal += mask[action]
    place = noise % legal
    for action in range(actions.ACTIONS):
        place -= mask[action]
        if place < 0:
            return action
    return actions.NO_ACTION


@compiled
def _wants_pickup(work: Workspace, bot: Strategy, view: View) -> bool:
    rules, trial, top = view.rules, work.trial, view.pile[view.pile_size - 1]
    assign(work.trial, view.mover)
    pick_up(trial, rules, top, view.pile_size)
    hold, is_expert = current_hold(bot, view), bot.kind == BotKind.EXPERT
    if trial.owes_first_meld:
        if is_expert and not expert.wants_pile(work, bot.weights, view):
            return False
        return view.mover.opened or not hold & Hold.EVERYTHING.value
    if not trial.must_use and completes_clean_run(view, top):
        return True
    is_melding = not trial.must_use and not trial.opened and _melded_gain(work, view) > 0
    if is_melding and not is_expert:
        return True
    turns.mark_best(work.planner, rules, trial, view.table)
    if goes_out(rules, trial):
        return True
    is_laid = trial.played[top] > (0 if trial.must_use else view.mover.hand[top])
    if is_expert and not trial.must_use:
        is_opening = is_melding and is_laid and view.melded_points < rules.opening_points
        if expert.wants_pickup(work, bot.weights, view, is_melding, is_opening):
            return True
        if rules.table == TableRule.FIXED:
            return False
    if is_expert and is_laid:
        hold |= expert.hold(work, bot.weights, view, trial)
    if trial.must_use and hold:
        assign(work.trial, view.mover)
        pick_up(trial, rules, top, view.pile_size)
        restrain(trial, hold)
        return turns.has_turn(work.planner, rules, trial, view.table)
    return is_laid


@compiled
def _melded_gain(work: Workspace, view: View) -> int:
    """How many more cards lie in the hand's melds with the top of the pile."""
    hand, top = work.counts, view.pile[view.pile_size - 1]
    if not turns.may_change_melds(view.rules, view.mover.hand, top):
        return 0
    copy_counts(view.mover.hand, hand)
    hand[top] += 1
    turns.best_melds(work.planner, view.rules, hand, view.table, work.planner.played)
    return total(work.planner.played) - total(view.melded)


@compiled
def _play(work: Workspace, bot: Strategy, view: View, mask: Array) -> int:
    mover, trial = view.mover, work.trial
    hold = 0 if mover.owes_first_meld else current_hold(bot, view)
    in_melds = work.counts
    has_laid = mover.opened or has_marks(mover)
    copy_counts(view.melded, in_melds)
    if has_laid:
        copy_counts(mover.played, in_melds)
    judges = bot.kind == BotKind.EXPERT and not mover.owes_first_meld
    if not view.used_play_best and _any_legal(mask, actions.PLAY, actions.PLAY_BEST):
        if not hold and not judges:
            if mask[actions.PLAY_BEST]:
                return actions.PLAY_BEST
        else:
            assign(work.trial, mover)
            turns.mark_best(work.planner, view.rules, trial, view.table)
            if judges:
                hold |= expert.hold(work, bot.weights, view, trial)
            if has_laid:
                copy_counts(trial.played, in_melds)
            if _next_mark(mover, trial) != actions.NO_ACTION:
                is_held = hold != 0 and not goes_out(view.rules, trial)
                if not (is_held and _mark_restrained(work, view, hold)):
                    return actions.PLAY_BEST
                if _next_mark(mover, trial) != actions.NO_ACTION:
                    return _next_mark(mover, trial)
    if mask[actions.END]:
        return actions.END
    if not _any_legal(mask, actions.DISCARD, actions.END):  # a habit forces the bot to lay
        return actions.PLAY_BEST if mask[actions.PLAY_BEST] else any_action(mask, view.noise)
    if bot.kind == BotKind.EXPERT:
        return actions.DISCARD + expert.choose_discard(work, bot, view, mask)
    if has_laid and mover.restraints:  # what a habit holds back is not loose
        assign(work.trial, mover)
        trial.restraints = 0
        turns.mark_best(work.planner, view.rules, trial, view.table)
        copy_counts(trial.played, in_melds)
    return actions.DISCARD + choose_discard(bot, view, in_melds, mask)


@compiled
def _any_legal(mask: Array, first: int, stop: int) -> bool:
    legal = 0
    for action in range(first, stop):
        legal += mask[action]
    return legal > 0


@compiled
def _mark_restrained(work: Workspace, view: View, hold: int) -> bool:
    """The best turn within the holds, in `work.trial`. False if a duty leaves none."""
    assign(work.trial, view.mover)
    if hold & Hold.EVERYTHING.value and has_marks(view.mover):
        return False
    restrain(work.trial, hold)
    return turns.mark_best(work.planner, view.rules, work.trial, view.table)


@compiled
def _next_mark(mover: Mover, wanted: Mover) -> int:
    for card in range(KINDS):
        if wanted.played[card] > mover.played[card]:
            return actions.PLAY + card
        if wanted.taken[card] > mover.taken[card]:
            return actions.TAKE + card
    return actions.NO_ACTION
