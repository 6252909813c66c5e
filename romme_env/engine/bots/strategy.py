"""A bot as compiled code reads it. `romme_env.Bot` explains the parameters."""

from enum import IntEnum
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from romme_env.engine.compiler.record import Array, Flag, Int8, Int32, Record


class BotKind(IntEnum):
    RANDOM = 0
    GREEDY = 1
    COUNTER = 2
    EXPERT = 3


class Signals(NamedTuple):
    """What the expert's judgements weigh. Each is about 1 when it is strong."""

    always: float
    turns: float  # own turns so far
    distance: float  # of the own hand from going out
    opened: float  # any opponent has
    shortest: float  # how much the shortest opposing hand has shrunk
    nearly_out: float  # an opponent is, or the stock is about to end the round
    stake: float  # the points that could be laid, or the cards in a whole pile
    seats: float  # beyond two
    waiters: float  # opponents beyond one who have let their first turns pass without opening


SIGNALS = len(Signals._fields)
Weight: TypeAlias = Annotated[float, np.float64]
Judgement: TypeAlias = Annotated[Array, np.float64, SIGNALS]  # yes, if the weighted sum is above 0


class Weights(Record):
    """The expert's values, in cards of distance."""

    # Of a hand:
    melded: Weight  # each card in a meld
    outs: Weight  # the root of their number
    ends: Weight
    near: Weight
    opening: Weight  # melds that reach the threshold
    dear_outs: Weight  # before that, outs with many points
    points: Weight  # each point outside melds
    points_opened: Weight  # the same again, once opened
    points_nearly_out: Weight  # and again, once an opponent is nearly out
    # Of a discard:
    breaks_meld: Weight  # one that is meant for the opening
    # And for the next player:
    feeds: Weight  # sure to be of use
    frees_joker: Weight
    near_known: Weight  # pairs with a card known to be in that hand
    near_unseen: Weight  # each unseen card that it pairs with
    near_unwanted: Weight  # each card that it pairs with, and that the player threw or left
    # What a card from the pile has to gain:
    pickup: Weight
    pickup_opened: Weight
    pickup_melding: Weight  # less, if it enlarges the melds before the opening
    pickup_opening: Weight  # and less again, if it lets them reach the threshold
    knock: Weight

    delay_opening: Judgement
    hold_melds: Judgement
    hold_jokers: Judgement
    hold_lay_offs: Judgement
    take_pile: Judgement


class Strategy(Record):
    kind: Int8
    open_after: Int32
    hold_jokers: Int32
    hold_lay_offs: Int32
    hold_melds: Int32
    wait_for_hand_romme: Flag
    shed_after: Int32
    give_up: Int32
    watch: Flag
    weights: Weights
