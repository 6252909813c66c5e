"""A seat's view as numbers, in one shape for every ruleset and table size."""

from typing import Annotated

import numpy as np
from numpy import float32

from romme_env.engine.cards import KINDS, MAX_SEATS, NO_CARD, copy_counts
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Record, erase
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.melds import card_in
from romme_env.engine.observe.seat_view import View
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.state import NEVER, Phase

LIMIT = 10.0  # no entry is further from zero
HAND_UNIT, STACK_UNIT = 13, 50  # the cards that make a size of 1
PLAIN_RULES = 79  # the first of the rules' inputs; this observation never grows


class Counters(Record):
    """What has no axis of cards."""

    present: Annotated[Array, float32, MAX_SEATS, "1 for each seat in the round"]
    hand_sizes: Annotated[Array, float32, MAX_SEATS, "cards in each hand / 13"]
    opened: Annotated[Array, float32, MAX_SEATS, "1 if the seat has opened"]
    first_opener: Annotated[Array, float32, MAX_SEATS, "1 for the seat that opened first"]
    on_turn: Annotated[Array, float32, MAX_SEATS, "1 for the seat whose turn it is"]
    totals: Annotated[Array, float32, MAX_SEATS, "match totals / 500; a sitting dealer is last"]
    phase: Annotated[Array, float32, Phase.OVER + 1, "one of draw, knock, play, over"]
    is_to_move: Annotated[float, float32, "1 if the observer decides now"]
    may_play: Annotated[float, float32, "0 in a first round without melds"]
    must_use_pickup: Annotated[float, float32, "1 if the picked-up card has to be played"]
    owes_first_meld: Annotated[float, float32, "1 while marking the meld for a whole pile"]
    opened_this_turn: Annotated[float, float32, "1 after opening with that meld"]
    hand_points: Annotated[float, float32, "points in the hand / 100"]
    melded_points: Annotated[float, float32, "opening points of `melded` / 100"]
    melded_opens: Annotated[float, float32, "1 if those reach the threshold"]
    own_turns: Annotated[float, float32, "full circles of turns so far / 20"]
    turns_used: Annotated[float, float32, "share of the turn limit that is used"]
    stock_size: Annotated[float, float32, "cards in the stock / 50"]
    pile_size: Annotated[float, float32, "cards in the pile / 50"]
    is_match: Annotated[float, float32, "1 if the episode is a match"]
    rounds_played: Annotated[float, float32, "finished rounds of the match / 20"]
    last_penalty: Annotated[float, float32, "own penalty in the round before / 100"]


class Observation(Record):
    hand: Annotated[Array, float32, KINDS, "copies in the hand, marked ones included"]
    played: Annotated[Array, float32, KINDS, "copies marked to go to the table"]
    taken: Annotated[Array, float32, KINDS, "copies marked to come from the table"]
    melded: Annotated[Array, float32, KINDS, "copies in the best new melds within the hand"]
    table: Annotated[Array, float32, KINDS, "copies on the table"]
    own_table: Annotated[Array, float32, KINDS, "copies in the observer's own melds"]
    lay_offs: Annotated[Array, float32, KINDS, "1 if a meld in reach has a place for the card"]
    swaps: Annotated[Array, float32, KINDS, "1 if the card would free a joker in reach"]
    pile: Annotated[Array, float32, KINDS, "copies in the pile"]
    pile_top: Annotated[Array, float32, KINDS, "1 for the top of the pile"]
    pile_order: Annotated[Array, float32, KINDS, "1 / depth of the highest copy in the pile"]
    picked: Annotated[Array, float32, KINDS, "1 for the card picked up in this turn"]
    stock_order: Annotated[Array, float32, KINDS, "1 / depth in a stock that was turned over"]
    recycled: Annotated[Array, float32, KINDS, "copies that a reshuffled stock may still hold"]
    unseen: Annotated[Array, float32, KINDS, "copies whose place the observer does not know"]
    known: Annotated[
        Array, float32, MAX_SEATS, KINDS, "copies sure to be in each hand; own row: known to all"
    ]
    discards: Annotated[Array, float32, MAX_SEATS, KINDS, "times each seat discarded it, up to 9"]
    refusals: Annotated[Array, float32, MAX_SEATS, KINDS, "times each seat left it, up to 9"]
    counters: Counters
    rules: Annotated[Array, float32, PLAIN_RULES, "every option: choices one-hot, numbers scaled"]


OBSERVATION_SIZE = Observation.dtype.itemsize // np.dtype(float32).itemsize


@compiled
def encode(view: View, rule_inputs: Array, seen: Observation) -> None:
    erase(seen)
    _encode_own_cards(view, seen)
    _encode_middle(view, seen)
    _encode_seats(view, seen)
    encode_counters(view, seen.counters)
    for index in range(PLAIN_RULES):
        seen.rules[index] = rule_inputs[index]


@compiled
def _encode_own_cards(view: View, seen: Observation) -> None:
    copy_counts(view.mover.hand, seen.hand)
    copy_counts(view.mover.played, seen.played)
    copy_counts(view.mover.taken, seen.taken)
    copy_counts(view.melded, seen.melded)
    copy_counts(view.unseen, seen.unseen)


@compiled
def _encode_middle(view: View, seen: Observation) -> None:
    copy_counts(view.on_table, seen.table)
    for index in range(view.table.size):
        meld = view.table.melds[index]
        places = meld.places if meld.owner == 0 else 0
        while places:
            seen.own_table[card_in(meld, bits.lowest(places))] += 1
            places &= places - 1
    lay_offs, swaps = lay_offs_and_swaps(view.rules, view.table, 0)
    _flag(lay_offs, seen.lay_offs)
    _flag(swaps, seen.swaps)

    for index in range(view.pile_size):
        seen.pile[view.pile[index]] += 1
        seen.pile_order[view.pile[index]] = 1 / (view.pile_size - index)
    if view.pile_size:
        seen.pile_top[view.pile[view.pile_size - 1]] = 1
    if view.picked != NO_CARD:
        seen.picked[view.picked] = 1
    for index in range(view.stock_size if view.stock_is_known else 0):
        seen.stock_order[view.stock[index]] = 1 / (view.stock_size - index)
    copy_counts(view.recycled, seen.recycled)


@compiled
def _encode_seats(view: View, seen: Observation) -> None:
    for seat in range(view.seats):
        copy_counts(view.known[seat], seen.known[seat])
        copy_counts(view.discards[seat], seen.discards[seat])
        copy_counts(view.refusals[seat], seen.refusals[seat])


@compiled
def encode_counters(view: View, seen: Counters) -> None:
    """Into a record of zeros."""
    for seat in range(view.seats):
        seen.present[seat] = 1
        seen.hand_sizes[seat] = view.hand_sizes[seat] / HAND_UNIT
        seen.opened[seat] = view.opened_in[seat] != NEVER
        seen.first_opener[seat] = seat == view.first_opener
    seen.on_turn[view.on_turn] = 1
    for person in range(view.people if view.is_match else 0):
        seen.totals[person] = _bounded(view.totals[person] / 500)

    rules, mover = view.rules, view.mover
    seen.phase[view.phase] = 1
    seen.is_to_move = view.to_move == 0 and view.phase != Phase.OVER
    seen.may_play = mover.may_play
    seen.must_use_pickup = mover.must_use
    seen.owes_first_meld = mover.owes_first_meld
    seen.opened_this_turn = mover.opened and not mover.opened_earlier
    seen.hand_points = _bounded(hand_penalty(rules, mover.hand) / 100)
    seen.melded_points = _bounded(view.melded_points / 100)
    seen.melded_opens = view.melded_points >= max(rules.opening_points, 1)
    seen.own_turns = _bounded(view.turn // view.seats / 20)
    seen.turns_used = _bounded(view.turn / rules.turn_limit)
    seen.stock_size = view.stock_size / STACK_UNIT
    seen.pile_size = view.pile_size / STACK_UNIT
    if view.is_match:
        seen.is_match = 1
        seen.rounds_played = _bounded(view.rounds / 20)
        seen.last_penalty = _bounded(view.last_penalties[0] / 100)


@compiled
def _flag(cards: int, plane: Array) -> None:
    while cards:
        plane[bits.lowest(cards)] = 1
        cards &= cards - 1


@compiled
def _bounded(value: float) -> float:
    return min(max(value, -LIMIT), LIMIT)
