"""What an episode is played under: its rules, the size of its table, and round or match."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from romme_env.core import rounds
from romme_env.core.errors import InputError, quoted, whole_number
from romme_env.core.rules import Rules, RulesLike, load_rules, table_sizes
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.game.game import Game


class Setup(NamedTuple):
    rules: Rules
    episode: str
    people: int
    seats: int  # one fewer than `people` if the dealer sits out
    undealt: Array  # one round, with the standing that an episode begins with

    @classmethod
    def of(cls, rules: Rules, players: int | None, episode: str) -> Self:
        people, undealt = (
            rounds.people_in(rules, players, episode),
            rounds.rounds_to_deal(rules, players),
        )
        undealt["standing"]["people"] = people
        undealt["standing"]["is_match"] = episode == "match"
        return cls(rules, episode, people, rules.seats(players), undealt)


def combinations(
    rules: RulesLike | Sequence[RulesLike], players: int | Sequence[int] | None
) -> list[list[tuple[Rules, int | None]]]:
    """For each of the rules, the sizes among `players` that they allow."""
    rulesets = [load_rules(one) for one in _listed("ruleset", rules)]
    if not isinstance(players, list | tuple | range):
        return [[(one, players)] for one in rulesets]  # type: ignore[list-item]
    sizes = [whole_number("players", size, 2, MAX_SEATS) for size in _listed("size", players)]
    allowed = [
        [size for size in sizes if one.min_players <= size <= one.max_players] for one in rulesets
    ]
    for one, some in zip(rulesets, allowed, strict=True):
        one.seats((some or sizes)[0])  # refuses rules that allow none of the sizes
    for size in set(sizes).difference(*allowed):
        rulesets[0].seats(size)  # refuses a size that none of the rules allow
    return [[(one, size) for size in some] for one, some in zip(rulesets, allowed, strict=True)]


def _listed(what: str, given: Any) -> list[Any]:
    listed = list(given) if isinstance(given, list | tuple | range) else [given]
    if not listed:
        raise InputError(f"give at least one {what}")
    return listed


def table_of(games: Any) -> tuple[Rules, int]:
    """The rules and the number of players that all these games share."""
    if not (
        isinstance(games, list | tuple) and games and all(isinstance(one, Game) for one in games)
    ):
        raise InputError(f"give a list of at least one Game, not {quoted(games)}")
    rules, seats = games[0].rules, games[0].seats
    for index, game in enumerate(games):
        if game.seats != seats or not (game.rules is rules or game.rules == rules):
            raise InputError(f"game {index} has other rules or seats than game 0")
    return rules, table_sizes(rules)[seats]
