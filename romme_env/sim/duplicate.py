"""Duplicate play: the same deals under several seatings, so that the luck of the cards cancels."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeAlias

import numpy as np

from romme_env.core import rounds
from romme_env.core.errors import InputError, quoted, whole_number
from romme_env.core.result import Result
from romme_env.core.rules import DEFAULT_PRESET, Rules, RulesLike, load_rules, table_sizes
from romme_env.engine.compiler.record import Array
from romme_env.game.dealing import Deal
from romme_env.players import PlayerLike, as_player
from romme_env.sim.driver import Driver, PlayerError
from romme_env.sim.setups import Setup

GAMES_AT_ONCE = 2048
MOST_EPISODES = 50_000_000
# A round in which cards can be robbed takes about fifty times as long, so play only this share.
ROBBING_SHARE = 0.03

Records: TypeAlias = Mapping[int, list[dict[str, Any]]]


def rotations(lineup: Sequence[int]) -> list[list[int]]:
    """The `lineup` once for each place in which its first entry can sit."""
    return [np.roll(lineup, shift).tolist() for shift in range(len(lineup))]


def play_deals(
    lineup: Sequence[PlayerLike],
    seatings: Sequence[Sequence[int]] | Array,
    deals: int | range | list[int],
    rules: RulesLike = DEFAULT_PRESET,
    *,
    seed: int = 0,
    episode: str = "round",
    stream: str = "tournament",
    records: Records | None = None,
) -> Result:
    """Plays every deal once in every seating. Calls may run in several threads.

    Args:
        lineup: The players: bots' names or `Player`s.
        seatings: Each names an entry of `lineup` for each place at the table. Place 0 moves first.
            An array with three axes gives each deal its own seatings.
        deals: How many, or their numbers.
        rules: A preset, a rules file or `Rules`.
        seed: Decides the cards of each numbered deal.
        episode: "round" or "match".
        stream: The source of deals, as for `Batch`.
        records: By the number of a deal, a list that gets a record for each of its seatings.

    Returns:
        A `Result` whose axes are deal, seating and place.

    Raises:
        PlayerError: A player raised, or moved illegally.
    """
    rules, roster = load_rules(rules), [as_player(player) for player in lineup]
    if not isinstance(deals, range | list):
        deals = range(whole_number("deals", deals, 1, MOST_EPISODES))
    for number in [*deals[:1], *deals[-1:]] if isinstance(deals, range) else deals:
        whole_number("a deal's number", number, 0, rounds.LARGEST_SEED - 2)
    seated = _checked(seatings, len(roster), len(deals))
    _, replays, places = seated.shape
    if not 0 < len(deals) * replays <= MOST_EPISODES:
        raise InputError(
            f"play from 1 to {MOST_EPISODES} episodes in one call, not {quoted(deals)}"
        )
    source = Deal(stream, whole_number("seed", seed, 0, rounds.LARGEST_SEED))
    step = max(1, GAMES_AT_ONCE // replays)
    # A dealer who sits out has no place in a lone round, but counts for the rules.
    table_size = table_sizes(rules).get(places, places) if episode == "round" else places
    setup = Setup.of(rules, table_size, episode)
    if setup.people != places:
        raise InputError(f"the dealer sits out, so a round has {setup.people} places to fill")
    driver = Driver([setup], min(step, len(deals)) * replays, roster)

    parts = [
        _play(driver, source, deals[at : at + step], seated[at : at + step], records or {})
        for at in range(0, len(deals), step)
    ]
    arrays = [np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Result)]
    return Result(*(a.reshape(len(deals), replays, *a.shape[1:]) for a in arrays))


def dealt_hands(
    deals: range, rules: Rules, players: int | None, *, seed: int, stream: str
) -> Array:
    """The hands that `play_deals` begins with, as counts by deal, seat and card."""
    driver = Driver([Setup.of(rules, players, "round")], len(deals), [None])
    games, numbers = np.arange(len(deals)), np.array(deals, np.int64)
    driver.start(games, rounds.stream_number(stream), seed, numbers, driver.seated)
    return driver.games["hands"][:, : driver.seats[0]].astype(np.int64)


def _checked(seatings: Sequence[Sequence[int]] | Array, entries: int, deals: int) -> Array:
    """By deal, seating and place."""
    try:
        given = np.asarray(seatings)
        seated = np.broadcast_to(given, (deals, *given.shape[-2:]))
    except ValueError:
        given = np.empty(0)
    if given.ndim < 2 or not given.size:
        raise InputError("give at least one seating, and all of the same length")
    for entry in (given.min(), given.max()) if given.dtype.kind in "iu" else given.ravel().tolist():
        whole_number("a seating's entry", entry, 0, entries - 1)
    return seated.astype(np.int64, copy=False)


def _play(
    driver: Driver, source: Deal, deals: Sequence[int], seatings: Array, records: Records
) -> Result:
    numbers = np.repeat(np.array(deals, np.int64), seatings.shape[1])
    chosen, stream = np.arange(len(numbers)), rounds.stream_number(source.stream)
    try:
        driver.start(chosen, stream, source.seed, numbers, seatings.reshape(len(numbers), -1))
    except PlayerError as error:
        number, game = int(numbers[error.game]), driver.journal.replay(error.game)[-1]
        error.deal, error.record = number, game.record()
        error.args = (f"{error} [deal {number}, seat {game.to_move}, turn {game.view().turn + 1}]",)
        raise
    for index in np.flatnonzero(np.isin(numbers, list(records))).tolist():
        records[int(numbers[index])].append(driver.journal.record(index))
    return driver.result(chosen)
