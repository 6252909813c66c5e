"""Moves in words, as `romme play` takes them."""

from collections import Counter
from collections.abc import Iterable

from romme_env import Game, Rules, View, action_name
from romme_env.core import actions
from romme_env.core.notation import read_meld, write_meld

ENDING_WORDS = {
    "went_out": "went out",
    "hand_romme": "went out with a Hand-Rommé",
    "pure_hand_romme": "went out with a pure Hand-Rommé",
    "super_romme": "went out with a Super-Rommé",
    "empty_stock": "The stock ran out, so nobody won",
    "turn_limit": "The turn limit was reached, so nobody won",
}


def is_mark(action: int) -> bool:
    return actions.PLAY <= action < actions.DISCARD


def narrate(action: int, before: View, after: View) -> list[str]:
    """What everyone sees of an action, which is nothing for a mark."""
    if is_mark(action):
        return []
    if action == actions.PICKUP:
        return [f"pick up {before.pile[-1]}"]
    if action == actions.KNOCK:
        return [f"knock for {before.pile[-1]}"]
    if action < actions.SUPER_ROMME:
        return ["take the tax" if is_tax(action, before, after) else action_name(action)]
    if action == actions.SUPER_ROMME:
        return [f"super-romme with {' and '.join(after.table[len(before.table) :])}"]
    steps = laying_steps(before.table, after.table, before.rules)
    if action == actions.END and after.turn == before.turn:
        return steps  # the first meld of a whole pile
    return [*steps, action_name(action)]


def narrate_line(game: Game, line: Iterable[int]) -> list[str]:
    """Takes the actions of the seat to move."""
    seat, steps = game.to_move, []
    for action in line:
        before = game.view(seat)
        game.step(action)
        steps += narrate(action, before, game.view(seat))
    return steps


def is_tax(action: int, before: View, after: View) -> bool:
    payer = before.to_move - 1
    return action == actions.DRAW and after.hand_sizes[payer] < before.hand_sizes[payer]


def ending_in_words(game: Game, names: list[str]) -> str:
    """`names` are by seat."""
    words = ENDING_WORDS[str(game.ending)]
    return words if game.winner is None else f"{names[game.winner]} {words}"


def told_apart(names: list[str]) -> list[str]:
    """Numbers the players who share a name."""
    return [
        f"{name} {names[: place + 1].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def laying_steps(old: list[str], new: list[str], rules: Rules) -> list[str]:
    """In an order in which each step has the cards that it needs."""
    grown, broken, fresh = _trace(old, new, rules)
    swaps, additions = [], []
    for before, after in grown:
        swapped, between = _swapped(before, after, rules)
        if swapped:
            swaps.append(f"swap {' '.join(swapped)} in {before}")
        if added := _without(after.split(), between.split()):
            additions.append(f"add {' '.join(added)} to {between}")
    kept = _without(cards_of(old), cards_of(new))
    return [
        *(f"break up {meld}" for meld in broken),
        *swaps,
        *(f"meld {meld}" for meld in fresh),
        *additions,
        *([f"keep {' '.join(kept)}"] if kept else []),
    ]


def cards_of(melds: Iterable[str]) -> list[str]:
    """As they would lie in a hand, where a joker stands for nothing."""
    return ["*" if word[0] == "*" else word for meld in melds for word in meld.split()]


def _trace(
    old: list[str], new: list[str], rules: Rules
) -> tuple[list[tuple[str, str]], list[str], list[str]]:
    """The melds that grew with what they became, those broken up, and the new ones."""
    if rules.table == "fixed":  # the engine keeps the melds in their order
        return list(zip(old, new, strict=False)), [], new[len(old) :]
    grown, broken, fresh = [], [], _without(new, old)
    for meld in _without(old, new):
        if larger := next((one for one in fresh if not _without(meld.split(), one.split())), None):
            grown.append((meld, larger))
            fresh.remove(larger)
        else:
            broken.append(meld)
    return grown, broken, fresh


def _swapped(before: str, after: str, rules: Rules) -> tuple[list[str], str]:
    """The cards that freed a joker, and the meld with nothing else changed."""
    words, cards = before.split(), []
    naturals = [word for word in _without(after.split(), words) if word[0] != "*"]
    for joker in _without(words, after.split()):
        cards.append(joker[1:] if joker[1:] in naturals else naturals[0])
        naturals.remove(cards[-1])
        words[words.index(joker)] = cards[-1]
    return cards, write_meld(read_meld(" ".join(words), rules), rules) if cards else before


def _without(these: list[str], those: list[str]) -> list[str]:
    return list((Counter(these) - Counter(those)).elements())
