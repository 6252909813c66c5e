"""`romme benchmark`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from romme_lab.commands.options import DEFAULT_MOVE_TIME, JsonOption, MoveTimeOption, WorkersOption
from romme_lab.common.terminal import print_paragraph, print_table, progress_bar

if TYPE_CHECKING:
    from romme_lab.benchmark import BenchmarkResult


def benchmark(
    player: Annotated[str, Argument(metavar="PLAYER", help="Named as in a tournament.")],
    quick: Annotated[
        bool, Option("--quick", help="Play a tenth of the deals, as the suite romme-1-quick.")
    ] = False,
    workers: WorkersOption = None,
    move_time: MoveTimeOption = DEFAULT_MOVE_TIME,
    as_json: JsonOption = False,
) -> None:
    """Score a player on a frozen suite of tables, to compare it with other labs' players."""
    from romme_lab.benchmark import play_benchmark
    from romme_lab.common.results import present

    with progress_bar("Playing", "rounds") as progress:
        result = play_benchmark(
            player, quick=quick, workers=workers, move_time=move_time, progress=progress
        )
    present(result, as_json, _print_benchmark)


def _print_benchmark(result: "BenchmarkResult") -> None:
    rows: dict[tuple[str, str], list[str]] = {}
    for cell in result.tables:
        rows.setdefault((cell.rules, str(cell.seats)), []).append(cell.margin.text())
    if result.score is None:
        print(f"{result.player} has no score on {result.suite}: not all tables were played.")
    else:
        part = f"the first {result.deals:,} deals of " if result.ending.stop else ""
        print(f"{result.player} scores {result.score.text()} on {part}{result.suite}.")
    if rows:
        opponents = dict.fromkeys(cell.opponent for cell in result.tables)
        print_table(["rules", "seats", *opponents], ([*table, *rows[table]] for table in rows))
        print_paragraph(
            "Each cell is the margin in points a round, with its 95 % interval. The score is their "
            "mean, in points of the size that `classic` has."
        )
    digest = result.player_sha256 or "none, since it has no fingerprint"
    print(f"romme-env {result.about['version']}, player sha256 {digest}")
