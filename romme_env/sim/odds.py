"""How many random hands hold an opening."""

import numpy as np

from romme_env.core import rounds
from romme_env.core.rules import Rules, deck_size
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.cards import JOKER, PACKS
from romme_env.engine.chance import Purpose, derive
from romme_env.engine.compiler.record import Array


def count_openings(rules: Rules, seed: int, hands: range, draws: int) -> tuple[Array, Array]:
    """Counts the numbered hands by their dealt jokers, and of those the ones with an opening.

    The second array has a column for the deal and one for each draw. No card is discarded.
    """
    numbers = np.arange(hands.start, hands.stop, hands.step)
    sizes = rules.hand_size + np.arange(draws + 1)
    jokers, game = _jokers_dealt(rules, seed, numbers), rounds.new_rounds(rules, 2)
    openings = np.zeros((rules.jokers + 1, len(sizes)), np.int64)
    for count, row in enumerate(openings):
        calls.count_openings(workspace(rules), game, seed, numbers[jokers == count], sizes, row)
    return np.bincount(jokers, minlength=len(openings)), openings


def _jokers_dealt(rules: Rules, seed: int, numbers: Array) -> Array:
    """Follows the jokers through the shuffle of `calls.count_openings`."""
    size, rows = deck_size(rules), np.arange(len(numbers))
    keys = _derive(np.array([seed]), numbers)
    is_joker = np.tile(np.arange(size) >= PACKS * JOKER, (len(numbers), 1))
    dealt = np.zeros(len(numbers), np.int64)
    for drawn in range(rules.hand_size):
        places = drawn + _derive(keys, np.array([drawn])) % (size - drawn)
        dealt += is_joker[rows, places]
        is_joker[rows, places] = is_joker[:, drawn]
    return dealt


def _derive(keys: Array, numbers: Array) -> Array:
    return derive(keys, Purpose.DECK, numbers)  # type: ignore[arg-type, return-value]
