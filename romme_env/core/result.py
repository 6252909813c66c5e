"""How rounds and matches came out."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from romme_env.engine.cards import JOKER
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import NEVER, Ending

ENDINGS = tuple(ending.name.lower() for ending in Ending)


@dataclass(frozen=True)
class Result:
    """One finished episode, or an array of them that can be indexed.

    The first six fields end in an axis of players. For a match, `scores`, `won` and `rounds`
    cover all of it, and the other fields its last round.
    """

    scores: Array
    won: Array  # several players can share a match
    hand_points: Array  # left in the hand
    opening_turn: Array  # own turns before the one that opened; -1 for never
    jokers_dealt: Array
    jokers_held: Array  # at the end
    turns: Array
    ending: Array  # an index into ENDINGS
    rounds: Array

    @property
    def margins(self) -> Array:
        """Each player's score minus the mean of the others' scores."""
        return margins(self.scores)

    @property
    def hand_romme(self) -> Array:
        """Whether the winner went out in the turn of their opening."""
        return (self.ending >= Ending.HAND_ROMME) & (self.ending <= Ending.SUPER_ROMME)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*[array[index] for array in vars(self).values()])

    @classmethod
    def stack(cls, results: list[Self], axis: int = 0) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(*(np.stack([getattr(one, name) for one in results], axis) for name in names))


def margins(scores: Array) -> Array:
    others = (scores.sum(-1, keepdims=True) - scores) / (scores.shape[-1] - 1)
    return scores - others


def result_of(games: Array, chosen: Array, people: int, seats: int) -> Result:
    standing = games["standing"]
    rounds = standing["rounds"][chosen]
    everyone = np.arange(people)
    seat_of = (everyone - rounds[:, None]) % people
    rows = chosen[:, None]
    opened_in = games["opened_in"][rows, seat_of]
    return Result(
        scores=standing["totals"][chosen, :people],
        won=(standing["winners"][rows] >> everyone) & 1 == 1,
        hand_points=games["hand_points"][rows, seat_of],
        opening_turn=np.where(opened_in == NEVER, NEVER, opened_in // seats),
        jokers_dealt=games["jokers_dealt"][rows, seat_of],
        jokers_held=games["hands"][rows, seat_of, JOKER],
        turns=games["turn"][chosen],
        ending=games["ending"][chosen],
        rounds=rounds + 1,
    )
