"""A tournament's result, and how a terminal shows it. docs/tournaments.md explains the fields."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agents.statistics import Estimate
from romme_lab.common.results import IF_SET, Measurement
from romme_lab.common.tabular import Data
from romme_lab.common.terminal import entrant_label, print_table, rules_title

_STYLES = {"margin": "+.2f", "mean_score": ".2f", "win_rate": ".1%", "rating": "+.0f"}


@dataclass(frozen=True)
class RunRow:
    name: str
    margin: Estimate


@dataclass(frozen=True, kw_only=True)
class PlayerRow:
    name: str
    margin: Estimate
    mean_score: Estimate
    win_rate: Estimate
    rating: Estimate | None = field(metadata=IF_SET)
    copies: int
    runs: list[RunRow] | None = field(metadata=IF_SET)


@dataclass(frozen=True, kw_only=True)
class PairRow:
    first: int
    second: int
    lead: Estimate
    lead_joint_ci: list[float]
    ahead_rate: Estimate
    better: int | None
    verdict: str


@dataclass(frozen=True, kw_only=True)
class TournamentResult(Measurement):
    """One that stopped before two deals of each run has no players and no pairs."""

    seats: int
    episode: str
    games: int
    deals: int
    players: list[PlayerRow]
    no_winner_rate: Estimate | None
    pairs: list[PairRow]
    precision: float | None = field(metadata=IF_SET)
    precision_reached: bool | None = field(metadata=IF_SET)
    games_needed: int | None = field(metadata=IF_SET)

    @staticmethod
    def rows_in(data: Data) -> Iterable[Data]:
        return data["players"]


def print_tournament(result: TournamentResult) -> None:
    rows, pairs = result.players, result.pairs
    games = "rounds" if result.episode == "round" else "matches"
    print(
        f"{rules_title(result.about)}, {result.seats} seats, seed {result.about['seed']}: "
        f"{result.games:,} {games} on {result.deals:,} deals, with 95 % intervals"
    )
    if result.no_winner_rate is None:
        print("That is too few for any figure.")
        return
    styles = {name: style for name, style in _STYLES.items() if getattr(rows[0], name)}
    print_table(
        ["player", *(name.replace("_", " ") for name in styles)],
        (
            [
                entrant_label(row.name, row.copies),
                *(getattr(row, name).text(styles[name]) for name in styles),
            ]
            for row in rows
        ),
    )
    if "rating" in styles:
        _print_cross_table([row.name for row in rows], pairs)
    print(f"{games.capitalize()} that nobody won: {result.no_winner_rate.text('.1%')}")
    if len(pairs) > 1:
        print(f"These verdicts allow for {len(pairs)} comparisons, so their intervals are wider.")
    for pair in pairs:
        print(pair.verdict)
    if any(row.runs for row in rows):
        print("The intervals cover the differences between runs as well as between deals.")
    if result.precision_reached is False:
        needed = result.games_needed or 0
        remedy = f"about {needed:,} {games} in all" if needed > result.games else "more runs"
        print(f"A precision of ±{result.precision:g} was not reached; it needs {remedy}.")


def _print_cross_table(names: list[str], pairs: list[PairRow]) -> None:
    cells = [[""] * len(names) for _ in names]
    for pair in pairs:
        mean, low, high = pair.lead
        cells[pair.first][pair.second] = pair.lead.text("+z.1f")
        cells[pair.second][pair.first] = Estimate(-mean, -high, -low).text("+z.1f")
    print_table(
        ["lead over", *names], ([name, *row] for name, row in zip(names, cells, strict=True))
    )
