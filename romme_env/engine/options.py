"""A ruleset as compiled code reads it. `romme_env.rules` checks it, and uses the same names."""

from enum import IntEnum

from romme_env.engine.compiler.record import Flag, Int8, Int16, Int32, Record


class Start(IntEnum):
    UPCARD = 0
    EXTRA_CARD = 1
    DEALER_EXTRA_CARD = 2
    DRAW = 3


class OpeningMelds(IntEnum):
    SUM = 0
    SINGLE = 1


class OpeningJokers(IntEnum):
    COUNT = 0
    ZERO = 1
    FORBIDDEN = 2


class JokerLimit(IntEnum):
    ANY = 0
    TWO_NATURALS = 1
    HALF = 2
    MINORITY = 3
    ONE = 4
    TWO_WITH_THREE = 5


class SetJoker(IntEnum):
    OPEN = 0
    DECLARED = 1


class LayOffOn(IntEnum):
    ANY = 0
    OWN = 1


class LayOffFrom(IntEnum):
    OPENING_TURN = 0
    NEXT_TURN = 1


class SwapFrom(IntEnum):
    AFTER_OPENING = 0
    WHILE_OPENING = 1
    ANY_TIME = 2


class SetSwap(IntEnum):
    ANY = 0
    FOUR_CARDS = 1


class FreedJoker(IntEnum):
    KEEP = 0
    REPLAY = 1
    NEW_MELD = 2


class JokerDiscard(IntEnum):
    ANY = 0
    LAST_CARD = 1


class Pickup(IntEnum):
    FREE = 0
    USE = 1
    TO_OPEN = 2
    NONE = 3
    WHOLE_PILE = 4


class LastCardPickup(IntEnum):
    ALLOWED = 0
    NEVER = 1
    NOT_TO_GO_OUT = 2


class Knocking(IntEnum):
    NEVER = 0
    ANYONE = 1
    OPENED = 2


class FinalDiscard(IntEnum):
    REQUIRED = 0
    OPTIONAL = 1
    NONE = 2


class TableRule(IntEnum):
    FIXED = 0
    REARRANGE = 1
    ROB = 2


class EmptyStock(IntEnum):
    END = 0
    SHUFFLE = 1
    TURN_OVER = 2
    PICKUP_OR_END = 3


class Scoring(IntEnum):
    PENALTY = 0
    WINNER_TAKES = 1
    ASS_ANLEGEN = 2
    DROV = 3
    DSKV = 4
    MELDED = 5


CHOICES: dict[str, type[IntEnum]] = {
    "start": Start,
    "opening_melds": OpeningMelds,
    "opening_jokers": OpeningJokers,
    "joker_limit": JokerLimit,
    "set_joker": SetJoker,
    "lay_off_on": LayOffOn,
    "lay_off_from": LayOffFrom,
    "swap_from": SwapFrom,
    "set_swap": SetSwap,
    "freed_joker": FreedJoker,
    "joker_discard": JokerDiscard,
    "pickup": Pickup,
    "last_card_pickup": LastCardPickup,
    "knocking": Knocking,
    "final_discard": FinalDiscard,
    "table": TableRule,
    "empty_stock": EmptyStock,
    "scoring": Scoring,
}


class Options(Record):
    dealer_sits_out: Flag
    jokers: Int8
    hand_size: Int8
    start: Int8
    first_round_melds: Flag
    opening_points: Int16
    opening_melds: Int8
    opening_jokers: Int8
    opening_pickup_counts: Flag
    opening_lay_offs_count: Flag
    low_ace_points: Int8
    wrap: Flag
    set_twins: Flag
    joker_limit: Int8
    adjacent_jokers: Flag
    set_joker: Int8
    lay_off_on: Int8
    lay_off_from: Int8
    swap_from: Int8
    set_swap: Int8
    freed_joker: Int8
    joker_discard: Int8
    pickup: Int8
    last_card_pickup: Int8
    rediscard: Flag
    knocking: Int8
    final_discard: Int8
    table: Int8
    tax_above: Int8
    empty_stock: Int8
    hand_romme_waives_opening: Flag
    hand_romme_doubles: Flag
    super_romme: Flag
    scoring: Int8
    joker_penalty: Int16
    going_out_bonus: Int16
    turn_limit: Int32
    match_rounds: Int32  # 0 when playing to a target
    match_target: Int32  # 0 when playing a number of rounds
