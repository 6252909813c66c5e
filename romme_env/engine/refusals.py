"""What the checks of an action answer. The mask follows from it, and `game.reasons` words it.

Whether marks can become a turn is for the planner to say, whose answers are `plan.Fault`.
"""

from enum import IntEnum, auto


class Refusal(IntEnum):
    NONE = 0
    # Of any action:
    ROUND_OVER = auto()
    KNOCK_UNANSWERED = auto()
    NOBODY_ASKED = auto()
    NOT_DRAWN = auto()
    ALREADY_DRAWN = auto()
    FIRST_ROUND = auto()
    # Of a turn's first action:
    STOCK_EMPTY = auto()
    TAX_DUE = auto()
    NO_PILE = auto()
    PILE_LOCKED = auto()
    LAST_CARD_PICKUP = auto()
    NO_SUPER_ROMME = auto()
    ALREADY_OPENED = auto()
    # Of a mark:
    NOT_IN_HAND = auto()
    MARKS_ARE_NET = auto()
    STAYS_ON_TABLE = auto()
    NO_SWAPS = auto()
    PLAY_BEST_USED = auto()
    # Of an ending:
    FIRST_MELD_OWED = auto()
    PICKUP_UNPLAYED = auto()
    NO_DISCARDS = auto()
    MAY_NOT_GO_OUT = auto()
    DISCARD_OWED = auto()
    NO_CARD_KEPT = auto()
    NOT_LEFT_IN_HAND = auto()
    REDISCARD = auto()
    JOKER_DISCARD = auto()
