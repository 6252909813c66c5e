"""The player whose turn is being planned, and the checks of single marks and of endings."""

from enum import IntEnum

from romme_env.engine.cards import JOKER, NO_CARD, Counts, clear_counts, copy_counts, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int64, Record
from romme_env.engine.compiler.vectors import at_least
from romme_env.engine.melds import jokers_stay
from romme_env.engine.options import (
    FinalDiscard,
    JokerDiscard,
    LastCardPickup,
    LayOffFrom,
    Options,
    Pickup,
    TableRule,
)
from romme_env.engine.pile import must_use_pickup
from romme_env.engine.refusals import Refusal


class Restraint(IntEnum):
    """What a way of playing, and never a rule, bars from a turn. Each is a bit."""

    KEEPS_JOKERS = 1  # compact observations store these values
    KEEPS_LAST_JOKER = 2
    NO_NEW_MELDS = 4  # and so no opening
    NO_LAY_OFFS = 8
    NO_SWAPS = 16


ONLY_NEW_MELDS = Restraint.NO_LAY_OFFS | Restraint.NO_SWAPS


class Mover(Record):
    hand: Counts  # after the draw, marked cards included
    played: Counts
    taken: Counts
    seat: Int8
    opened: Flag
    opened_earlier: Flag  # differs from `opened` after the first meld of a whole pile
    may_play: Flag
    may_lay_off: Flag  # provided that the player has opened by the end of the turn
    may_go_out: Flag
    picked: Int8  # the card from the pile, or NO_CARD
    must_use: Flag  # the picked card
    owes_first_meld: Flag  # of a whole pile
    cards_to_come: Int8  # the rest of that pile
    pile_gain: Int8  # what that rest has added to the hand, less the first meld
    standing_melds: Int8  # how many lay there before the turn
    restraints: Int8


class Choices(Record):
    """What may follow the marks so far."""

    play: Int64  # a bit for each card
    take: Int64
    complete: Flag  # the marks can be laid as they are
    can_improve: Flag  # `play-best` would mark something


@compiled
def set_hand(mover: Mover, hand: Array) -> None:
    copy_counts(hand, mover.hand)
    clear_counts(mover.played)
    clear_counts(mover.taken)


@compiled
def may_lay_off(rules: Options, opened: bool) -> bool:
    return opened or rules.lay_off_from == LayOffFrom.OPENING_TURN


@compiled
def ready(mover: Mover, rules: Options, hand: Array, opened: bool, first_round: bool) -> None:
    """A player with this hand who has picked nothing up."""
    set_hand(mover, hand)
    mover.opened = mover.opened_earlier = opened
    mover.may_play = rules.first_round_melds or not first_round
    mover.may_lay_off = may_lay_off(rules, opened)
    mover.may_go_out = True
    mover.picked, mover.cards_to_come = NO_CARD, 0
    mover.must_use = mover.owes_first_meld = False
    mover.pile_gain = mover.restraints = 0


@compiled
def pick_up(mover: Mover, rules: Options, card: int, pile_size: int) -> None:
    if rules.last_card_pickup == LastCardPickup.NOT_TO_GO_OUT:
        mover.may_go_out = total(mover.hand) > 1
    mover.hand[card] += 1
    mover.picked = card
    mover.owes_first_meld = rules.pickup == Pickup.WHOLE_PILE
    mover.cards_to_come = pile_size - 1 if mover.owes_first_meld else 0
    mover.must_use = must_use_pickup(rules, mover.opened)


@compiled
def is_restrained(mover: Mover, restraint: Restraint) -> bool:
    return mover.restraints & restraint.value != 0


@compiled
def grows_old_melds(mover: Mover) -> bool:
    return mover.may_lay_off and not is_restrained(mover, Restraint.NO_LAY_OFFS)


@compiled
def swaps_jokers(rules: Options, mover: Mover) -> bool:
    is_barred = jokers_stay(rules) or is_restrained(mover, Restraint.NO_SWAPS)
    return rules.table == TableRule.FIXED and not is_barred


@compiled
def most_jokers(mover: Mover) -> int:
    """That the turn may put on the table, less those that it takes from there."""
    marked = mover.played[JOKER] - mover.taken[JOKER]
    if mover.taken[JOKER] or is_restrained(mover, Restraint.KEEPS_JOKERS):
        return marked
    kept = 1 if is_restrained(mover, Restraint.KEEPS_LAST_JOKER) else 0
    return max(mover.hand[JOKER] - kept, marked)


@compiled
def has_marks(mover: Mover) -> bool:
    return total(mover.played) + total(mover.taken) > 0


@compiled
def cards_left(mover: Mover) -> int:
    """The size of the hand once the marks are laid."""
    return total(mover.hand) - total(mover.played) + total(mover.taken)


@compiled
def kinds_left(mover: Mover) -> int:
    unplayed = at_least(mover.hand, 1) & ~at_least(mover.played, 1)
    unplayed |= at_least(mover.hand, 2) & ~at_least(mover.played, 2)
    jokers = 1 << JOKER if mover.hand[JOKER] > mover.played[JOKER] else 0
    return unplayed | jokers | at_least(mover.taken, 1)


@compiled
def play_refusal(mover: Mover, card: int) -> Refusal:
    if mover.hand[card] <= mover.played[card]:
        return Refusal.NOT_IN_HAND
    if not mover.may_play:
        return Refusal.FIRST_ROUND
    return Refusal.MARKS_ARE_NET if mover.taken[card] else Refusal.NONE


@compiled
def take_refusal(rules: Options, mover: Mover, card: int) -> Refusal:
    is_swap = card == JOKER and rules.table == TableRule.FIXED
    if not (is_swap or rules.table == TableRule.ROB):
        return Refusal.STAYS_ON_TABLE
    if jokers_stay(rules):
        return Refusal.NO_SWAPS
    if not mover.may_play:
        return Refusal.FIRST_ROUND
    return Refusal.MARKS_ARE_NET if mover.played[card] else Refusal.NONE


@compiled
def laying_refusal(mover: Mover) -> Refusal:
    """Of the marks as a whole, whatever melds they make."""
    is_owed = mover.must_use and mover.played[mover.picked] == 0
    return Refusal.PICKUP_UNPLAYED if is_owed else Refusal.NONE


@compiled
def discarding_refusal(rules: Options, mover: Mover, cards: int) -> Refusal:
    """Of any discard from a hand of so many cards."""
    if rules.final_discard == FinalDiscard.NONE:
        return Refusal.NO_DISCARDS
    return Refusal.MAY_NOT_GO_OUT if cards <= 1 and not mover.may_go_out else Refusal.NONE


@compiled
def discard_ban(rules: Options, mover: Mover, card: int, going_out: bool) -> Refusal:
    if not rules.rediscard and card == mover.picked and mover.hand[card] == 1:
        return Refusal.REDISCARD
    is_barred = rules.joker_discard == JokerDiscard.LAST_CARD and not going_out
    if card == JOKER and is_barred and total(mover.hand) > mover.hand[JOKER]:
        return Refusal.JOKER_DISCARD
    return Refusal.NONE


@compiled
def barred_discards(rules: Options, mover: Mover, going_out: bool) -> int:
    """Only a joker and the picked-up card can be under a ban."""
    barred = 0
    for card in (bits.wide(mover.picked), bits.wide(JOKER)):
        if card != NO_CARD and discard_ban(rules, mover, card, going_out) != Refusal.NONE:
            barred |= 1 << card
    return barred


@compiled
def discardable(rules: Options, mover: Mover, kinds: int, cards: int) -> int:
    """Which of these kinds may be discarded from a hand of so many cards."""
    if discarding_refusal(rules, mover, cards) != Refusal.NONE:
        return 0
    return kinds & ~barred_discards(rules, mover, cards == 1)


@compiled
def end_refusal(rules: Options, mover: Mover, cards: int) -> Refusal:
    """Of ending the turn with so many cards, and no discard."""
    if rules.final_discard == FinalDiscard.NONE:
        return Refusal.NONE
    if cards <= 1 and not mover.may_go_out:
        return Refusal.MAY_NOT_GO_OUT
    if cards > 0:
        return Refusal.DISCARD_OWED
    return Refusal.NO_CARD_KEPT if rules.final_discard == FinalDiscard.REQUIRED else Refusal.NONE


@compiled
def can_end(rules: Options, mover: Mover, kinds: int, cards: int) -> bool:
    if end_refusal(rules, mover, cards) == Refusal.NONE:
        return True
    return discardable(rules, mover, kinds, cards) != 0


@compiled
def most_left_to_go_out(rules: Options) -> int:
    return 0 if rules.final_discard == FinalDiscard.NONE else 1


@compiled
def ends_round(rules: Options, mover: Mover, left: int) -> bool:
    """Whether the turn wins the round, if its marks leave so many cards."""
    return mover.may_go_out and mover.cards_to_come == 0 and left <= most_left_to_go_out(rules)


@compiled
def goes_out(rules: Options, mover: Mover) -> bool:
    return cards_left(mover) <= most_left_to_go_out(rules)
