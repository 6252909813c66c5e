"""Who sits where in each replay of each deal."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from romme_env import rotations
from romme_env.core.arrays import Array


@dataclass(frozen=True)
class Schedule:
    """Every table plays every deal once in each rotation. `runs` counts each entrant's runs.

    All that is drawn depends on the seed and the deal's number alone.
    """

    runs: tuple[int, ...]
    places: int
    seed: int

    @property
    def replays(self) -> int:
        return max(1, comb(len(self.runs), self.places)) * self.places

    @property
    def fewest_deals(self) -> int:
        """An interval needs two deals of each run."""
        return 2 * max(self.runs)

    @cached_property
    def tables(self) -> Array:
        """Every choice of entrants. Copies of the last one fill any places left over."""
        entrants = len(self.runs)
        if entrants < self.places:
            return np.minimum(np.arange(self.places), entrants - 1)[None]
        return np.array(list(combinations(range(entrants), self.places)))

    def seated(self, deals: range) -> Array:
        """The entrant by deal, replay and place. Who follows whom is drawn for each deal."""
        orders = self._draws(0, deals, self.places).argsort(1)
        rotated = orders[:, rotations(range(self.places))]
        return self.tables[:, rotated].swapaxes(0, 1).reshape(len(deals), -1, self.places)

    def playing_runs(self, deals: range) -> Array:
        """The run by deal and entrant. Runs take turns, in an order drawn anew for each cycle."""
        columns = []
        for entrant, count in enumerate(self.runs):
            cycles = range(deals[0] // count, deals[-1] // count + 1)
            turns = self._draws(1 + entrant, cycles, count).argsort(1).ravel()
            columns.append(turns[deals[0] % count :][: len(deals)])
        return np.stack(columns, 1)

    def _draws(self, purpose: int, rows: range, width: int) -> Array:
        bits = np.random.PCG64([self.seed, purpose])
        bits.advance(rows[0] * width)
        return bits.random_raw((len(rows), width))
