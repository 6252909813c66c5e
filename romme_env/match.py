"""A match: rounds until their number or the target is reached."""

from romme_env import rounds
from romme_env.engine import bits, calls
from romme_env.engine.record import Array
from romme_env.game import Game
from romme_env.players import PlayerLike
from romme_env.rounds import FIRST
from romme_env.rules import DEFAULT_PRESET, RulesLike, load_rules
from romme_env.workspaces import workspace


class Match:
    """Players keep their numbers while the deal moves on; player 0 moves first in the first round.

    Step the match, or its current `game`. The next round is dealt when one is over.
    """

    def __init__(
        self, rules: RulesLike = DEFAULT_PRESET, players: int | None = None, seed: int | None = None
    ) -> None:
        self.rules = load_rules(rules)
        self.players = rounds.people_in(self.rules, players, "match")
        self._seed = rounds.checked_seed(seed)
        state = rounds.new_rounds(self.rules, self.rules.seats(players))
        state["standing"]["people"], state["standing"]["is_match"] = self.players, True
        self._games = [self._deal(state)]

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
        return [game for game in self._games if game.is_over]

    @property
    def seating(self) -> list[int]:
        """The player in each seat of `game`. A dealer who sits out is not among them."""
        seats, number = self.game.seats, len(self._games) - 1
        return [(seat + number) % self.players for seat in range(seats)]

    @property
    def to_move(self) -> int:
        return self.seating[self.game.to_move]

    @property
    def is_over(self) -> bool:
        return bool(self._standing["is_over"][0])

    @property
    def winners(self) -> list[int]:
        """Empty until the match is over; several if they share a tie."""
        winners = self._standing["winners"].item()
        return [player for player in range(self.players) if bits.has(winners, player)]

    def legal_actions(self) -> list[int]:
        return self.game.legal_actions()

    def step(self, action: int | str) -> None:
        self.game.step(action)

    def step_with(self, player: PlayerLike) -> None:
        self.game.step_with(player)

    def totals(self) -> list[int]:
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

    @property
    def _standing(self) -> Array:
        return self._games[-1]._state["standing"]

    def _deal(self, state: Array) -> Game:
        stream = rounds.stream_number("play")
        calls.deal(workspace(self.rules), state, FIRST, stream, self._seed, FIRST)
        rounds.step_first(self.rules, state)
        return Game._around(self.rules, state)
