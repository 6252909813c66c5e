"""Which actions are legal: those that neither a check nor the planner refuses."""

from romme_env.engine import actions, flow
from romme_env.engine.cards import NOBODY, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.moves import update_melded
from romme_env.engine.options import LastCardPickup, Options, TableRule
from romme_env.engine.pile import may_pick_up
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import (
    Choices,
    Mover,
    cards_left,
    discard_ban,
    discardable,
    discarding_refusal,
    end_refusal,
    kinds_left,
    laying_refusal,
    pick_up,
    play_refusal,
    take_refusal,
)
from romme_env.engine.refusals import Refusal
from romme_env.engine.state import Ending, Phase, Round
from romme_env.engine.workspace import Workspace


@compiled
def write_mask(work: Workspace, game: Round, plans_itself: bool) -> None:
    """Exact, unless the decision is a compiled bot's that takes its marks from the planner.

    Such a mask never leaves compiled code. It allows any mark, and only its endings are exact.
    """
    mask = game.mask
    for action in range(actions.ACTIONS):
        mask[action] = 0
    if game.phase == Phase.DRAW:
        _first_actions(work, game)
    elif game.phase == Phase.KNOCK:
        mask[actions.KNOCK] = mask[actions.PASS] = 1
    elif game.phase == Phase.PLAY:
        rules, mover = game.rules, game.mover
        if plans_itself and mover.may_play and not mover.owes_first_meld:
            _write_endings_only(work, game)
            return
        choices = turns.find_choices(work.planner, rules, mover, game.table)
        write_marking(rules, mover, game.used_play_best, choices, mask)


@compiled
def refusal_of(game: Round, action: int) -> Refusal:
    """The first check that refuses the action. Past them all, the planner still can."""
    if game.phase == Phase.OVER:
        return Refusal.ROUND_OVER
    is_answer = action == actions.KNOCK or action == actions.PASS
    if game.phase == Phase.KNOCK:
        return Refusal.NONE if is_answer else Refusal.KNOCK_UNANSWERED
    if is_answer:
        return Refusal.NOBODY_ASKED
    if game.phase == Phase.PLAY:
        return Refusal.ALREADY_DRAWN if action < actions.PLAY else _marking_refusal(game, action)
    if action == actions.DRAW:
        return _draw_refusal(game)
    if action == actions.PICKUP:
        return _pickup_refusal(game)
    return _super_romme_refusal(game) if action == actions.SUPER_ROMME else Refusal.NOT_DRAWN


@compiled
def _marking_refusal(game: Round, action: int) -> Refusal:
    rules, mover = game.rules, game.mover
    if action < actions.TAKE:
        return play_refusal(mover, action - actions.PLAY)
    if action < actions.PLAY_BEST:
        return take_refusal(rules, mover, action - actions.TAKE)
    if action == actions.PLAY_BEST:
        return _play_best_refusal(rules, mover, game.used_play_best)
    if mover.owes_first_meld:
        return Refusal.NONE if action == actions.END else Refusal.FIRST_MELD_OWED
    if laying_refusal(mover) != Refusal.NONE:
        return laying_refusal(mover)
    cards, card = cards_left(mover), action - actions.DISCARD
    if action == actions.END:
        return end_refusal(rules, mover, cards)
    if discarding_refusal(rules, mover, cards) != Refusal.NONE:
        return discarding_refusal(rules, mover, cards)
    if not bits.has(kinds_left(mover), card):
        return Refusal.NOT_LEFT_IN_HAND
    return discard_ban(rules, mover, card, cards == 1)


@compiled
def _write_endings_only(work: Workspace, game: Round) -> None:
    if game.used_play_best:
        _allow_endings(game.rules, game.mover, game.mask)
        return
    for action in range(actions.PLAY, actions.DISCARD):
        game.mask[action] = 1
    if turns.marks_fit(work.planner, game.rules, game.mover, game.table):
        _allow_endings(game.rules, game.mover, game.mask)


@compiled
def write_marking(
    rules: Options, mover: Mover, used_play_best: bool, choices: Choices, mask: Array
) -> None:
    """Into an empty mask."""
    play, take = choices.play, choices.take
    while play:
        card = bits.lowest(play)
        mask[actions.PLAY + card] = play_refusal(mover, card) == Refusal.NONE
        play &= play - 1
    while take:
        card = bits.lowest(take)
        mask[actions.TAKE + card] = take_refusal(rules, mover, card) == Refusal.NONE
        take &= take - 1
    if choices.can_improve or _plays_best_once(rules, mover):
        mask[actions.PLAY_BEST] = _play_best_refusal(rules, mover, used_play_best) == Refusal.NONE
    if mover.owes_first_meld:
        mask[actions.END] = choices.complete
    elif choices.complete:
        _allow_endings(rules, mover, mask)


@compiled
def _plays_best_once(rules: Options, mover: Mover) -> bool:
    """Under robbing, it would cost too much to find out whether `play-best` marks anything."""
    return rules.table == TableRule.ROB and not mover.owes_first_meld


@compiled
def _play_best_refusal(rules: Options, mover: Mover, used_play_best: bool) -> Refusal:
    is_used = used_play_best and _plays_best_once(rules, mover)
    return Refusal.PLAY_BEST_USED if is_used else Refusal.NONE


@compiled
def _allow_endings(rules: Options, mover: Mover, mask: Array) -> None:
    cards = cards_left(mover)
    discards = discardable(rules, mover, kinds_left(mover), cards)
    while discards:
        mask[actions.DISCARD + bits.lowest(discards)] = 1
        discards &= discards - 1
    mask[actions.END] = end_refusal(rules, mover, cards) == Refusal.NONE


@compiled
def _first_actions(work: Workspace, game: Round) -> None:
    mask, mover = game.mask, game.mover
    mask[actions.DRAW] = _draw_refusal(game) == Refusal.NONE
    if _pickup_refusal(game) == Refusal.NONE:
        assign(work.trial, mover)
        pick_up(work.trial, game.rules, game.pile[game.pile_size - 1], game.pile_size)
        mask[actions.PICKUP] = turns.has_turn(work.planner, game.rules, work.trial, game.table)
    if _super_romme_refusal(game) == Refusal.NONE:
        update_melded(work.planner, game, game.on_turn)
        mask[actions.SUPER_ROMME] = total(game.melded[game.on_turn]) == total(mover.hand)
    if not (mask[actions.DRAW] or mask[actions.PICKUP]):
        flow.end_round(game, NOBODY, Ending.EMPTY_STOCK)


@compiled
def _draw_refusal(game: Round) -> Refusal:
    return Refusal.STOCK_EMPTY if game.stock_size == 0 else Refusal.NONE


@compiled
def _pickup_refusal(game: Round) -> Refusal:
    rules = game.rules
    if game.stock_size > 0 and flow.tax_is_due(game):
        return Refusal.TAX_DUE
    if game.pile_size == 0:
        return Refusal.NO_PILE
    if not may_pick_up(rules, game.mover.opened):
        return Refusal.PILE_LOCKED
    if rules.last_card_pickup == LastCardPickup.NEVER and total(game.mover.hand) == 1:
        return Refusal.LAST_CARD_PICKUP
    return Refusal.NONE


@compiled
def _super_romme_refusal(game: Round) -> Refusal:
    if not game.rules.super_romme:
        return Refusal.NO_SUPER_ROMME
    if game.stock_size == 0:
        return Refusal.STOCK_EMPTY
    if flow.tax_is_due(game):
        return Refusal.TAX_DUE
    if not game.mover.may_play:
        return Refusal.FIRST_ROUND
    return Refusal.ALREADY_OPENED if game.mover.opened else Refusal.NONE
