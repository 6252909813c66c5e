"""What a bot keeps in its hand although it could lay it.

Each hold lasts for a number of the bot's own turns. All of them end when an opponent has only a
few cards left, or when the round is about to end on an empty stock or at the turn limit.
"""

from enum import IntEnum

from romme_env.engine.bots.strategy import Strategy
from romme_env.engine.chance import refills_stock
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.observe.seat_view import View, fewest_cards
from romme_env.engine.planner.mover import ONLY_NEW_MELDS, Mover, Restraint

NEARLY_OUT = 3  # cards


class Hold(IntEnum):
    JOKERS = 1
    LAY_OFFS = 2
    EVERYTHING = 4


@compiled
def current_hold(bot: Strategy, view: View) -> int:
    turns = own_turns(view)
    hold = 0
    if turns < bot.hold_jokers:
        hold |= Hold.JOKERS.value
    if turns < bot.hold_lay_offs:
        hold |= Hold.LAY_OFFS.value
    if view.mover.opened_earlier:
        waits = turns < bot.hold_melds
    else:
        waits = turns < bot.open_after or bot.wait_for_hand_romme
    if waits:
        hold |= Hold.EVERYTHING.value
    return 0 if hold and end_is_near(bot, view) else hold


@compiled
def restrain(mover: Mover, hold: int) -> None:
    if hold & Hold.JOKERS.value:
        mover.restraints |= Restraint.KEEPS_JOKERS.value
    if hold & Hold.LAY_OFFS.value:
        mover.restraints |= ONLY_NEW_MELDS
    mover.may_play = mover.may_play and hold & Hold.EVERYTHING.value == 0


@compiled
def own_turns(view: View) -> int:
    return view.turn // view.seats


@compiled
def end_is_near(bot: Strategy, view: View) -> bool:
    is_ending = stock_is_ending(view) or is_last_turn(view)
    return bot.give_up > 0 and (is_ending or fewest_cards(view) <= bot.give_up)


@compiled
def is_last_turn(view: View) -> bool:
    return view.turn + view.seats >= view.rules.turn_limit


@compiled
def stock_is_ending(view: View) -> bool:
    return view.stock_size < view.seats and not refills_stock(view.rules)
