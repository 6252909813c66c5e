"""The one ranker of moves, under search, advice, hints and reviews.

The first line is the incumbent, such as the agent's own move. Playouts are noisy, so it keeps the
first place unless a rival is clearly better.
"""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from agents.statistics import joint_level, mean_of
from romme_env.core.arrays import Array

Option = TypeVar("Option")

STAGES = 5
FEWEST_SAMPLES = 10  # to trust their spread
CONVINCING, BEYOND_DOUBT = 1.2, 2.7  # standard errors


class Bar(NamedTuple):
    """What a rival has to clear."""

    handicaps: ArrayLike = 0.0  # the points by which it must lead; one number, or one for each line
    lead: float = CONVINCING  # standard errors beyond that, where no final round is played
    slack: float = 0.0  # standard errors that it may trail by, and stay in the race


class Final(NamedTuple):
    """A last round on new samples, since those that chose the finalists flatter them."""

    samples: int
    finalists: int = 2
    seeded: int = 1  # so many of the first lines reach it without a race
    comparisons: int = 1  # how many such finals share one error rate


class Ranking(NamedTuple, Generic[Option]):
    lines: list[Option]  # the best first
    margins: Array  # of the final, by line and sample


def rank(
    margins: Callable[[Sequence[Option], int], Array],
    lines: Sequence[Option],
    playouts: int,
    bar: Bar = Bar(),  # noqa: B008
    final: Final | None = None,
) -> Ranking[Option]:
    """Races the lines with up to so many `playouts`, by successive elimination.

    `margins(lines, count)` plays each line on the same `count` new samples. Without a final, the
    ranking holds the winner alone.
    """
    handicaps = np.broadcast_to(bar.handicaps, len(lines))

    def played(chosen: ArrayLike, count: int) -> Array:
        return margins([lines[at] for at in np.ravel(chosen)], count)

    if final is None:
        rivals, leads = _race(played, np.arange(1, len(lines)), handicaps, playouts, bar.slack, 0)
        surely = leads.mean(axis=1) - bar.lead * _errors(leads) if len(rivals) else np.zeros(1)
        is_beaten = leads.shape[1] >= FEWEST_SAMPLES and surely.max() > 0
        return Ranking([lines[rivals[surely.argmax()] if is_beaten else 0]], np.zeros((1, 0)))

    chosen, places = np.arange(len(lines)), max(final.finalists - final.seeded, 0)
    seeded, rivals = np.split(chosen, [final.seeded])
    if places and len(rivals) > places:
        rivals, leads = _race(played, rivals, handicaps, playouts, bar.slack, places)
        rivals = rivals[np.argsort(-leads.mean(axis=1), kind="stable")]
    chosen = np.append(seeded, rivals[:places])
    found = played(chosen, final.samples)
    level = joint_level(final.comparisons * max(len(chosen) - 1, 1))
    is_clear = mean_of((found - found[0]).T, level).low > handicaps[chosen]
    means = found.mean(axis=1)
    best = int(np.where(is_clear, means, -np.inf).argmax())  # 0 if none is clear
    order = sorted(range(len(chosen)), key=lambda at: (at != best, -means[at]))
    return Ranking([lines[at] for at in chosen[order]], found[order])


def _race(
    played: Callable[[ArrayLike, int], Array],
    rivals: Array,
    handicaps: Array,
    playouts: int,
    slack: float,
    kept: int,
) -> tuple[Array, Array]:
    """The rivals that stay, at least `kept`, and their leads over line 0 less their handicaps."""
    leads = np.zeros((len(rivals), 0))
    for _ in range(STAGES):
        if len(rivals) <= kept:
            break
        found = played(np.append(0, rivals), max(1, playouts // STAGES // (1 + len(rivals))))
        leads = np.hstack([leads, found[1:] - found[0] - handicaps[rivals, None]])
        hopes = leads.mean(axis=1) + slack * _errors(leads)
        stays = hopes > 0
        stays[np.argsort(-hopes, kind="stable")[:kept]] = True
        rivals, leads = rivals[stays], leads[stays]
        is_duel = len(rivals) == 1 and leads.shape[1] >= FEWEST_SAMPLES
        if is_duel and leads.mean() > BEYOND_DOUBT * _errors(leads)[0] > 0:
            break
    return rivals, leads


def _errors(leads: Array) -> Array:
    return leads.std(axis=1) / np.sqrt(leads.shape[1])
