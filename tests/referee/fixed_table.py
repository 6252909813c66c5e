"""Which layouts the mover may lay."""

from collections.abc import Iterator
from typing import NamedTuple

from .cards import Cards, without
from .layouts import Change, Layout, layouts
from .melds import is_set, jokers_in
from .opening import freed_jokers_return, opens
from .situation import Situation


class Move(NamedTuple):
    """The net marks of a turn."""

    played: Cards
    taken: Cards
    must_go_out: bool = False  # legal only as a Hand-Rommé


def needs_four_cards(change: Change, options: dict) -> bool:
    gives_up_joker = bool(change.swapped_in)
    return gives_up_joker and options["set_swap"] == "four_cards" and is_set(change.finished)


def sets_may_give_up_jokers(layout: Layout, options: dict) -> bool:
    return all(len(old.finished) >= 4 for old in layout.changes if needs_four_cards(old, options))


def only_fills_sets(layout: Layout, options: dict) -> bool:
    """Where lay-offs are barred, a set may still be filled to four for the sake of a swap."""
    return all(
        options["swap_from"] != "after_opening"
        and needs_four_cards(change, options)
        and len(change.finished) == 4
        and not jokers_in(change.laid_off)
        for change in layout.changes
        if change.laid_off
    )


def replays_freed_jokers(layout: Layout, options: dict) -> bool:
    in_new_melds = jokers_in(*layout.new_melds)
    placed = in_new_melds + jokers_in(layout.laid_off)
    return freed_jokers_return(layout.freed, placed, in_new_melds, options)


def legal_without_opening(layout: Layout, now: Situation) -> bool:
    options = now.options
    if now.must_use_pickup:
        return False
    return layout.is_pure or (
        options["swap_from"] == "any_time"
        and only_fills_sets(layout, options)
        and replays_freed_jokers(layout, options)
    )


def is_legal(layout: Layout, now: Situation) -> bool:
    if not sets_may_give_up_jokers(layout, now.options):
        return False
    if now.opened:
        return replays_freed_jokers(layout, now.options)
    if not layout.new_melds:
        return legal_without_opening(layout, now)
    return (now.may_lay_off or only_fills_sets(layout, now.options)) and opens(layout, now)


def threshold_is_waived(layout: Layout, options: dict) -> bool:
    return options["hand_romme_waives_opening"] and layout.is_pure and bool(layout.new_melds)


def legal_layouts(now: Situation) -> Iterator[tuple[Layout, Move]]:
    for layout in layouts(now):
        legal = is_legal(layout, now)
        if legal or threshold_is_waived(layout, now.options):
            played, taken = without(now.hand, layout.rest), without(layout.rest, now.hand)
            yield layout, Move(played, taken, must_go_out=not legal)
