"""Whether a layout holds an opening.

A finished table does not show in which order its cards were laid, so every order is tried.
"""

from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

from .cards import JOKER, subsets, without
from .layouts import Layout
from .melds import Meld, Slot, cards_of, cores, is_set, jokers_in, slot_points
from .situation import Situation

Placed = tuple[Slot, Meld]


class Reading(NamedTuple):
    """One account of how an opening turn went."""

    opening: tuple[Meld, ...]  # as first laid
    further: tuple[Meld, ...]  # new melds laid after the opening
    counted_lay_offs: tuple[Placed, ...]


def countable_lay_offs(laid_off: list[Placed], options: dict) -> list[tuple[Placed, ...]]:
    """A joker may be left out of the count, since it may be one freed after the opening."""
    if not options["opening_lay_offs_count"]:
        return [()]
    naturals = tuple(placed for placed in laid_off if placed[0].card != JOKER)
    jokers = tuple(placed for placed in laid_off if placed[0].card == JOKER)
    return [naturals + some for some in subsets(jokers)]


def readings(layout: Layout, now: Situation) -> Iterator[Reading]:
    """Each new meld is a further meld (None), or grew from an opening meld by lay-offs."""
    roles = [
        [meld, None, *(without(cores(meld, now.options), [meld]) if now.may_lay_off else ())]
        for meld in layout.new_melds
    ]
    on_old_melds = [(slot, old.finished) for old in layout.changes for slot in old.laid_off]
    for chosen in product(*roles):
        pairs = list(zip(chosen, layout.new_melds, strict=True))
        opening = tuple(core for core, _ in pairs if core)
        further = tuple(meld for core, meld in pairs if not core)
        on_opening = [(slot, meld) for core, meld in pairs if core for slot in without(meld, core)]
        if opening:
            for counted in countable_lay_offs(on_old_melds + on_opening, now.options):
                yield Reading(opening, further, counted)


def points(placed: list[Placed], freed: int, now: Situation) -> int:
    options = now.options
    values = [
        (slot.card, slot_points(slot, meld, options))
        for slot, meld in placed
        if slot.card != JOKER or options["opening_jokers"] == "count"
    ]
    if options["opening_pickup_counts"] or now.picked is None:
        return sum(value for _, value in values)
    copies = now.held.count(now.picked)
    if now.picked == JOKER and options["swap_from"] != "after_opening":
        copies += freed
    like_picked = sorted((value for card, value in values if card == now.picked), reverse=True)
    return sum(value for card, value in values if card != now.picked) + sum(like_picked[:copies])


def reaches_threshold(reading: Reading, freed: int, now: Situation) -> bool:
    options = now.options
    if options["opening_points"] == 0:
        return True
    if options["opening_jokers"] == "forbidden" and jokers_in(*reading.opening):
        return False
    melds = [[(slot, meld) for slot in meld] for meld in reading.opening]
    sums = melds if options["opening_melds"] == "single" else [list(chain(*melds))]
    best = max(points([*placed, *reading.counted_lay_offs], freed, now) for placed in sums)
    return best >= options["opening_points"]


def is_clean_run(meld: Meld) -> bool:
    return not is_set(meld) and not jokers_in(meld)


def freed_jokers_return(freed: int, placed: int, in_new_melds: int, options: dict) -> bool:
    """`placed` and `in_new_melds` count the jokers laid once the swaps were made."""
    room = {"keep": freed, "replay": placed, "new_meld": in_new_melds}
    return freed <= room[options["freed_joker"]]


def swaps_in_time(reading: Reading, layout: Layout, now: Situation) -> bool:
    placed = jokers_in(layout.laid_off, *layout.new_melds)
    in_new_melds = jokers_in(*reading.further)
    if now.options["swap_from"] == "after_opening":
        counted = tuple(slot for slot, _ in reading.counted_lay_offs)
        before_swaps = jokers_in(counted, *reading.opening)
        if before_swaps > now.hand.count(JOKER):
            return False
        placed -= before_swaps
    else:
        in_new_melds += jokers_in(*reading.opening)
    return freed_jokers_return(layout.freed, placed, in_new_melds, now.options)


def melds_the_pickup(reading: Reading, freed: int, now: Situation) -> bool:
    if not now.must_use_pickup:
        return True
    needed = 1
    if now.picked == JOKER and now.options["freed_joker"] == "new_meld":
        needed += freed
    return cards_of(*reading.opening, *reading.further).count(now.picked) >= needed


def opens(layout: Layout, now: Situation) -> bool:
    return any(
        swaps_in_time(reading, layout, now)
        and melds_the_pickup(reading, layout.freed, now)
        and (not now.options["opening_clean_run"] or any(map(is_clean_run, reading.opening)))
        and reaches_threshold(reading, layout.freed, now)
        for reading in readings(layout, now)
    )
