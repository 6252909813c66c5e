"""Every option of the rules, declared once. docs/architecture.md says what follows from here.

The defaults are the preset `ass`. Stored observations depend on the order of the options and on
the numbers of their values, so new ones go last.
"""

from romme_env.engine.cards import MAX_CARDS, MAX_JOKERS, MAX_SEATS
from romme_env.engine.compiler.record import Flag, Int8, Int16, Int32, Record
from romme_env.engine.declaring import (
    Alike,
    Below,
    Choice,
    Option,
    Topic,
    any_of,
    choice,
    flag,
    is_,
    is_not,
    number,
)


class Start(Choice):
    UPCARD = (0, "One card is turned up to begin the pile.")
    EXTRA_CARD = (1, "The player left of the dealer gets one card more and begins without drawing.")
    DEALER_EXTRA_CARD = (2, "The dealer gets one card more and begins without drawing.")
    DRAW = (3, "No card is turned up, and the first player draws from the stock.")


class OpeningMelds(Choice):
    SUM = (0, "The points of several melds add up for an opening.")
    SINGLE = (1, "One meld must reach the opening's points by itself.")


class OpeningJokers(Choice):
    COUNT = (0, "In an opening, a joker is worth the card that it stands for.")
    ZERO = (1, "Jokers may be part of an opening, but are worth nothing in it.")
    FORBIDDEN = (2, "The melds that reach the opening's points hold no joker.")


class JokerLimit(Choice):
    ANY = (0, "A meld may hold any number of jokers.")
    TWO_NATURALS = (1, "A meld holds at least two natural cards.")
    HALF = (2, "At most half of a meld is jokers.")
    MINORITY = (3, "Less than half of a meld is jokers.")
    ONE = (4, "A meld holds at most one joker.")
    TWO_WITH_THREE = (5, "A meld may hold one joker, or two if it has three natural cards or more.")


class SetJoker(Choice):
    OPEN = (0, "A joker in a set stands for any suit that is missing.")
    DECLARED = (
        1,
        "A joker in a set stands for one named card, takes that suit's place, and is swapped for "
        "that card only.",
    )


class LayOffOn(Choice):
    ANY = (0, "Players may lay off on, and swap from, anyone's melds.")
    OWN = (1, "Players may lay off on, and swap from, their own melds only.")


class LayOffFrom(Choice):
    OPENING_TURN = (0, "Laying off and rebuilding may begin in the turn of the opening.")
    NEXT_TURN = (
        1,
        "Laying off and rebuilding begin in the turn after the opening. Further new melds need "
        "not wait.",
    )


class SwapFrom(Choice):
    AFTER_OPENING = (
        0,
        "A player who has opened may swap a joker for its card, even in the same turn.",
    )
    WHILE_OPENING = (
        1,
        "A joker may be swapped for its card while opening, and be used in that opening.",
    )
    ANY_TIME = (2, "A joker may be swapped for its card even by a player who does not open.")
    NEVER = (3, "A joker on the table stays where it is.")


class SetSwap(Choice):
    ANY = (0, "A set of any size gives up its joker.")
    FOUR_CARDS = (1, "A set gives up a joker only if it ends up with four cards.")


class FreedJoker(Choice):
    KEEP = (0, "A freed joker may be kept in the hand.")
    REPLAY = (1, "A freed joker must return to the table in the same turn.")
    NEW_MELD = (2, "A freed joker must go into a new meld in the same turn.")


class JokerDiscard(Choice):
    ANY = (0, "A joker may be discarded like any card.")
    LAST_CARD = (1, "A joker may be discarded only to go out.")


class Pickup(Choice):
    FREE = (0, "The top card of the pile may be picked up in place of a draw.")
    USE = (
        1,
        "The top card of the pile may be picked up only to play it in that turn; before the "
        "opening, in a new meld of a turn that opens.",
    )
    TO_OPEN = (
        2,
        "A player who has opened may pick up freely. Any other must put the card in a new meld "
        "and open in that turn.",
    )
    NONE = (3, "Nobody picks up from the pile.")
    WHOLE_PILE = (
        4,
        "A player who at once makes a new meld of the pile's top card and hand cards takes the "
        "rest of the pile too.",
    )
    AFTER_OPENING = (5, "Only a player who opened in an earlier turn may pick up.")


class LastCardPickup(Choice):
    ALLOWED = (0, "Holding just one card is no bar to picking up.")
    NEVER = (1, "A player who holds one card may not pick up.")
    NOT_TO_GO_OUT = (2, "A player who holds one card may pick up, but not go out in that turn.")


class Knocking(Choice):
    NEVER = (0, "Nobody may claim a discard out of turn.")
    ANYONE = (
        1,
        "If the player on turn chooses the stock, the others but the discarder may knock for the "
        "discard, in clockwise order. The first gets it, and a penalty card.",
    )
    OPENED = (
        2,
        "If the player on turn chooses the stock, those who have opened, but not the discarder, "
        "may knock for the discard, in clockwise order. The first gets it, and a penalty card.",
    )


class FinalDiscard(Choice):
    REQUIRED = (0, "Every turn ends with a discard, the last one too.")
    OPTIONAL = (1, "A player may go out with a discard or by playing the last card.")
    NONE = (2, "There are no discards: a player just ends the turn.")


class TableRule(Choice):
    FIXED = (0, "Melds on the table only grow.")
    REARRANGE = (
        1,
        "A player who has opened and plays a card may rebuild the table. Every card stays on it, "
        "in a valid meld.",
    )
    ROB = (
        2,
        "A player who has opened may rebuild the table and take cards from it into the hand. What "
        "stays must be valid melds.",
    )


class EmptyStock(Choice):
    END = (0, "When the stock has run out, the round ends without a winner.")
    SHUFFLE = (
        1,
        "When the stock has run out, the pile below its top card is shuffled to make a new one.",
    )
    TURN_OVER = (
        2,
        "When the stock has run out, the pile below its top card is turned over unshuffled.",
    )
    PICKUP_OR_END = (
        3,
        "When the stock has run out, the player must pick up. If that is not legal, the round "
        "ends without a winner.",
    )


class Scoring(Choice):
    PENALTY = (0, "Each player scores minus the points left in the hand.")
    WINNER_TAKES = (1, "The winner scores the points in all other hands, and the others score 0.")
    ASS_ANLEGEN = (
        2,
        "Each player scores minus the points left in the hand, where a lone joker is free. The "
        "first to open loses 20 more unless they win. In a match, the winner gets back 40 of "
        "their last round's penalty.",
    )
    DROV = (
        3,
        "The winner scores 5, or 6 for a Hand-Rommé and 8 for a pure one. Others who have opened "
        "score 3 with up to 10 points in hand, 2 with up to 30, and else 1. The rest score 0 with "
        "up to 100, and else −1. A tied match goes to the fewer hand points, then by lot.",
    )
    DSKV = (
        4,
        "Each player scores ten times a grade, minus the points in hand. The winner's grade is 5; "
        "for a Hand-Rommé 8, if pure 10, if nobody else has opened 12; for a Super-Rommé 15. "
        "Others who have opened get 3 with up to 10 points in hand, 2 with up to 30, and else 1. "
        "The rest get 0 with up to 100, and else −1.",
    )
    MELDED = (
        5,
        "Each player scores their cards on the table minus those in hand: ♠Q 100, aces and jokers "
        "20, 10 to king 10, and 2 to 9 five each.",
    )
    TRANSFER = (
        6,
        "Each player scores minus the points left in the hand, and the winner gets them all.",
    )


_FIXED_TABLE = is_("table", "fixed")
_FREE_TABLE = is_not("table", "fixed")
_THRESHOLD = is_not("opening_points", 0)
_SWAPS = is_not("swap_from", "never")
_PICKUPS = is_not("pickup", "none")
_DISCARDS = is_not("final_discard", "none")
_JOKERS = is_not("jokers", 0)
_TWO_JOKERS = is_not("jokers", 0, 1)


class Options(Record):
    """A ruleset as compiled code reads it."""

    dealer_sits_out: Flag = flag(
        Topic.DEALING,
        default=False,
        true="At a table of four or more the dealer sits the round out and scores nothing.",
        false="Everyone plays every round.",
        needs=[is_not("max_players", 2, 3)],
    )
    jokers: Int8 = number(
        Topic.DEALING,
        "The deck is two packs of 52 cards and {} jokers.",
        default=6,
        within=(0, MAX_JOKERS),
        unit=6,
        usual=(0, 2, 4, 6, 6, 6),
        special={
            0: "The deck is two packs of 52 cards, without jokers.",
            1: "The deck is two packs of 52 cards and one joker.",
        },
    )
    hand_size: Int8 = number(
        Topic.DEALING,
        "Each player is dealt a hand of {}.",
        default=13,
        within=(1, MAX_CARDS),
        unit=13,
        usual=(3, 7, 10, 13),
    )
    start: Int8 = choice(
        Topic.DEALING,
        Start.EXTRA_CARD,
        # Whoever has the extra card is seat 0, and only the cut asks who deals.
        alike=[
            Alike(
                ("extra_card", "dealer_extra_card"), [any_of(is_("cut_cards", 0), is_("jokers", 0))]
            )
        ],
        refuses={"dealer_extra_card": [is_("dealer_sits_out", True)]},
    )
    first_round_melds: Flag = flag(
        Topic.DEALING,
        default=False,
        true="Cards may go to the table from the first turn on.",
        false="No card goes to the table until everyone has had a turn.",
    )
    opening_points: Int16 = number(
        Topic.OPENING,
        "An opening needs {} points.",
        default=30,
        within=(0, 1000),
        unit=40,
        usual=(0, 15, 30, 35, 40),
        special={0: "Any one meld is an opening."},
    )
    opening_melds: Int8 = choice(Topic.OPENING, OpeningMelds.SUM, needs=[_THRESHOLD])
    opening_jokers: Int8 = choice(Topic.OPENING, OpeningJokers.COUNT, needs=[_THRESHOLD, _JOKERS])
    opening_pickup_counts: Flag = flag(
        Topic.OPENING,
        default=True,
        true="A card picked up in this turn counts towards the opening.",
        false="A card picked up in this turn is worth nothing in the opening.",
        needs=[_THRESHOLD, is_not("pickup", "none", "after_opening")],
    )
    opening_lay_offs_count: Flag = flag(
        Topic.OPENING,
        default=False,
        true="Cards laid off in the same turn count towards the opening.",
        false="Only new melds count towards the opening.",
        needs=[_THRESHOLD],
        refuses={
            True: [is_("lay_off_from", "next_turn"), is_("opening_melds", "single"), _FREE_TABLE]
        },
    )
    low_ace_points: Int8 = number(
        Topic.OPENING,
        "In an opening, an ace that begins a run is worth {}.",
        default=1,
        within=(0, 11),
        unit=11,
        usual=(1, 11),
        needs=[_THRESHOLD],
    )
    wrap: Flag = flag(
        Topic.MELDS,
        default=False,
        true="A run may go round the ace, as in K-A-2.",
        false="An ace begins or ends a run, so K-A-2 is no meld.",
    )
    set_twins: Flag = flag(
        Topic.MELDS,
        default=False,
        true="A set has 3 to 8 cards of one rank, with each suit at most twice.",
        false="A set has 3 or 4 cards of one rank, with no suit twice.",
    )
    joker_limit: Int8 = choice(
        Topic.MELDS,
        JokerLimit.ANY,
        needs=[_TWO_JOKERS],
        alike=[
            Alike(("two_naturals", "half"), [is_("jokers", 2)]),
            Alike(("minority", "two_with_three"), [is_("jokers", 2)]),
        ],
    )
    adjacent_jokers: Flag = flag(
        Topic.MELDS,
        default=True,
        true="Jokers may lie next to each other in a run.",
        false="No two jokers lie next to each other in a run.",
        needs=[_TWO_JOKERS, is_not("joker_limit", "one")],
    )
    set_joker: Int8 = choice(Topic.MELDS, SetJoker.OPEN, needs=[_FIXED_TABLE, _JOKERS])
    lay_off_on: Int8 = choice(Topic.LAYING_OFF, LayOffOn.ANY, refuses={"own": [_FREE_TABLE]})
    lay_off_from: Int8 = choice(Topic.LAYING_OFF, LayOffFrom.OPENING_TURN)
    swap_from: Int8 = choice(
        Topic.LAYING_OFF,
        SwapFrom.ANY_TIME,
        needs=[_FIXED_TABLE, _JOKERS],
        alike=[
            Alike(
                ("after_opening", "while_opening", "any_time"),
                [is_("lay_off_on", "own"), is_("set_swap", "any")],
            )
        ],
    )
    set_swap: Int8 = choice(Topic.LAYING_OFF, SetSwap.ANY, needs=[_FIXED_TABLE, _JOKERS, _SWAPS])
    freed_joker: Int8 = choice(
        Topic.LAYING_OFF, FreedJoker.KEEP, needs=[_FIXED_TABLE, _JOKERS, _SWAPS]
    )
    joker_discard: Int8 = choice(Topic.DRAWING, JokerDiscard.ANY, needs=[_DISCARDS, _JOKERS])
    pickup: Int8 = choice(
        Topic.DRAWING,
        Pickup.FREE,
        refuses={"whole_pile": [is_not("knocking", "never"), _THRESHOLD]},
        readings={
            "after_opening": "A pile that is locked until the opening is no bar to knocking."
        },
    )
    last_card_pickup: Int8 = choice(
        Topic.DRAWING,
        LastCardPickup.ALLOWED,
        needs=[is_not("pickup", "none", "whole_pile")],
        # Who plays one of two cards and discards the other goes out, unless a card comes back.
        alike=[
            Alike(
                ("never", "not_to_go_out"),
                [is_("pickup", "use"), is_not("table", "rob"), is_not("freed_joker", "keep")],
            )
        ],
    )
    rediscard: Flag = flag(
        Topic.DRAWING,
        default=True,
        true="A card that was picked up may be discarded in the same turn.",
        false="A card that was picked up may not be discarded in the same turn.",
        needs=[is_not("pickup", "none", "use", "whole_pile")],
    )
    knocking: Int8 = choice(Topic.DRAWING, Knocking.ANYONE, needs=[is_not("max_players", 2)])
    final_discard: Int8 = choice(
        Topic.DRAWING,
        FinalDiscard.REQUIRED,
        refuses={"none": [is_not("knocking", "never"), _PICKUPS, is_("start", "upcard")]},
    )
    table: Int8 = choice(Topic.LAYING_OFF, TableRule.FIXED)
    tax_above: Int8 = number(
        Topic.DRAWING,
        "When a player ends a turn with more than {} cards, the next takes one of them at random "
        "in place of a draw. Only those two see it.",
        default=0,
        within=(0, MAX_CARDS),
        unit=15,
        usual=(0, 0, 9, 13),
        special={0: "A large hand is not taxed."},
        needs=[  # a hand that is dealt too large, or can grow
            any_of(
                Below("tax_above", "hand_size"),
                is_not("knocking", "never"),
                is_("pickup", "whole_pile"),
                is_("table", "rob"),
                is_("final_discard", "none"),
            )
        ],
    )
    empty_stock: Int8 = choice(
        Topic.ENDING,
        EmptyStock.SHUFFLE,
        needs=[_DISCARDS],
        alike=[Alike(("end", "pickup_or_end"), [is_("pickup", "none")])],
    )
    hand_romme_waives_opening: Flag = flag(
        Topic.OPENING,
        default=False,
        true="A pure Hand-Rommé need not reach the opening's points.",
        false="A Hand-Rommé must reach the opening's points too.",
        needs=[any_of(_THRESHOLD, is_("opening_clean_run", True))],
    )
    hand_romme_doubles: Flag = flag(
        Topic.SCORING,
        default=False,
        true="A Hand-Rommé doubles the round's scores.",
        false="A Hand-Rommé doubles nothing.",
        needs=[is_not("scoring", "drov", "dskv", "melded")],
    )
    super_romme: Flag = flag(
        Topic.ENDING,
        default=False,
        true="In place of a draw, a player who has not opened may lay the whole hand in new melds "
        "and win: a Super-Rommé.",
        false="There is no Super-Rommé.",
    )
    scoring: Int8 = choice(
        Topic.SCORING,
        Scoring.PENALTY,
        refuses={"melded": [is_("lay_off_on", "any"), _FREE_TABLE]},
        readings={
            "transfer": "Under scoring = transfer, a round without a winner costs each player "
            "their hand."
        },
    )
    joker_penalty: Int16 = number(
        Topic.SCORING,
        "A joker left in the hand counts {}.",
        default=20,
        within=(0, 1000),
        unit=20,
        usual=(0, 20, 50),
        needs=[is_not("scoring", "melded"), _JOKERS],
    )
    going_out_bonus: Int16 = number(
        Topic.SCORING,
        "Where melded cards score, the winner gets {} more.",
        default=25,
        within=(0, 1000),
        unit=25,
        usual=(0, 25),
        needs=[is_("scoring", "melded")],
    )
    turn_limit: Int32 = number(
        Topic.ENDING,
        "A round ends without a winner after turn {}.",
        default=400,
        within=(1, 100_000),
        unit=400,
    )
    match_rounds: Int32 = number(
        Topic.SCORING,
        "A match ends after round {}, and the best total wins.",
        default=None,
        within=(1, 10_000),
        unit=20,
    )
    match_target: Int32 = number(
        Topic.SCORING,
        "A match ends with the round in which a total reaches {}, in penalties where only those "
        "are scored. The best total wins.",
        default=None,
        within=(1, 1_000_000),
        unit=500,
    )
    min_players: Int8 = number(
        Topic.DEALING, "A table has at least {} players.", default=2, within=(2, MAX_SEATS)
    )
    max_players: Int8 = number(
        Topic.DEALING, "A table has at most {} players.", default=MAX_SEATS, within=(2, MAX_SEATS)
    )
    opening_clean_run: Flag = flag(
        Topic.OPENING,
        default=False,
        true="The melds of an opening include a run without a joker.",
        false="An opening may be made of sets and runs alike.",
        readings={
            "true": "The run without a joker need not be the meld that reaches the opening's "
            "points, and whatever waives those points waives the run too."
        },
    )
    # A deck's points must stay below the planner's CARD_VALUE and the solver's CARD_COST.
    ace_penalty: Int8 = number(
        Topic.SCORING,
        "An ace left in the hand counts {}.",
        default=11,
        within=(0, 100),
        unit=11,
        usual=(1, 10, 11, 20, 25),
        needs=[is_not("scoring", "melded")],
    )
    unopened_penalty: Int16 = number(
        Topic.SCORING,
        "A player who has not opened counts {} in place of the hand.",
        default=0,
        within=(0, 1000),
        unit=100,
        usual=(0, 0, 50, 100),
        special={0: "A hand counts its cards, whether or not its player has opened."},
        needs=[is_("scoring", "penalty", "winner_takes", "transfer")],
        readings={
            "N": "A Hand-Rommé that doubles the scores also doubles the penalty for not having "
            "opened. A winner never pays it."
        },
    )
    cut_cards: Int8 = number(
        Topic.DEALING,
        "Before the deal, the player on the dealer's right sees {} of the deck's cards at random, "
        "and keeps the jokers among them in place of as many dealt cards. Everyone sees those.",
        default=0,
        within=(0, 3),
        unit=3,
        usual=(0, 0, 1, 3),
        special={0: "Nobody cuts for jokers."},
        needs=[_JOKERS],
        readings={
            "N": "Cards that are seen at the cut and not kept are shuffled back. Nobody keeps more "
            "jokers than a hand has cards."
        },
    )


OPTIONS = {name: one for name, one in vars(Options).items() if isinstance(one, Option)}
