"""Melds from cards that a person names in any order. A word is a card or a joker, such as *7H."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from romme_env import InputError, Rules
from romme_env.core.cards import RANK_NAMES, RANKS, SUIT_NAMES
from romme_env.core.language import tr
from romme_env.core.notation import read_meld, write_meld


def new_meld(words: list[str], rules: Rules) -> str:
    """The order given counts where it makes a meld, since it places the jokers."""
    try:
        return _checked(words, rules)
    except InputError:
        if not (orders := list(_orders(words, rules))):
            raise
    return _only_meld(orders, rules)


def extended(meld: str, words: list[str], rules: Rules) -> str | None:
    """None if the cards have no place there. If they have one that a rule forbids, it raises."""
    orders = _orders_around(meld, words, rules)
    return _only_meld(orders, rules) if orders else None


def readings(meld: str, words: list[str], rules: Rules) -> list[str]:
    """Every meld that these cards make when they join a meld, which may be empty."""
    return _melds_among(_orders_around(meld, words, rules), rules)


def swapped(meld: str, words: list[str], rules: Rules) -> str | None:
    """The one meld of `swaps`, or None."""
    melds = swaps(meld, words, rules)
    return _only_meld([one.split() for one in melds], rules) if melds else None


def swaps(meld: str, words: list[str], rules: Rules) -> list[str]:
    """Every meld in which each card frees a joker if it can, and the others are laid off."""
    if rules.table == "fixed" and rules.swap_from == "never":
        return []
    slots, rest = meld.split(), []
    for word in words:
        jokers = [slot for slot in slots if slot in (f"*{word}", f"*{_rank(word)}")]
        if jokers and word[0] != "*":
            slots[slots.index(jokers[0])] = word
        else:
            rest.append(word)
    freed = meld_or_none(slots, rules) if len(rest) < len(words) else None
    if freed is None:
        return []
    return readings(freed, rest, rules) if rest else [freed]


def remainder(meld: str, words: list[str], rules: Rules) -> list[str] | None:
    """The melds that stay once these cards are gone. None if the meld lacks one of them."""
    left: list[str] = meld.split()
    for word in words:
        found = [at for at, one in enumerate(left) if word in (one, one[:1])]
        if not found:
            return None
        left[found[0]] = "/"
    is_run = read_meld(meld, rules).is_run
    pieces = " ".join(left).split("/") if is_run else [" ".join(left).replace("/", "")]
    return [piece for text in pieces if (piece := meld_or_none(text.split(), rules))]


def meld_or_none(words: list[str], rules: Rules) -> str | None:
    try:
        return _checked(words, rules)
    except InputError:
        return None


def _checked(words: list[str], rules: Rules) -> str:
    return write_meld(read_meld(" ".join(words), rules), rules)


def _melds_among(orders: list[list[str]], rules: Rules) -> list[str]:
    # Runs of all thirteen cards differ in their first card alone, which makes no difference.
    melds = {
        tuple(sorted(meld.split())): meld
        for order in reversed(orders)
        if (meld := meld_or_none(order, rules))
    }
    return list(reversed(melds.values()))


def _only_meld(orders: list[list[str]], rules: Rules) -> str:
    melds = _melds_among(orders, rules)
    if len(melds) > 1:
        raise InputError(
            tr("say what each joker stands for: {melds}", melds=tr(" or ").join(melds))
        )
    return melds[0] if melds else _checked(orders[0], rules)


def _orders_around(meld: str, words: list[str], rules: Rules) -> list[list[str]]:
    orders = _orders([*meld.split(), *words], rules)
    return [order for order in orders if not meld or f" {meld} " in f" {' '.join(order)} "]


def _orders(words: list[str], rules: Rules) -> Iterator[list[str]]:
    """The cards as each set and as each run, with every joker named. No rule is checked."""
    named = {_rank(word): word for word in words if word != "*"}
    suits = {word[-1] for word in named.values()}
    if len(named) == 1:
        (rank,) = named
        declarable = SUIT_NAMES if rules.set_joker == "declared" else [""]
        for declared in combinations_with_replacement(declarable, words.count("*")):
            yield [
                *(word for word in words if word != "*"),
                *(f"*{rank}{suit}" for suit in declared),
            ]
    is_one_suit = len(suits) == 1 and suits <= set(SUIT_NAMES)
    if is_one_suit and len(named) + words.count("*") == len(words) <= RANKS:
        (suit,) = suits
        for first in range(RANKS):
            ranks = (RANK_NAMES * 2)[first : first + len(words)]
            if named.keys() <= set(ranks):
                yield [named.get(rank, f"*{rank}{suit}") for rank in ranks]


def _rank(word: str) -> str:
    return word.removeprefix("*").rstrip(SUIT_NAMES)
