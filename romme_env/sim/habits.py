"""A strategy for the caller of a `Batch`, who gets masks and not a player's `act`."""

from romme_env.core import rounds
from romme_env.core.arrays import Array
from romme_env.core.rules import Rules
from romme_env.players.strategies import Strategy
from romme_env.players.strategies.narrowing import narrow
from romme_env.players.strategies.outlooks import Outlooks


def hold_to(strategy: Strategy, rules: Rules, games: Array, chosen: Array) -> None:
    """Narrows the next decision of these games. Observations and `play-best` then follow."""
    seats = games["to_move"][chosen].astype(int)
    at = Outlooks(rules, rounds.look(rules, games, chosen, seats))
    bound = narrow(strategy, at, games["mask"][chosen])
    games["mask"][chosen], is_restrained = bound.masks, bound.restrains(at)
    games["mover"]["restraints"][chosen[is_restrained]] = bound.restraints[is_restrained]
