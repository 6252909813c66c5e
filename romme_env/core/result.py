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

    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each player of each episode, for `pandas.DataFrame`.

        `index_0`, `index_1` and so on are the episode's place along the leading axes.
        """
        columns, rows = {**vars(self), "margins": self.margins, "hand_romme": self.hand_romme}, []
        for index in np.ndindex(self.scores.shape):
            row = {f"index_{axis}": at for axis, at in enumerate(index[:-1])} | {
                "player": index[-1]
            }
            row |= {key: one[index[: np.ndim(one)]].item() for key, one in columns.items()}
            if index[-1] < row.get("players", index[-1] + 1):
                rows.append(row | {"ending": ENDINGS[row["ending"]]})
        return rows

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*[array[index] for array in vars(self).values()])

    @classmethod
    def stack(cls, results: list[Self], axis: int = 0) -> Self:
        """Joins `results` of one shape along a new `axis`."""
        names = [field.name for field in fields(cls)]
        return cls(*(np.stack([getattr(one, name) for one in results], axis) for name in names))


@dataclass(frozen=True)
class PaddedResult(Result):
    """Of tables of several sizes. A player whom a table lacks has zeros, and never opened."""

    players: Array

    @property
    def margins(self) -> Array:
        sizes = np.asarray(self.players)[..., None]
        return margins(self.scores, sizes) * (np.arange(self.scores.shape[-1]) < sizes)


def margins(scores: Array, players: Array | None = None) -> Array:
    others = (scores.shape[-1] if players is None else players) - 1
    return scores - (scores.sum(-1, keepdims=True) - scores) / others


def result_of(games: Array, chosen: Array, places: int) -> Result:
    """With so many places on the axis of players."""
    standing, rows, everyone = games["standing"], chosen[:, None], np.arange(places)
    rounds, people = standing["rounds"][chosen], standing["people"][rows].astype(np.int64)
    seat_of = (everyone - rounds[:, None]) % people
    is_there = everyone < people
    has_seat = is_there & (seat_of < games["seats"][rows])
    opened_in = np.where(has_seat, games["opened_in"][rows, seat_of], NEVER)
    result = Result(
        scores=standing["totals"][chosen, :places],
        won=(standing["winners"][rows] >> everyone) & 1 == 1,
        hand_points=games["hand_points"][rows, seat_of] * has_seat,
        opening_turn=np.where(opened_in == NEVER, NEVER, opened_in // games["seats"][rows]),
        jokers_dealt=games["jokers_dealt"][rows, seat_of] * has_seat,
        jokers_held=games["hands"][rows, seat_of, JOKER] * has_seat,
        turns=games["turn"][chosen],
        ending=games["ending"][chosen],
        rounds=rounds + 1,
    )
    return result if is_there.all() else PaddedResult(**vars(result), players=people[:, 0])
