"""A cell: one subject against one kind of opponent, under one ruleset, on numbered deals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from agents.evaluation.runner import Chunk
from agents.evaluation.tally import GROUPS, Samples
from agents.spec import PlayerSpec
from romme_env import Player, Result, Rules, Strategy, WithHabit, play_deals
from romme_env.core.arrays import Array
from romme_env.core.rounds import people_in


class Contestant(NamedTuple):
    """A player as a tournament names it, and any habit that is forced on it."""

    player: PlayerSpec
    habit: str | Strategy | None = None

    def __str__(self) -> str:
        return f"{self.player.name} with {self.habit}" if self.habit else self.player.name

    def build(self) -> Player:
        return self.bind(self.player.build())

    def bind(self, player: Player) -> Player:
        return WithHabit(player, self.habit) if self.habit else player


@dataclass(frozen=True)
class Setting:
    rules: Rules
    players: int
    episode: str = "round"
    name: str = field(default="", compare=False)  # of the rules, as the study gives them
    change: str = field(default="", compare=False)  # the swept options

    @property
    def places(self) -> int:
        return people_in(self.rules, self.players, self.episode)

    @property
    def size(self) -> str:
        dealer = " (the dealer sits out)" if self.places < self.players else ""
        return f"{self.players} players{dealer}"

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.name, self.change, self.size)))

    def as_data(self) -> dict[str, Any]:
        return {
            "rules": self.rules.preset,
            "options": self.rules.overrides(),
            "seats": self.places,
            "episode": self.episode,
        }


@dataclass(frozen=True)
class Cell:
    """Each deal is played once, and the subject's place moves on with the deal's number.

    So all cells of a table give their subjects the same hands in the same seats.
    """

    count: Callable[["Cell", range], Samples]
    table: Setting
    subject: Contestant
    opponents: Contestant
    deals: int
    seed: int
    stream: str = "tournament"
    detail: tuple[Any, ...] = ()  # what else `count` needs
    first: int = 0  # the number of its first deal
    groups: int = GROUPS  # of its tally

    @property
    def lineup(self) -> tuple[PlayerSpec, PlayerSpec]:
        return self.subject.player, self.opponents.player

    def play_chunk(self, deals: range) -> Chunk:
        return Chunk(self.count(self, deals))

    def is_subject(self, deals: range | list[int]) -> Array:
        """By deal and place."""
        return np.array(deals)[:, None] % self.table.places == np.arange(self.table.places)

    def play(self, deals: range | list[int], subject: Player | None = None) -> Result:
        """The result's axes are deal and place. `subject` stands in for the cell's own."""
        lineup: Sequence[Player] = [self.opponents.build()]
        if subject is not None or self.subject != self.opponents:
            lineup = [*lineup, subject or self.subject.build()]
        return play_deals(
            lineup,
            self.is_subject(deals)[:, None] * (len(lineup) - 1),
            deals,
            self.table.rules,
            seed=self.seed,
            episode=self.table.episode,
            stream=self.stream,
        )[:, 0]
