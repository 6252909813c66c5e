"""Who sits at the table, the round or match that they play, and its record."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from agents.own_players import let_decide
from agents.spec import PRETRAINED, load_player, parse_player
from romme_env import Game, InputError, Match, Player, load_rules
from romme_env.core.errors import quoted, whole_number
from romme_env.core.files import naming, read_json
from romme_env.core.rounds import people_in
from romme_env.core.rules import RulesLike
from romme_env.game.match import replay_either
from romme_env.game.records import read_record
from romme_env.players import AssessingPlayer
from romme_lab.common.assessing import Assessments, assessment, by_seat
from romme_lab.common.narration import YOU, told_apart


class Party:
    """`names` are by player: `YOU`, and the others as the command line writes them."""

    def __init__(self, played: Game | Match, names: list[str]) -> None:
        self.played, self.names, self.you = played, names, names.index(YOU)
        self._players: list[Player | None] = [
            None if place == self.you else load_player(name) for place, name in enumerate(names)
        ]
        self._assessments: Assessments = {}
        self.file: Path | None = None  # the person's own record, from which this was resumed
        self.has_moved = False  # the person, since then
        self._round_texts: list[str] = []  # of finished rounds, which never change again
        self._head = {key: one for key, one in played.record().items() if key != "rounds"}

    @classmethod
    def new(
        cls,
        opponents: Sequence[str],
        rules: RulesLike,
        players: int | None = None,
        episode: str = "round",
        seat: int = 0,
        seed: int | None = None,
    ) -> Self:
        rules = load_rules(rules)
        if players is None:
            players = max(rules.min_players, len(opponents) + 1)
        people = people_in(rules, players, episode)
        played = (Match if episode == "match" else Game)(rules, players, seed)
        return cls(played, _seated(opponents or [PRETRAINED], people, seat))

    @classmethod
    def resumed(cls, path: str | os.PathLike[str], opponents: Sequence[str]) -> Self:
        """Named opponents replace the recorded ones. In others' game, the mover is replaced."""
        with naming(os.fspath(path)):
            record = read_record(read_json(path))
            played, people, names = replay_either(record), record.people, record.players or []
            seat = names.index(YOU) if YOU in names else played.to_move
            recorded = [name for place, name in enumerate(names) if place != seat]
            for name in [] if opponents else recorded:
                # A record may come from anyone, and must not be able to run code.
                if parse_player(name).runs_code:
                    raise InputError(f"{quoted(name)} is code; name it as an opponent to run it")
            party = cls(played, _seated(opponents or recorded or [PRETRAINED], people, seat))
        party._assessments = {
            number: [one.model_dump() for one in recorded_round.assessments]
            for number, recorded_round in enumerate(record.rounds)
            if recorded_round.assessments
        }
        party.file = Path(path) if YOU in names else None
        return party

    @property
    def game(self) -> Game:
        return self.played.game if isinstance(self.played, Match) else self.played

    @property
    def is_match(self) -> bool:
        return isinstance(self.played, Match)

    @property
    def seating(self) -> list[int]:
        """The player in each seat of `game`."""
        match = self.played
        return match.seating if isinstance(match, Match) else list(range(match.seats))

    @property
    def labels(self) -> list[str]:
        return told_apart(self.names)

    @property
    def round(self) -> int:
        """The number of `game`, from 0."""
        if isinstance(self.played, Game):
            return 0
        return len(self.played.finished_games) - self.played.is_over

    def finished_rounds(self) -> list[int]:
        """Those in which the person had a seat, counted from 1."""
        people, seats = range(len(self.names)), self.game.seats
        return [
            number + 1
            for number in range(self.round + self.played.is_over)
            if self.you in by_seat(people, number, seats)
        ]

    def score_sheet(self) -> list[list[int]]:
        if isinstance(self.played, Match):
            return self.played.score_sheet()
        return [self.played.scores()] if self.played.is_over else []

    def totals(self) -> list[int]:
        return self.played.totals() if isinstance(self.played, Match) else self.played.scores()

    def step_opponent(self) -> list[int]:
        """The actions of the next decision."""
        game, number = self.game, self.round
        player, before = self._players[self.seating[game.to_move]], game.copy()
        assert player is not None
        taken = let_decide(game, player)
        if isinstance(player, AssessingPlayer):
            self._assessments.setdefault(number, []).append(assessment(player, before, taken[0]))
        return taken

    def record(self) -> dict[str, Any]:
        return dict(json.loads(self.record_text()))

    def record_text(self) -> str:
        """As JSON. Only the round in play is written anew, so a long match saves as quickly."""
        if isinstance(self.played, Game):
            return json.dumps(self._round_record(0, self.played) | {"players": self.names})
        finished, texts = self.played.finished_games, self._round_texts
        for number in range(len(texts), len(finished)):
            texts.append(json.dumps(self._round_record(number, finished[number])))
        if not self.played.is_over:
            texts = [*texts, json.dumps(self._round_record(len(finished), self.game))]
        head = json.dumps(self._head | {"players": self.names}).removesuffix("}")
        return f'{head}, "rounds": [{", ".join(texts)}]}}'

    def _round_record(self, number: int, game: Game) -> dict[str, Any]:
        noted = self._assessments.get(number)
        return game.record() | ({"assessments": noted} if noted else {})


def _seated(opponents: Sequence[str], people: int, seat: int) -> list[str]:
    """Copies of the last opponent fill the table."""
    if len(opponents) >= people:
        raise InputError(f"{len(opponents)} opponents, but there are places for {people - 1}")
    if YOU in opponents:
        raise InputError(f"{YOU!r} is your own name; write a folder of that name as ./{YOU}")
    names = [*opponents, *[opponents[-1]] * (people - 1 - len(opponents))]
    names.insert(whole_number("seat", seat, 0, people - 1), YOU)
    return names
