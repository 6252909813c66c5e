"""What one seat may know. Observations, bots, rendering and resampling see nothing else."""

from romme_env.engine.actions import ACTIONS, PASS
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    MAX_SEATS,
    NO_CARD,
    NOBODY,
    PACKS,
    Counts,
    clear_counts,
    copy_counts,
    total,
)
from romme_env.engine.chance import Purpose, derive
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int32, Int64, Record, assign
from romme_env.engine.melds import Table, count_table
from romme_env.engine.moves import update_melded
from romme_env.engine.options import Options
from romme_env.engine.planner.mover import Mover, ready
from romme_env.engine.planner.turns import Planner
from romme_env.engine.scoring import person_at
from romme_env.engine.state import NEVER, Event, Phase, Round, SeatCounts, SeatNumbers, Stack


class View(Record):
    """Seats count clockwise from the observer, who is 0. Entries for absent seats mean nothing."""

    rules: Options
    seat: Int8  # the observer's own number in the round
    seats: Int8
    phase: Int8
    turn: Int32
    on_turn: Int8
    to_move: Int8
    winner: Int8
    noise: Int64  # new at each of the observer's decisions, for players who act at random

    mover: Mover  # the observer's hand, and in their own turn their marks and duties
    used_play_best: Flag
    melded: Counts  # the best melds within the hand
    melded_points: Int32

    table: Table
    on_table: Counts
    standing_melds: Int8
    pile: Stack
    pile_size: Int8
    picked: Int8  # what the player on turn took from the pile and has not yet laid
    stock_size: Int8
    stock_is_known: Flag
    stock: Stack  # only if it is known
    stock_is_recycled: Flag
    recycled: Counts  # only if it is recycled: the cards that it may hold

    hand_sizes: SeatNumbers
    opened_in: SeatNumbers
    first_opener: Int8
    known: SeatCounts  # cards sure to be in each hand; for the observer, those that all know of
    discards: SeatCounts
    refusals: SeatCounts
    unseen: Counts  # in other hands or in the stock, and not known to be in either

    is_match: Flag
    people: Int8
    rounds: Int32
    totals: SeatNumbers  # a dealer who sits out comes last
    hand_totals: SeatNumbers
    last_penalties: SeatNumbers


@compiled
def glance(planner: Planner, game: Round, seat: int, view: View) -> None:
    """All but what `count_cards` adds."""
    assign(view.rules, game.rules)
    view.seat, view.seats = seat, game.seats
    view.phase, view.turn = game.phase, game.turn
    view.on_turn = relative(game, seat, game.on_turn)
    view.to_move = relative(game, seat, game.to_move)
    view.winner = relative(game, seat, game.winner)
    view.first_opener = relative(game, seat, game.first_opener)
    view.noise = noise(game, seat)
    _look_at_hand(planner, game, seat, view)
    _look_at_middle(game, seat, view)
    _look_at_seats(game, seat, view)
    _look_at_standing(game, seat, view)


@compiled
def count_cards(view: View) -> None:
    """Fills in what follows from the rest of the view."""
    count_table(view.table, view.on_table)
    _count_unseen(view)


@compiled
def write_own_mask(game: Round, seat: int, mask: Array) -> None:
    """Empty for a seat that waits. After the end it holds `pass`, so that a softmax is defined."""
    is_to_move = seat == game.to_move and game.phase != Phase.OVER
    for action in range(ACTIONS):
        mask[action] = game.mask[action] if is_to_move else 0
    if game.phase == Phase.OVER:
        mask[PASS] = 1


@compiled
def seen_card(event: Event, seat: int) -> int:
    """Every seat sees that an event happened, but not always its card."""
    return event.card if bits.has(event.seen_by, seat) else NO_CARD


@compiled
def relative(game: Round, observer: int, seat: int) -> int:
    if seat == NOBODY:
        return NOBODY
    return seat - observer if seat >= observer else seat - observer + game.seats


@compiled
def fewest_cards(view: View) -> int:
    """In any opponent's hand."""
    fewest = view.hand_sizes[1]
    for seat in range(2, view.seats):
        fewest = min(fewest, view.hand_sizes[seat])
    return fewest


@compiled
def noise(game: Round, seat: int) -> int:
    return derive(game.key, Purpose.NOISE, game.decisions[seat] * MAX_SEATS + seat)


@compiled
def _look_at_hand(planner: Planner, game: Round, seat: int, view: View) -> None:
    is_marking = game.phase == Phase.PLAY and seat == game.on_turn
    if is_marking:
        assign(view.mover, game.mover)
    else:
        opened = game.opened_in[seat] != NEVER
        ready(view.mover, game.rules, game.hands[seat], opened, game.turn < game.seats)
        view.mover.standing_melds = game.table.size
    view.mover.seat = 0
    view.used_play_best = is_marking and game.used_play_best
    update_melded(planner, game, seat)
    copy_counts(game.melded[seat], view.melded)
    view.melded_points = game.melded_points[seat]


@compiled
def _look_at_middle(game: Round, seat: int, view: View) -> None:
    view.table.size, view.standing_melds = game.table.size, game.mover.standing_melds
    for index in range(game.table.size):
        assign(view.table.melds[index], game.table.melds[index])
        view.table.melds[index].owner = relative(game, seat, game.table.melds[index].owner)

    view.pile_size, view.stock_size = game.pile_size, game.stock_size
    _copy_stack(game.pile, view.pile, game.pile_size)
    view.picked = game.mover.picked if game.phase == Phase.PLAY else NO_CARD
    view.stock_is_known, view.stock_is_recycled = game.stock_is_known, game.stock_is_recycled
    if game.stock_is_known:
        _copy_stack(game.stock, view.stock, game.stock_size)
    if game.stock_is_recycled:
        copy_counts(game.recycled[seat], view.recycled)
    else:
        clear_counts(view.recycled)


@compiled
def _look_at_seats(game: Round, seat: int, view: View) -> None:
    for other in range(game.seats):
        index = relative(game, seat, other)
        view.hand_sizes[index] = total(game.hands[other])
        view.opened_in[index] = game.opened_in[other]
        copy_counts(game.known[seat, other], view.known[index])
        copy_counts(game.discards[other], view.discards[index])
        copy_counts(game.refusals[other], view.refusals[index])
    exposed = view.known[0]
    copy_counts(game.hands[seat], exposed)
    for observer in range(game.seats):
        if observer != seat:
            for card in range(KINDS):
                exposed[card] = min(exposed[card], game.known[observer, seat, card])


@compiled
def _look_at_standing(game: Round, seat: int, view: View) -> None:
    standing = game.standing
    view.is_match, view.people, view.rounds = standing.is_match, standing.people, standing.rounds
    for other in range(standing.people):
        index = relative(game, seat, other) if other < game.seats else other
        person = person_at(standing, other)
        view.totals[index] = standing.totals[person]
        view.hand_totals[index] = standing.hand_totals[person]
        view.last_penalties[index] = standing.last_penalties[person]


@compiled
def _count_unseen(view: View) -> None:
    unseen = view.unseen
    for card in range(KINDS):
        unseen[card] = PACKS - view.mover.hand[card] - view.on_table[card]
    unseen[JOKER] += view.rules.jokers - PACKS
    for other in range(1, view.seats):
        for card in range(KINDS):
            unseen[card] -= view.known[other, card]
    for index in range(view.pile_size):
        unseen[view.pile[index]] -= 1
    for index in range(view.stock_size if view.stock_is_known else 0):
        unseen[view.stock[index]] -= 1


@compiled
def _copy_stack(source: Array, target: Array, size: int) -> None:
    for index in range(size):
        target[index] = source[index]
