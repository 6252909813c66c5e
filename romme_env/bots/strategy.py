"""A bot as compiled code reads it. `romme_env.players.Bot` explains the parameters."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from romme_env.engine.record import Array, Flag, Int8, Int32, Record


class Kind(IntEnum):
    RANDOM = 0
    GREEDY = 1
    COUNTER = 2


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
    w: Annotated[Array, np.float64, 12]
