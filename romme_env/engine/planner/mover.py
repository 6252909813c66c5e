"""The player whose turn is being planned, and the ways in which a turn may end."""

from romme_env.engine.cards import JOKER, NO_CARD, Counts, clear_counts, copy_counts, total
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Flag, Int8, Int64, Record
from romme_env.engine.compiler.vectors import at_least
from romme_env.engine.options import (
    FinalDiscard,
    JokerDiscard,
    LastCardPickup,
    LayOffFrom,
    Options,
    Pickup,
)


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
    standing_melds: Int8  # how many lay there before the turn
    # Restraints that a strategy, and never a rule, puts on the turn:
    keeps_jokers: Flag
    only_new_melds: Flag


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
def ready(mover: Mover, rules: Options, hand: Array, opened: bool, first_round: bool) -> None:
    """A player with this hand who has picked nothing up."""
    set_hand(mover, hand)
    mover.opened = mover.opened_earlier = opened
    mover.may_play = rules.first_round_melds or not first_round
    mover.may_lay_off = opened or rules.lay_off_from == LayOffFrom.OPENING_TURN
    mover.may_go_out = True
    mover.picked, mover.cards_to_come = NO_CARD, 0
    mover.must_use = mover.owes_first_meld = mover.keeps_jokers = mover.only_new_melds = False


@compiled
def pick_up(mover: Mover, rules: Options, card: int, pile_size: int) -> None:
    if rules.last_card_pickup == LastCardPickup.NOT_TO_GO_OUT:
        mover.may_go_out = total(mover.hand) > 1
    mover.hand[card] += 1
    mover.picked = card
    mover.owes_first_meld = rules.pickup == Pickup.WHOLE_PILE
    mover.cards_to_come = pile_size - 1 if mover.owes_first_meld else 0
    mover.must_use = rules.pickup != Pickup.FREE
    if rules.pickup == Pickup.TO_OPEN:
        mover.must_use = not mover.opened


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
def owes_pickup(mover: Mover) -> bool:
    return mover.must_use and mover.played[mover.picked] == 0


@compiled
def barred_discards(rules: Options, mover: Mover, going_out: bool) -> int:
    barred = 0
    if not rules.rediscard and mover.picked != NO_CARD and mover.hand[mover.picked] == 1:
        barred |= 1 << mover.picked
    jokers_stay = rules.joker_discard == JokerDiscard.LAST_CARD and not going_out
    if jokers_stay and total(mover.hand) > mover.hand[JOKER]:
        barred |= 1 << JOKER
    return barred


@compiled
def discardable(rules: Options, mover: Mover, kinds: int, cards: int) -> int:
    """Which of these kinds may be discarded from a hand of so many cards."""
    if rules.final_discard == FinalDiscard.NONE or (cards == 1 and not mover.may_go_out):
        return 0
    return kinds & ~barred_discards(rules, mover, cards == 1)


@compiled
def may_end_without_discard(rules: Options, mover: Mover, cards: int) -> bool:
    if rules.final_discard == FinalDiscard.OPTIONAL:
        return cards == 0 and mover.may_go_out
    return rules.final_discard == FinalDiscard.NONE


@compiled
def can_end(rules: Options, mover: Mover, kinds: int, cards: int) -> bool:
    if may_end_without_discard(rules, mover, cards):
        return True
    return discardable(rules, mover, kinds, cards) != 0


@compiled
def most_left_to_go_out(rules: Options) -> int:
    return 0 if rules.final_discard == FinalDiscard.NONE else 1


@compiled
def goes_out(rules: Options, mover: Mover) -> bool:
    return cards_left(mover) <= most_left_to_go_out(rules)
