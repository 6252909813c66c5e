"""Everything about one round, hidden cards included, as one record."""

from enum import IntEnum
from typing import Annotated, TypeAlias

import numpy as np

from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import KINDS, MAX_CARDS, MAX_SEATS
from romme_env.engine.compiler.record import Array, Flag, Int8, Int32, Int64, Record, prefetcher
from romme_env.engine.melds import Table
from romme_env.engine.options import Options
from romme_env.engine.planner.mover import Mover

EVENTS_KEPT = 512
NEVER = -1
EARLIER = -2  # than the position that the round was loaded from

Stack: TypeAlias = Annotated[Array, np.int8, MAX_CARDS]  # bottom first
SeatCounts: TypeAlias = Annotated[Array, np.int8, MAX_SEATS, KINDS]
SeatNumbers: TypeAlias = Annotated[Array, np.int32, MAX_SEATS]


class Phase(IntEnum):
    DRAW = 0
    KNOCK = 1
    PLAY = 2
    OVER = 3
    BETWEEN_TURNS = 4  # never seen from outside


class Ending(IntEnum):
    WENT_OUT = 0
    HAND_ROMME = 1
    PURE_HAND_ROMME = 2
    SUPER_ROMME = 3
    EMPTY_STOCK = 4
    TURN_LIMIT = 5


class EventKind(IntEnum):
    PADDING = 0
    DEAL = 1
    UPCARD = 2
    REFUSE = 3  # the top of the pile, by drawing or by passing
    DRAW = 4
    PICKUP = 5
    KNOCK = 6
    TAX = 7  # the seat takes a card from the one before it
    PLAY = 8
    TAKE = 9
    DISCARD = 10
    END = 11
    SUPER_ROMME = 12
    SHUFFLE = 13
    TURN_OVER = 14


class Event(Record):
    kind: Int8
    seat: Int8
    card: Int8
    seen_by: Int8  # a bit for each seat that saw the card


class Standing(Record):
    """The match, by person. A lone round is a match of one round in which person and seat agree."""

    key: Int64  # decides every deal
    people: Int8
    is_match: Flag
    deals_on: Flag  # the next round starts by itself
    rounds: Int32  # finished before this one
    totals: SeatNumbers
    hand_totals: SeatNumbers
    last_penalties: SeatNumbers
    target_reached: Flag
    is_over: Flag
    winners: Int8  # a bit for each person


class ScoreTerms(Record):
    """A seat's score, term by term. Each has the sign with which it is added."""

    hand_points: Int32  # what the hand counts, for whoever scores it; no term
    points: Int32  # a federation's, each of them worth `point_value`
    point_value: Int32
    melded: Int32
    hand: Int32
    unopened: Int32  # in place of the hand
    taken: Int32  # the others' hands
    first_opener: Int32
    factor: Int32  # on all the terms above
    bonus: Int32
    refund: Int32


class Round(Record):
    rules: Options
    standing: Standing
    key: Int64  # decides every chance event
    seats: Int8
    right_of_dealer: Int8  # a seat
    kept_jokers: Int8  # at the cut; they are the first cards dealt to that seat
    phase: Int8
    turn: Int32  # finished turns
    on_turn: Int8
    to_move: Int8  # differs from `on_turn` while others are asked to knock
    winner: Int8
    mask: Annotated[Array, np.int8, ACTIONS]
    mover: Mover
    used_play_best: Flag
    forced_tax: Int8  # a record's outcome for the next tax, or NO_CARD

    hands: SeatCounts
    opened_in: SeatNumbers  # the turn, or NEVER
    first_opener: Int8
    table: Table
    pile: Stack
    pile_size: Int8
    stock: Stack
    stock_size: Int8

    # The best melds in each hand, kept until they may have changed.
    melded_is_current: Annotated[Array, np.int8, MAX_SEATS]
    melded_points: SeatNumbers
    melded: SeatCounts

    # What the seats have seen.
    stock_is_known: Flag  # it is the pile, turned over
    stock_is_recycled: Flag  # it is the pile, shuffled
    decisions: SeatNumbers
    event_count: Int32
    discards: SeatCounts
    refusals: SeatCounts
    known: Annotated[Array, np.int8, MAX_SEATS, MAX_SEATS, KINDS]  # by observer, then holder
    recycled: SeatCounts  # by observer: the cards that a shuffled pile may still hold
    events: Annotated[Array, Event, EVENTS_KEPT]  # a ring

    ending: Int8
    scores: SeatNumbers
    score_terms: Annotated[Array, ScoreTerms, MAX_SEATS]
    hand_points: SeatNumbers
    jokers_dealt: SeatNumbers


prefetch = prefetcher(Round, up_to="recycled")
