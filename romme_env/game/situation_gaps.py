"""What a situation leaves out, filled in as its writer must have meant it, or else questioned."""

import warnings

from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.core.language import tr
from romme_env.core.notation import Meld, meld_cards, read_meld
from romme_env.core.rules import Rules
from romme_env.game.situation_format import OpponentKeys, SeatKeys, SituationKeys


def owned_melds(given: SituationKeys, opponents: list[OpponentKeys], rules: Rules) -> list[Meld]:
    """A meld without an owner goes to the opponent who most lacks cards that are accounted for."""
    with naming("table"):
        melds = [read_meld(meld.cards, rules) for meld in given.table]
        owners = [
            None if meld.owner is None else whole_number("an owner", meld.owner, 0, len(opponents))
            for meld in given.table
        ]

    def claim(seat: int) -> tuple[bool, int]:
        keys = opponents[seat - 1]
        laid = sum(len(meld_cards(m)) for m, one in zip(melds, owners, strict=True) if one == seat)
        missing = 0 if keys.cards is None else rules.hand_size - keys.cards - laid
        has_opened = _said_to_have_opened(keys, keys.cards, rules)
        if has_opened is None:
            return keys.cards is None or laid > 0, 0
        return has_opened, 1000 * (has_opened and not laid) + missing + 100

    for at in [at for at, owner in enumerate(owners) if owner is None]:
        owners[at] = max(range(1, len(opponents) + 1), key=claim)
    return [meld._replace(owner=one or 0) for meld, one in zip(melds, owners, strict=True)]


def has_opened(keys: SeatKeys, cards: int | None, owns_meld: bool, rules: Rules) -> bool:
    said = _said_to_have_opened(keys, cards, rules)
    return owns_meld if said is None else said


def has_drawn(given: SituationKeys, cards: int, opened: bool, rules: Rules) -> bool:
    """Before the opening, a hand has one card too many after the draw. A knock adds two."""
    if given.drawn is not None:
        return given.drawn
    extra = cards - rules.hand_size
    if opened or given.on_turn or rules.final_discard == "none":
        return False
    return extra == 1 or (rules.knocking != "never" and extra > 0 and extra % 2 == 1)


def question(given: SituationKeys, cards: int, opened: bool, drawn: bool, rules: Rules) -> None:
    """Warns of a hand that no play leads to, and of an opening that only its size shows."""
    held = cards - drawn
    is_short = held < _fewest_unopened(rules)
    can_grow = rules.knocking != "never" or rules.final_discard == "none"
    if not opened and (is_short or (held > rules.hand_size and not can_grow)):
        doubt = tr(
            "hand: {held} cards before the draw, but a player who has not opened holds {dealt}",
            held=held,
            dealt=rules.hand_size,
        )
    elif opened and given.opened is None and all(meld.owner != 0 for meld in given.table):
        doubt = tr(
            "hand: {held} cards of {dealt} are left, so you count as having opened; "
            "name your melds (--mine), since cards may fit them",
            held=cards,
            dealt=rules.hand_size,
        )
    else:
        return
    if given.history is None:  # or else it was written from a game
        warnings.warn(doubt, stacklevel=1)


def _said_to_have_opened(keys: SeatKeys, cards: int | None, rules: Rules) -> bool | None:
    """By a key, or by a hand that cannot have become so short in another way."""
    if keys.opened is not None:
        return keys.opened
    is_short = cards is not None and cards < _fewest_unopened(rules)
    return True if is_short or keys.opened_in is not None else None


def _fewest_unopened(rules: Rules) -> int:
    return min(rules.hand_size, rules.tax_above or rules.hand_size)
