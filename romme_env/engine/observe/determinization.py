"""Determinization: a whole round that fits a seat's view, with the hidden cards dealt anew."""

from romme_env.engine import chance
from romme_env.engine.cards import KINDS, NO_CARD, NOBODY, copy_counts, total
from romme_env.engine.chance import Purpose, derive, nth_card
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.observe.seat_view import View
from romme_env.engine.planner.mover import pick_up, ready
from romme_env.engine.scoring import person_at
from romme_env.engine.state import NEVER, Phase, Round
from romme_env.engine.workspace import Workspace


@compiled
def sample(work: Workspace, view: View, key: int, game: Round) -> None:
    """The mask is stale afterwards. Another seat's marks, being hidden, are left out."""
    assign(game.rules, view.rules)
    game.seats, game.key = view.seats, key
    chance.clear(game)
    game.phase, game.turn = view.phase, view.turn
    game.on_turn, game.to_move = _absolute(view, view.on_turn), _absolute(view, view.to_move)
    game.first_opener = _absolute(view, view.first_opener)
    game.used_play_best = view.used_play_best
    assign(game.table, view.table)
    for index in range(view.table.size):
        game.table.melds[index].owner = _absolute(view, view.table.melds[index].owner)
    game.pile_size = view.pile_size
    for index in range(view.pile_size):
        game.pile[index] = view.pile[index]
    _copy_seats(view, game)
    _copy_standing(view, game)
    _deal_unseen(work, view, game)
    _restore_mover(view, game)


@compiled
def _absolute(view: View, seat: int) -> int:
    return NOBODY if seat == NOBODY else (seat + view.seat) % view.seats


@compiled
def _copy_seats(view: View, game: Round) -> None:
    for index in range(view.seats):
        seat = _absolute(view, index)
        game.opened_in[seat] = view.opened_in[index]
        copy_counts(view.known[index], game.hands[seat])
        copy_counts(view.discards[index], game.discards[seat])
        copy_counts(view.refusals[index], game.refusals[seat])
        copy_counts(view.recycled, game.recycled[seat])
        for observer in range(view.seats):
            if observer != seat:
                copy_counts(view.known[index], game.known[observer, seat])
    copy_counts(view.mover.hand, game.hands[view.seat])


@compiled
def _copy_standing(view: View, game: Round) -> None:
    standing = game.standing
    standing.key, standing.people, standing.rounds = game.key, view.people, view.rounds
    standing.is_match = view.is_match
    standing.deals_on = standing.is_over = standing.target_reached = False
    for index in range(view.people):
        person = person_at(standing, _absolute(view, index) if index < view.seats else index)
        standing.totals[person] = view.totals[index]
        standing.hand_totals[person] = view.hand_totals[index]
        standing.last_penalties[person] = view.last_penalties[index]


@compiled
def _deal_unseen(work: Workspace, view: View, game: Round) -> None:
    unseen, candidates = work.counts, work.planner.played
    copy_counts(view.unseen, unseen)
    game.stock_size = view.stock_size
    game.stock_is_known, game.stock_is_recycled = view.stock_is_known, view.stock_is_recycled
    for card in range(KINDS):
        limit = view.recycled[card] if view.stock_is_recycled else unseen[card]
        candidates[card] = min(unseen[card], limit)

    draws = 0
    for index in range(view.stock_size):
        if view.stock_is_known:
            game.stock[index] = view.stock[index]
            continue
        card = nth_card(candidates, derive(game.key, Purpose.DETERMINIZATION, draws))
        game.stock[index] = card
        candidates[card] -= 1
        unseen[card] -= 1
        draws += 1
    for index in range(1, view.seats):
        hand = game.hands[_absolute(view, index)]
        for _ in range(view.hand_sizes[index] - total(hand)):
            card = nth_card(unseen, derive(game.key, Purpose.DETERMINIZATION, draws))
            hand[card] += 1
            unseen[card] -= 1
            draws += 1


@compiled
def _restore_mover(view: View, game: Round) -> None:
    mover, seat = game.mover, game.on_turn
    if view.on_turn == 0 and view.phase == Phase.PLAY:
        assign(game.mover, view.mover)
    else:
        opened = game.opened_in[seat] != NEVER
        opened_earlier = opened and game.opened_in[seat] != game.turn
        ready(mover, game.rules, game.hands[seat], opened_earlier, game.turn < game.seats)
        mover.opened = opened
        if view.picked != NO_CARD:
            mover.hand[view.picked] -= 1
            pick_up(mover, game.rules, view.picked, game.pile_size + 1)
    mover.seat, mover.standing_melds = seat, view.standing_melds
