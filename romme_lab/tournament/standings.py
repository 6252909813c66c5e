"""A tournament's metrics, gathered deal by deal."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agents.evaluation.statistics import LEVEL, Estimate, Mean, joint_level, over_runs
from romme_env import Result
from romme_env.core.arrays import Array
from romme_lab.tournament.ratings import Ratings

PLAYER_METRICS = ("margin", "mean_score", "win_rate")
FEW_DEALS = 100


def metrics_by_deal(result: Result, seated: Array, entrants: int) -> dict[str, Array]:
    """Each deal's means over its replays: for each entrant, for each pair, and for the table."""
    sits = (seated[..., None] == np.arange(entrants)).astype(np.float64)
    wins = result.won / np.maximum(result.won.sum(-1, keepdims=True), 1)
    places = seated.shape[-1]
    # Whole numbers until the last step, so that level players come out at exactly 0.
    excess = places * result.scores.astype(np.int64) - result.scores.sum(-1, keepdims=True)
    metrics = {
        name: np.einsum("drp,drpe->de", values, sits) / sits.sum((1, 2))
        for name, values in zip(PLAYER_METRICS, (excess, result.scores, wins), strict=True)
    }
    metrics["margin"] /= places - 1
    first, second = np.triu_indices(entrants, 1)

    def by_pair(values: Array) -> Array:
        return (sits.swapaxes(2, 3) @ values @ sits).sum(1)[:, first, second]

    leads = result.scores[..., :, None] - result.scores[..., None, :]
    meetings = by_pair(np.ones(leads.shape))
    return metrics | {
        "lead": by_pair(leads) / meetings,
        "ahead_rate": by_pair((np.sign(leads) + 1) / 2) / meetings,
        "no_winner_rate": 1 - result.won.any(-1).mean(1),
    }


class _Tally:
    def __init__(self, entrants: int) -> None:
        self.means: dict[str, Mean] = {}
        self.ratings = Ratings(entrants)

    def add(self, metrics: dict[str, Array]) -> None:
        for name, values in metrics.items():
            self.means.setdefault(name, Mean(is_rate=name.endswith("_rate"))).add(values)
        self.ratings.add(metrics["ahead_rate"])

    def estimate(self, metric: str, level: float) -> Estimate:
        return self.ratings.estimate() if metric == "rating" else self.means[metric].estimate(level)


class Standings:
    def __init__(self, names: Sequence[str], runs: Sequence[int]) -> None:
        self._names = names
        self._all = _Tally(len(names))
        self._by_run = {
            entrant: [_Tally(len(names)) for _ in range(count)]
            for entrant, count in enumerate(runs)
            if count > 1
        }

    @property
    def deals(self) -> int:
        return self._all.means["margin"].count

    @property
    def precision(self) -> float:
        """The widest half-interval of a margin over deals alone, which more deals can narrow."""
        return float(self._all.estimate("margin", LEVEL).half_width.max())

    def add(self, metrics: dict[str, Array], playing_runs: Array) -> None:
        self._all.add(metrics)
        for entrant, tallies in self._by_run.items():
            for run, tally in enumerate(tallies):
                played = playing_runs[:, entrant] == run
                tally.add({name: values[played] for name, values in metrics.items()})

    def estimate(self, metric: str, level: float = LEVEL) -> Estimate:
        methods = [
            np.array([tally.estimate(metric, level).mean for tally in tallies])
            for tallies in self._by_run.values()
        ]
        mean, low, high = over_runs(self._all.estimate(metric, level), methods, level)
        if metric.endswith("_rate"):
            low, high = np.maximum(low, 0), np.minimum(high, 1)
        return Estimate(mean, low, high)

    def players(self, with_ratings: bool) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{"name": name} for name in self._names]
        for metric in PLAYER_METRICS + ("rating",) * with_ratings:
            estimate = self.estimate(metric)
            for entrant, row in enumerate(rows):
                row |= estimate.at(entrant).named(metric)
        return rows

    def run_margins(self, entrant: int) -> list[dict[str, Any]]:
        return [
            tally.estimate("margin", LEVEL).at(entrant).named("margin")
            for tally in self._by_run.get(entrant, ())
        ]

    def pairs(self, episode: str) -> list[dict[str, Any]]:
        pairs = np.transpose(np.triu_indices(len(self._names), 1)).tolist()
        lead, ahead = self.estimate("lead"), self.estimate("ahead_rate")
        joint = self.estimate("lead", joint_level(len(pairs)))
        rows = []
        for index, (first, second) in enumerate(pairs):
            names, corrected = (self._names[first], self._names[second]), joint.at(index)
            better = first if corrected.low > 0 else second if corrected.high < 0 else None
            rows.append(
                {"first": first, "second": second}
                | lead.at(index).named("lead")
                | {"lead_joint_ci": [float(corrected.low), float(corrected.high)]}
                | ahead.at(index).named("ahead_rate")
                | {"better": better, "verdict": verdict(*names, corrected, episode, self.deals)}
            )
        return rows


def verdict(first: str, second: str, lead: Estimate, episode: str, deals: int) -> str:
    mean, low, high = map(float, lead)
    caution = f" With only {deals} deals, the interval may be too narrow." * (deals < FEW_DEALS)
    if high < 0:
        first, second, mean, low, high = second, first, -mean, -high, -low
    if low > 0:
        return (
            f"{first} outscores {second} by {mean:.2f} points a {episode} "
            f"({low:.2f} to {high:.2f}).{caution}"
        )
    opening = f"No difference shown between {first} and {second}"
    if low == high:
        share = 1 - (1 - LEVEL) ** (1 / deals)
        return f"{opening}: all {deals} deals were level, and at most {share:.2%} of deals are not."
    return (
        f"{opening}: {first} may still be up to {high:.2f} points a {episode} better, "
        f"or {abs(low):.2f} worse.{caution}"
    )
