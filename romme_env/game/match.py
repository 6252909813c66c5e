"""A match: rounds until their number or the target is reached."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from romme_env.core import rounds
from romme_env.core.errors import InputError
from romme_env.core.files import naming, read_json
from romme_env.core.rules import DEFAULT_PRESET, Rules, RulesLike, load_rules
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.record import Array
from romme_env.game.dealing import Deal, deal
from romme_env.game.game import Game
from romme_env.game.records import (
    MATCH_FORMAT,
    RECORD_VERSION,
    MatchRecord,
    RoundRecord,
    read_match,
)
from romme_env.game.replaying import Watcher, replay
from romme_env.players.protocol import PlayerLike

# A `Watcher` that is first told the number of the round, from 0.
RoundWatcher = Callable[[int, Game, int], None]


class Match:
    """Rounds until their number or the target score is reached.

    Players keep their numbers while the deal moves on, and player 0 moves first in the first round.
    Step the match, or its current `game`. The next round is dealt when one is over.

    `rules`, `players` and `seed` are as for `Game`, and so are the errors.
    """

    def __init__(
        self, rules: RulesLike = DEFAULT_PRESET, players: int | None = None, seed: int | None = None
    ) -> None:
        self._begin(load_rules(rules), players, Deal("play", rounds.checked_seed(seed)))

    @classmethod
    def from_record(cls, record: dict[str, Any] | str | os.PathLike[str]) -> Self:
        """Replays a match's `record`, or a JSON file that holds one.

        Raises `InputError`, with the round and the move, if it does not replay.
        """
        if isinstance(record, str | os.PathLike):
            with naming(os.fspath(record)):
                return cls._replayed(read_match(read_json(record)))
        return cls._replayed(read_match(record))

    @property
    def game(self) -> Game:
        """The round in play, or the last one."""
        last = self._games[-1]
        if last.is_over and not self.is_over:
            state = rounds.copy_rounds(last._state)
            state["standing"]["rounds"] += 1
            self._games.append(self._deal(state))
        return self._games[-1]

    @property
    def finished_games(self) -> list[Game]:
        """The rounds that are over, in order."""
        return [game for game in self._games if game.is_over]

    @property
    def seating(self) -> list[int]:
        """The player in each seat of `game`. A dealer who sits out is not among them."""
        seats, number = self.game.seats, len(self._games) - 1
        return [(seat + number) % self.players for seat in range(seats)]

    @property
    def to_move(self) -> int:
        """The player who decides now."""
        return self.seating[self.game.to_move]

    @property
    def is_over(self) -> bool:
        """Whether the last round has ended."""
        return bool(self._standing["is_over"][0])

    @property
    def winners(self) -> list[int]:
        """Empty until the match is over; several if they share a tie."""
        winners = self._standing["winners"].item()
        return [player for player in range(self.players) if bits.has(winners, player)]

    def legal_actions(self) -> list[int]:
        """The numbers of the actions that the player to move may take."""
        return self.game.legal_actions()

    def step(self, action: int | str) -> None:
        """Takes an `action` in the current round, as `Game.step` does."""
        self.game.step(action)

    def step_with(self, player: PlayerLike) -> None:
        """Lets `player` make the next decision, as `Game.step_with` does."""
        self.game.step_with(player)

    def totals(self) -> list[int]:
        """Each player's sum over the finished rounds."""
        return self._standing["totals"][0, : self.players].tolist()

    def score_sheet(self) -> list[list[int]]:
        """For each finished round, each player's score."""
        sheet = []
        for number, game in enumerate(self.finished_games):
            by_seat = game.scores() + [0] * (self.players - game.seats)
            sheet.append(
                [by_seat[(player - number) % self.players] for player in range(self.players)]
            )
        return sheet

    def record(self) -> dict[str, Any]:
        """The match so far as plain JSON, for `from_record`."""
        return match_record(self.players, self._source, self._games)

    def __repr__(self) -> str:
        rows = ("".join(f"{cell:>10}" for cell in row) for row in self._sheet())
        return "\n".join([self._headline(), *rows])

    def _repr_html_(self) -> str:
        rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in self._sheet())
        return f"<p>{self._headline()}</p><table><tr>{'</tr><tr>'.join(rows)}</tr></table>"

    def _headline(self) -> str:
        winners = " and ".join(f"player {player}" for player in self.winners)
        state = f"won by {winners}" if self.is_over else f"player {self.to_move} to move"
        return f"A match of {self.rules.preset}, {state}"

    def _sheet(self) -> list[list[Any]]:
        heads = ["round", *(f"player {player}" for player in range(self.players))]
        rounds = [[number, *scores] for number, scores in enumerate(self.score_sheet(), 1)]
        return [heads, *rounds, ["total", *self.totals()]]

    @classmethod
    def _replayed(cls, record: MatchRecord, watch: RoundWatcher | None = None) -> Self:
        match, rules = object.__new__(cls), record.rounds[0].rules
        match._begin(rules, record.people, record.source)
        for number, played in enumerate(record.rounds):
            with naming(f"round {number + 1}"):
                dealt = match.game
                if len(match._games) != number + 1:
                    cause = "the match is over" if match.is_over else "the last is unfinished"
                    raise InputError(f"no round can follow, since {cause}")
                if (played.rules, played.people) != (rules, dealt.seats):
                    raise InputError("its rules or seats are not those of the match")
                cutter = played.start["right_of_dealer"].item()
                if played.start["kept_jokers"].item() and cutter != match._cutter:
                    raise InputError(f"cut: seat {cutter} is not on the dealer's right")
                standing = dealt._start["standing"]
                match._games[-1] = replay(Game, played, _in_round(number, watch), standing)
        return match

    def _begin(self, rules: Rules, players: int | None, source: Deal) -> None:
        self.rules, self._source = rules, source
        self.players = rounds.people_in(rules, players, "match")
        state = rounds.rounds_to_deal(rules, players)
        state["standing"]["people"], state["standing"]["is_match"] = self.players, True
        self._cutter = state["right_of_dealer"].item()
        self._games = [self._deal(state)]

    @property
    def _standing(self) -> Array:
        return self._games[-1]._state["standing"]

    def _deal(self, state: Array) -> Game:
        state["right_of_dealer"] = self._cutter  # which a replayed round may not know
        deal(self.rules, state, self._source)
        return Game._around(self.rules, state)


def match_record(people: int, source: Deal, games: list[Game]) -> dict[str, Any]:
    return {
        "format": MATCH_FORMAT,
        "version": RECORD_VERSION,
        "people": people,
        "stream": source.stream,
        "seed": source.seed,
        "deal": source.number,
        "rounds": [game.record() for game in games],
    }


def replay_either(
    record: RoundRecord | MatchRecord, watch: RoundWatcher | None = None
) -> Game | Match:
    """The round or the match that a record holds."""
    if isinstance(record, MatchRecord):
        return Match._replayed(record, watch)
    return replay(Game, record, _in_round(0, watch))


def _in_round(number: int, watch: RoundWatcher | None) -> Watcher[Game] | None:
    return partial(watch, number) if watch else None
