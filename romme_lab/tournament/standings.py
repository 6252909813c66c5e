"""A tournament's metrics: those of each deal, and the standings that their tally gives."""

from collections.abc import Sequence

import numpy as np

from agents.evaluation.tally import Samples, Tally
from agents.spec import PlayerSpec
from agents.statistics import LEVEL, Estimate, joint_level, over_runs
from romme_env import Result
from romme_env.core.arrays import Array
from romme_lab.tournament.ratings import ratings
from romme_lab.tournament.results import PairRow, PlayerRow, RunRow
from romme_lab.tournament.schedule import Schedule

PLAYER_METRICS = ("margin", "mean_score", "win_rate")
FEW_DEALS = 100


def metrics_by_deal(result: Result, seated: Array, entrants: int) -> Samples:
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


class Standings:
    """Reads a tournament's tally. A method of several runs also gets a tally for each."""

    def __init__(
        self,
        names: Sequence[str],
        runs: Sequence[Sequence[PlayerSpec]],
        schedule: Schedule,
        episode: str,
    ) -> None:
        self._names, self._runs, self._schedule, self._episode = names, runs, schedule, episode
        self._by_run = {
            entrant: [Tally()] * len(method)
            for entrant, method in enumerate(runs)
            if len(method) > 1
        }

    def add(self, deals: range, samples: Samples) -> None:
        for entrant, tallies in self._by_run.items():
            playing = self._schedule.playing_runs(deals)[:, entrant]
            for run, tally in enumerate(tallies):
                own = {name: values[playing == run] for name, values in samples.items()}
                tallies[run] = tally.plus(tally.deals + np.arange(len(own["margin"])), own)

    def has_enough(self, tally: Tally) -> bool:
        by_run = (one for tallies in self._by_run.values() for one in tallies)
        return min(one.deals for one in (tally, *by_run)) >= 2

    def widest_margin(self, tally: Tally) -> float:
        return float(self.estimate(tally, "margin").half_width.max())

    def estimate(self, tally: Tally, metric: str, level: float = LEVEL) -> Estimate:
        def of(one: Tally) -> Estimate:
            is_rating = metric == "rating"
            return ratings(one, len(self._names)) if is_rating else one.estimate(metric, level)

        methods = [np.array([of(one).mean for one in runs]) for runs in self._by_run.values()]
        estimate = over_runs(of(tally), methods, level)
        return Estimate(*np.clip(estimate, 0, 1)) if metric.endswith("_rate") else estimate

    def players(self, tally: Tally) -> list[PlayerRow]:
        tables = self._schedule.tables
        margin, score, wins = (self.estimate(tally, metric) for metric in PLAYER_METRICS)
        rating = self.estimate(tally, "rating") if len(tables) > 1 else None
        return [
            PlayerRow(
                name=name,
                margin=margin.at(entrant),
                mean_score=score.at(entrant),
                win_rate=wins.at(entrant),
                rating=rating and rating.at(entrant),
                copies=int((tables == entrant).sum(1).max()),
                runs=self._run_rows(entrant) or None,
            )
            for entrant, name in enumerate(self._names)
        ]

    def pairs(self, tally: Tally) -> list[PairRow]:
        pairs = np.transpose(np.triu_indices(len(self._names), 1)).tolist()
        lead, ahead = self.estimate(tally, "lead"), self.estimate(tally, "ahead_rate")
        joint = self.estimate(tally, "lead", joint_level(len(pairs)))
        rows = []
        for index, (first, second) in enumerate(pairs):
            names, corrected = (self._names[first], self._names[second]), joint.at(index)
            rows.append(
                PairRow(
                    first=first,
                    second=second,
                    lead=lead.at(index),
                    lead_joint_ci=[float(corrected.low), float(corrected.high)],
                    ahead_rate=ahead.at(index),
                    better=first if corrected.low > 0 else second if corrected.high < 0 else None,
                    verdict=verdict(*names, corrected, self._episode, tally.deals),
                )
            )
        return rows

    def _run_rows(self, entrant: int) -> list[RunRow]:
        runs = zip(self._runs[entrant], self._by_run.get(entrant, ()), strict=False)
        return [RunRow(run.name, tally.estimate("margin").at(entrant)) for run, tally in runs]


def verdict(first: str, second: str, lead: Estimate, episode: str, deals: int) -> str:
    mean, low, high = lead
    caution = (
        f" With only {deals} deals, the interval may be too narrow." if deals < FEW_DEALS else ""
    )
    if high < 0:
        return verdict(second, first, Estimate(-mean, -high, -low), episode, deals)
    if low > 0:
        size = lead.text(".2f", f"points a {episode}", in_words=True)
        return f"{first} outscores {second} by {size}.{caution}"
    opening = f"No difference shown between {first} and {second}"
    if low == high:
        share = 1 - (1 - LEVEL) ** (1 / deals)
        return f"{opening}: all {deals} deals were level, and at most {share:.2%} of deals are not."
    return (
        f"{opening}: {first} may still be up to {high:.2f} points a {episode} better, "
        f"or {abs(low):.2f} worse.{caution}"
    )
