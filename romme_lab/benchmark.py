"""A frozen suite of tables and opponents, so that two labs can compare one number."""

import platform
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from typing import NamedTuple

import numpy as np

from agents.evaluation.duels import Duel
from agents.evaluation.parallel import chunks
from agents.evaluation.runner import Chunk, Evaluator, Progress
from agents.evaluation.tally import MANY_GROUPS, Tally, interval
from agents.spec import AnyPlayer, PlayerSpec, parse_player
from agents.statistics import Estimate
from agents.supervision import DEFAULT_MOVE_TIME
from romme_env import load_rules
from romme_lab.common.output import header
from romme_lab.common.results import Measurement, as_plain_data
from romme_lab.common.tabular import Data


class SuiteTable(NamedTuple):
    rules: str
    seats: int
    weight: float  # makes its points the size of those of `classic`


class Suite(NamedTuple):
    """Nothing here may ever change. Another choice is another suite, with a name of its own."""

    name: str
    tables: tuple[SuiteTable, ...]
    opponents: tuple[str, ...]
    deals: int  # for each table and opponent; the player takes each seat once
    seed: int


SUITE = Suite(
    "romme-1",
    (
        *(SuiteTable("classic", 2, 1), SuiteTable("classic", 4, 1), SuiteTable("schmidt", 2, 1)),
        *(SuiteTable("one-joker", 3, 1), SuiteTable("drov", 3, 12.5), SuiteTable("dskv", 3, 0.5)),
        *(SuiteTable("raeuber", 2, 1), SuiteTable("pik-dame", 2, 0.2)),
    ),
    ("greedy", "expert", "pretrained-v1"),
    deals=1000,
    seed=1,
)
QUICK_SUITE = SUITE._replace(name="romme-1-quick", deals=100)
CHUNK = 250  # deals
_LIBRARIES = ("numba", "numpy", "torch")


@dataclass(frozen=True)
class TableRow:
    rules: str
    seats: int
    opponent: str
    rounds: int
    weight: float
    margin: Estimate
    win_rate: Estimate


@dataclass(frozen=True, kw_only=True)
class BenchmarkResult(Measurement):
    suite: str
    player: str
    player_sha256: str | None
    versions: dict[str, str]
    deals: int  # those that all tables have played, on which the score rests
    score: Estimate | None
    tables: list[TableRow]

    @staticmethod
    def rows_in(data: Data) -> Iterable[Data]:
        return data["tables"]


def play_benchmark(
    player: AnyPlayer,
    *,
    quick: bool = False,
    workers: int | None = None,
    move_time: float = DEFAULT_MOVE_TIME,
    progress: Progress = lambda done, planned: None,
) -> BenchmarkResult:
    """Scores a player on the frozen suite `romme-1`.

    Args:
        player: Any player of a tournament.
        quick: Plays a tenth of the deals.
        workers: Cores to use; by default all.
        move_time: The seconds that your own bot may take for one answer.
        progress: Hears of the rounds played and planned.

    Returns:
        What `romme benchmark --json` prints.

    Raises:
        InputError: An argument cannot be used, or something stopped the play. What was measured
            until then is the error's `result`.
    """
    suite, spec = QUICK_SUITE if quick else SUITE, parse_player(player)
    evaluator, opponents = Evaluator(workers, move_time), list(map(parse_player, suite.opponents))
    tallies = evaluator.tallies
    duels = {
        Duel((spec, opponent), load_rules(table.rules), table.seats, suite.seed, "benchmark"): table
        for table in suite.tables
        for opponent in opponents
    }
    tallies |= dict.fromkeys(duels, Tally(groups=MANY_GROUPS))
    level = dict(tallies)  # as they last stood when all had played the same deals

    def counted(_: Duel, deals: range, __: Chunk) -> None:
        nonlocal level
        if all(tally.deals == deals.stop for tally in tallies.values()):
            level = dict(tallies)
        played = sum(tallies[duel].deals * duel.places for duel in duels)
        progress(played, suite.deals * sum(duel.places for duel in duels))

    tasks = ((duel, deals) for deals in chunks(range(suite.deals), CHUNK) for duel in duels)
    with evaluator:
        evaluator.admit([spec, *opponents])
        fingerprint = evaluator.ask(PlayerSpec.fingerprint, spec)
        evaluator.play(list(duels), tasks, counted)

    deals, score = min(tally.deals for tally in level.values()), None
    if deals:  # tables share their deals, so a sample is one deal at all of them
        weighted = [table.weight * level[duel]["margin"] for duel, table in duels.items()]
        score = interval(np.mean(weighted, axis=0))
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    return BenchmarkResult(
        about=header("benchmark"),
        ending=evaluator.ending,
        suite=suite.name,
        player=spec.name,
        player_sha256=fingerprint,
        versions={"python": platform.python_version()} | versions,
        deals=deals,
        score=score,
        tables=[
            _row(table, duel.lineup[1].name, tallies[duel])
            for duel, table in duels.items()
            if tallies[duel].deals > 1
        ],
    )


benchmark = as_plain_data(play_benchmark, "benchmark")


def _row(table: SuiteTable, opponent: str, tally: Tally) -> TableRow:
    rounds, margin = tally.deals * table.seats, tally.estimate("margin")
    wins = tally.estimate("win_rate")
    return TableRow(table.rules, table.seats, opponent, rounds, table.weight, margin, wins)
