"""Which actions are legal."""

from romme_env.engine import actions, flow, habits
from romme_env.engine.cards import NOBODY, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.moves import update_melded
from romme_env.engine.options import LastCardPickup, Options, Pickup, TableRule
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import (
    Choices,
    Mover,
    cards_left,
    discardable,
    kinds_left,
    may_end_without_discard,
    pick_up,
)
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
        rules, mover, habit = game.rules, game.mover, habits.habit_of_mover(game)
        if habit:
            habits.hold_back(work, game)
        if plans_itself and mover.may_play and not (habit or mover.owes_first_meld):
            _write_endings_only(work, game)
            return
        choices = turns.find_choices(work.planner, rules, mover, game.table)
        _write_marking(rules, mover, choices, game.used_play_best, mask)
        habits.urge_on(work, game)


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
def _write_marking(
    rules: Options, mover: Mover, choices: Choices, used_play_best: bool, mask: Array
) -> None:
    _allow_cards(mask, actions.PLAY, choices.play)
    _allow_cards(mask, actions.TAKE, choices.take)
    mask[actions.PLAY_BEST] = choices.can_improve
    if mover.owes_first_meld:
        mask[actions.END] = choices.complete
        return
    if rules.table == TableRule.ROB:
        mask[actions.PLAY_BEST] = not used_play_best
    if choices.complete:
        _allow_endings(rules, mover, mask)


@compiled
def _allow_endings(rules: Options, mover: Mover, mask: Array) -> None:
    cards = cards_left(mover)
    _allow_cards(mask, actions.DISCARD, discardable(rules, mover, kinds_left(mover), cards))
    mask[actions.END] = may_end_without_discard(rules, mover, cards)


@compiled
def _first_actions(work: Workspace, game: Round) -> None:
    mask, mover = game.mask, game.mover
    if game.stock_size > 0 and flow.tax_is_due(game):
        mask[actions.DRAW] = 1
        return
    mask[actions.PICKUP] = _may_pick_up(work, game)
    if game.stock_size == 0:
        if not mask[actions.PICKUP]:
            flow.end_round(game, NOBODY, Ending.EMPTY_STOCK)
        return
    mask[actions.DRAW] = 1
    if game.rules.super_romme and mover.may_play and not mover.opened:
        update_melded(work.planner, game, game.on_turn)
        mask[actions.SUPER_ROMME] = total(game.melded[game.on_turn]) == total(mover.hand)


@compiled
def _may_pick_up(work: Workspace, game: Round) -> bool:
    rules = game.rules
    if game.pile_size == 0 or rules.pickup == Pickup.NONE:
        return False
    if rules.last_card_pickup == LastCardPickup.NEVER and total(game.mover.hand) == 1:
        return False
    assign(work.trial, game.mover)
    pick_up(work.trial, rules, game.pile[game.pile_size - 1], game.pile_size)
    return turns.has_turn(work.planner, rules, work.trial, game.table)


@compiled
def _allow_cards(mask: Array, first_action: int, cards: int) -> None:
    while cards:
        mask[first_action + bits.lowest(cards)] = 1
        cards &= cards - 1
