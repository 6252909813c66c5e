"""What each action does, from the draw to the end of the round."""

from romme_env.engine import actions, chance, moves
from romme_env.engine.cards import KINDS, NO_CARD, NOBODY, total
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.melds import keeps_melds
from romme_env.engine.options import EmptyStock, Knocking
from romme_env.engine.pile import may_pick_up
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import pick_up, ready, set_hand
from romme_env.engine.scoring import score_round
from romme_env.engine.state import NEVER, Ending, EventKind, Phase, Round
from romme_env.engine.workspace import Workspace

CARDS_TO_KNOCK = 2  # in the stock: the penalty card, and the draw of the player on turn


@compiled
def apply(work: Workspace, game: Round, action: int) -> None:
    """Takes a legal action. The mask is stale afterwards."""
    game.decisions[game.to_move] += 1
    mover = game.mover
    if action == actions.DRAW:
        _choose_stock(game)
    elif action == actions.PICKUP:
        pick_up(mover, game.rules, game.pile[game.pile_size - 1], game.pile_size)
        moves.take_from_pile(game, EventKind.PICKUP, game.on_turn)
        game.phase = Phase.PLAY.value
    elif action == actions.KNOCK:
        moves.take_from_pile(game, EventKind.KNOCK, game.to_move)
        moves.draw(game, EventKind.DRAW, game.to_move)
        _draw(game)
    elif action == actions.PASS:
        moves.refuse(game, game.to_move)
        _ask_next_knocker(game)
    elif action == actions.SUPER_ROMME:
        turns.lay_whole_hand(work.planner, game.rules, mover.hand, game.table, game.on_turn)
        finish_super_romme(game)
    elif action < actions.TAKE:
        mover.played[action - actions.PLAY] += 1
    elif action < actions.PLAY_BEST:
        mover.taken[action - actions.TAKE] += 1
    elif action == actions.PLAY_BEST:
        turns.mark_best(work.planner, game.rules, mover, game.table)
        game.used_play_best = True
    else:
        assign(work.before, game.table)
        turns.lay(work.planner, game.rules, mover, game.table)
        finish_laying(work, game, NO_CARD if action == actions.END else action - actions.DISCARD)


@compiled
def start_turn(work: Workspace, game: Round) -> None:
    rules, seat = game.rules, game.on_turn
    game.to_move, game.used_play_best = seat, False
    opened = game.opened_in[seat] != NEVER
    ready(game.mover, rules, game.hands[seat], opened, game.turn < game.seats)
    game.mover.seat, game.mover.standing_melds = seat, game.table.size

    if game.turn >= rules.turn_limit:
        end_round(game, NOBODY, Ending.TURN_LIMIT)
    elif game.turn == 0 and chance.starts_with_extra_card(rules):
        game.phase = Phase.PLAY.value
    elif game.stock_size > 0 or rules.empty_stock == EmptyStock.PICKUP_OR_END:
        game.phase = Phase.DRAW.value
    elif rules.empty_stock == EmptyStock.END or game.pile_size <= 1:
        end_round(game, NOBODY, Ending.EMPTY_STOCK)
    else:
        chance.refill_stock(game, rules.empty_stock == EmptyStock.SHUFFLE, work.sort_keys)
        game.phase = Phase.DRAW.value


@compiled
def finish_laying(work: Workspace, game: Round, discard: int) -> None:
    """Moves the marked cards, once `game.table` has taken the place of `work.before`."""
    mover, seat = game.mover, game.on_turn
    marks = _move_marks(game)
    is_rebuilt = turns.rebuilds(game.rules, mover)
    if game.table.size > work.before.size or (is_rebuilt and marks > 0):
        _open(game)
    if mover.owes_first_meld:
        _take_rest_of_pile(game)
        return

    if discard == NO_CARD:
        moves.say(game, EventKind.END, seat)
    else:
        moves.discard(game, seat, discard)
    game.turn += 1
    if total(game.hands[seat]) > 0:
        game.on_turn = (seat + 1) % game.seats
        game.phase = Phase.BETWEEN_TURNS.value
    elif mover.opened_earlier or game.opened_in[seat] == NEVER:
        end_round(game, seat, Ending.WENT_OUT)
    elif keeps_melds(work.before, game.table, mover.standing_melds):
        end_round(game, seat, Ending.PURE_HAND_ROMME)
    else:
        end_round(game, seat, Ending.HAND_ROMME)


@compiled
def finish_super_romme(game: Round) -> None:
    moves.say(game, EventKind.SUPER_ROMME, game.on_turn)
    for card in range(KINDS):
        game.mover.played[card] = game.mover.hand[card]
    _move_marks(game)
    _open(game)
    game.turn += 1
    end_round(game, game.on_turn, Ending.SUPER_ROMME)


@compiled
def end_round(game: Round, winner: int, ending: Ending) -> None:
    game.phase, game.winner, game.ending = Phase.OVER.value, winner, ending.value
    score_round(game)


@compiled
def previous_seat(game: Round) -> int:
    return (game.on_turn + game.seats - 1) % game.seats


@compiled
def tax_is_due(game: Round) -> bool:
    limit = game.rules.tax_above
    return limit > 0 and game.turn > 0 and total(game.hands[previous_seat(game)]) > limit


@compiled
def _choose_stock(game: Round) -> None:
    if tax_is_due(game):
        chance.collect_tax(game, previous_seat(game), game.on_turn)
        _begin_marking(game)
        return
    if game.pile_size > 0 and may_pick_up(game.rules, game.mover.opened):
        moves.refuse(game, game.on_turn)
    was_discarded = game.turn > 0 and game.pile_size > 0
    if (
        game.rules.knocking != Knocking.NEVER
        and was_discarded
        and game.stock_size >= CARDS_TO_KNOCK
    ):
        _ask_next_knocker(game)
    else:
        _draw(game)


@compiled
def _ask_next_knocker(game: Round) -> None:
    seat = (game.to_move + 1) % game.seats
    while seat != previous_seat(game):
        if game.rules.knocking == Knocking.ANYONE or game.opened_in[seat] != NEVER:
            game.phase, game.to_move = Phase.KNOCK.value, seat
            return
        seat = (seat + 1) % game.seats
    _draw(game)


@compiled
def _draw(game: Round) -> None:
    moves.draw(game, EventKind.DRAW, game.on_turn)
    _begin_marking(game)


@compiled
def _begin_marking(game: Round) -> None:
    set_hand(game.mover, game.hands[game.on_turn])
    game.phase, game.to_move = Phase.PLAY.value, game.on_turn


@compiled
def _move_marks(game: Round) -> int:
    marks = 0
    for card in range(KINDS):
        for _ in range(game.mover.played[card]):
            moves.show(game, EventKind.PLAY, game.on_turn, card)
        for _ in range(game.mover.taken[card]):
            moves.gain(game, EventKind.TAKE, game.on_turn, card, moves.EVERYONE)
        marks += game.mover.played[card] + game.mover.taken[card]
    return marks


@compiled
def _open(game: Round) -> None:
    if game.opened_in[game.on_turn] == NEVER:
        game.opened_in[game.on_turn] = game.turn
        if game.first_opener == NOBODY:
            game.first_opener = game.on_turn


@compiled
def _take_rest_of_pile(game: Round) -> None:
    while game.pile_size > 0:
        moves.take_from_pile(game, EventKind.PICKUP, game.on_turn)
    mover = game.mover
    mover.opened = True
    mover.owes_first_meld = mover.must_use = game.used_play_best = False
    mover.picked, mover.cards_to_come, mover.restraints = NO_CARD, 0, 0
    mover.pile_gain = total(game.hands[game.on_turn]) - total(mover.hand)
    _begin_marking(game)
