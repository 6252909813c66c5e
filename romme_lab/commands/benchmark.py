"""`romme benchmark`"""

from typing import Annotated, Any

from typer import Argument

from romme_lab.commands.options import JsonOption, WorkersOption
from romme_lab.common.terminal import print_paragraph, print_table, progress_bar, with_interval


def benchmark(
    player: Annotated[str, Argument(metavar="PLAYER", help="Named as in a tournament.")],
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a player on a frozen suite of tables, to compare it with other labs' players."""
    from romme_lab.benchmark import benchmark as play
    from romme_lab.common.output import print_result

    with progress_bar("Playing") as progress:
        result = play(player, workers=workers, progress=progress)
    print_result(result, as_json, _print_benchmark)


def _print_benchmark(result: dict[str, Any]) -> None:
    rows: dict[tuple[str, str], list[str]] = {}
    for cell in result["tables"]:
        margin = with_interval(cell, "margin", "+.2f")
        rows.setdefault((cell["rules"], str(cell["seats"])), []).append(margin)
    opponents = dict.fromkeys(cell["opponent"] for cell in result["tables"])
    print(
        f"{result['player']} scores {with_interval(result, 'score', '+.2f')} on {result['suite']}."
    )
    print_table(["rules", "seats", *opponents], ([*table, *rows[table]] for table in rows))
    print_paragraph(
        "Each cell is the margin in points a round, with its 95 % interval. The score is their "
        "mean, in points of the size that `classic` has."
    )
    print(f"romme-env {result['version']}, player sha256 {result['player_sha256']}")
