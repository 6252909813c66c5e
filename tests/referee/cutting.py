"""The cut before the deal."""

from math import comb


def cutting_seat(options: dict, players: int) -> int:
    """Seats count clockwise from the player who begins."""
    clockwise = ["dealer", *["other"] * (players - 2), "cutter"]
    if options["start"] != "dealer_extra_card":
        clockwise.append(clockwise.pop(0))
    return clockwise.index("cutter")


def chances_to_keep(options: dict) -> list[float]:
    """For each number of jokers."""
    seen, jokers = options["cut_cards"], options["jokers"]
    chances = [0.0] * (min(seen, options["hand_size"]) + 1)
    for found in range(seen + 1):
        ways = comb(jokers, found) * comb(104, seen - found)
        chances[min(found, options["hand_size"])] += ways / comb(104 + jokers, seen)
    return chances
