"""The questions that the search is asked."""

from romme_env.engine.cards import JOKER, MAX_JOKERS, NO_CARD, naturals_with, total
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Options
from romme_env.engine.planner.mover import Mover, most_jokers, most_left_to_go_out
from romme_env.engine.planner.plan import CARD_VALUE, NO_VALUE, Goal


@compiled
def aim_within(goal: Goal, mover: Mover, cards: Array) -> None:
    """Any legal use of some of these cards, whatever the marks and the discard."""
    goal.have_once, goal.have_twice = naturals_with(cards, 1), naturals_with(cards, 2)
    goal.need_once = goal.need_twice = 0
    goal.least_jokers, goal.most_jokers = -MAX_JOKERS, cards[JOKER]
    goal.own_jokers = mover.hand[JOKER]
    goal.countable_picked = 0 if mover.picked == NO_CARD else mover.hand[mover.picked] - 1
    goal.opening = not mover.opened
    goal.must_open = mover.must_use
    goal.pure = goal.must_end = False
    goal.beat = NO_VALUE


@compiled
def aim_at_marks(goal: Goal, mover: Mover) -> None:
    """The marks and nothing else."""
    aim_within(goal, mover, mover.played)
    goal.need_once, goal.need_twice = goal.have_once, goal.have_twice
    goal.least_jokers = goal.most_jokers = mover.played[JOKER] - mover.taken[JOKER]


@compiled
def aim_beyond_marks(goal: Goal, mover: Mover) -> None:
    """Any whole turn that contains the marks."""
    aim_within(goal, mover, mover.hand)
    goal.hand_once, goal.hand_twice, goal.must_end = goal.have_once, goal.have_twice, True
    goal.need_once, goal.need_twice = naturals_with(mover.played, 1), naturals_with(mover.played, 2)
    if mover.played[JOKER]:
        goal.least_jokers = mover.played[JOKER]
    goal.most_jokers = most_jokers(mover)
    if mover.must_use and mover.picked == JOKER:
        goal.least_jokers = max(goal.least_jokers, 1)
    elif mover.must_use:
        goal.need_once |= 1 << mover.picked


@compiled
def waive_opening(goal: Goal) -> None:
    """Only new melds, and no threshold or clean run."""
    goal.opening, goal.pure = False, True


@compiled
def demand_going_out(goal: Goal, rules: Options, mover: Mover) -> None:
    cards = max(total(mover.hand) - most_left_to_go_out(rules), 1)
    goal.beat = max(goal.beat, cards * CARD_VALUE - 1)
