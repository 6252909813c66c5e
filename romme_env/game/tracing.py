"""Tracing the melds of a fixed table back to those that they grew from."""

from collections.abc import Iterator

from romme_env.core.notation import Meld, write_meld
from romme_env.core.rules import Rules
from romme_env.engine.cards import RANKS, SUITS
from romme_env.engine.compiler import bits

# An old meld in the places of the meld that it became, and that meld.
Growth = tuple[Meld, Meld]


def matchings(
    rules: Rules, old: list[Meld], new: list[Meld]
) -> Iterator[tuple[list[Growth], list[Meld]]]:
    """Each way in which all old melds grew, with the melds that are then new."""
    if not old:
        yield [], new
        return
    for meld in dict.fromkeys(new):
        if growth := growth_of(rules, old[0], meld):
            rest = list(new)
            rest.remove(meld)
            for growths, others in matchings(rules, old[1:], rest):
                yield [growth, *growths], others


def growth_of(rules: Rules, old: Meld, new: Meld) -> Growth | None:
    if (old.is_run, old.line) != (new.is_run, new.line):
        return None
    if not old.is_run and write_meld(old, rules) == write_meld(new, rules):
        return old, old
    after = new._replace(owner=old.owner)
    if not old.is_run and rules.set_joker == "open":
        naturals = _natural_suits(old), _natural_suits(new)
        grows = all(before <= now for before, now in zip(*naturals, strict=True))
        if not grows or bits.count(new.places) < bits.count(old.places):
            return None
        return _open_set_within(old, new), after
    options = [
        before
        for before in (_shifted(old) if old.is_run else _with_twins_exchanged(old))
        if before.places & ~new.places == 0 and before.places & ~before.wild & new.wild == 0
    ]
    if not options:
        return None
    return min(options, key=lambda before: bits.count(before.wild & ~new.wild)), after


def _natural_suits(meld: Meld) -> list[int]:
    naturals = meld.places & ~meld.wild
    return [bits.has(naturals, suit) + bits.has(naturals, suit + SUITS) for suit in range(SUITS)]


def _open_set_within(old: Meld, new: Meld) -> Meld:
    """The engine places open jokers itself, and needs only their number."""
    naturals = sum(
        (1 if copies == 1 else 1 | 1 << SUITS) << suit
        for suit, copies in enumerate(_natural_suits(old))
        if copies
    )
    wild = bits.lowest_few(new.places & ~naturals, bits.count(old.wild))
    return old._replace(places=naturals | wild, wild=wild)


def _shifted(run: Meld) -> list[Meld]:
    return [run, run._replace(places=run.places << RANKS, wild=run.wild << RANKS)]


def _with_twins_exchanged(meld: Meld) -> Iterator[Meld]:
    def exchange(places: int, suits: int) -> int:
        both = suits | suits << SUITS
        return (places & ~both) | ((places & suits) << SUITS) | ((places >> SUITS) & suits)

    for suits in range(1 << SUITS):
        yield meld._replace(places=exchange(meld.places, suits), wild=exchange(meld.wild, suits))
