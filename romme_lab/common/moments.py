"""A record as the actions of each round, with the game before and after each."""

from typing import NamedTuple

from romme_env import Game, InputError, Match, View
from romme_env.game.match import replay_either
from romme_env.game.records import MatchRecord, RoundRecord
from romme_lab.common.assessing import by_seat

MOST_TURNS = 20_000


class Moment(NamedTuple):
    before: Game
    action: int
    after: Game

    def views(self, seat: int) -> tuple[View, View]:
        return self.before.view(seat), self.after.view(seat)


class PlayedRound(NamedTuple):
    number: int  # from 0
    seating: list[int]  # the player in each seat
    moments: list[Moment]
    game: Game  # where the record leaves it


def played_rounds(record: RoundRecord | MatchRecord) -> tuple[Game | Match, list[PlayedRound]]:
    """Checks the whole record."""
    if (turns := sum(len(one.turns) for one in record.rounds)) > MOST_TURNS:
        raise InputError(f"{turns:,} turns, but at most {MOST_TURNS:,} can be shown")
    seen: list[list[tuple[Game, int]]] = [[] for _ in record.rounds]
    played = replay_either(record, lambda at, game, action: seen[at].append((game.copy(), action)))
    rounds = []
    for number, (steps, game) in enumerate(zip(seen, games_of(played), strict=False)):
        afterwards = [*(before for before, _ in steps[1:]), game]
        moments = [Moment(*step, after) for step, after in zip(steps, afterwards, strict=False)]
        seating = by_seat(range(record.people), number, game.seats)
        rounds.append(PlayedRound(number, seating, moments, game))
    return played, rounds


def games_of(played: Game | Match) -> list[Game]:
    if isinstance(played, Game):
        return [played]
    return played.finished_games if played.is_over else [*played.finished_games, played.game]
