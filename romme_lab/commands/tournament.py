"""`romme tournament`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from romme_lab.commands.options import (
    CsvOption,
    HtmlOption,
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    WorkersOption,
)
from romme_lab.common.terminal import (
    entrant_label,
    print_table,
    progress_bar,
    rules_title,
    with_interval,
)


def tournament(
    names: Annotated[
        list[str],
        Argument(
            metavar="PLAYER",
            help="pretrained, a bot (random, greedy, expert, counter:open_after=5), "
            "search:base=expert, a run's folder, file.py:Class, or several runs of one method "
            "joined by +.",
        ),
    ],
    rules: RulesOption = "classic",
    players: PlayersOption = None,
    games: Annotated[
        int | None,
        Option(
            help="Rounds or matches in all, rounded up to whole deals.",
            show_default="2000 rounds or 200 matches",
        ),
    ] = None,
    seed: SeedOption = 0,
    episode: Annotated[
        str, Option(metavar="round|match", help="Play lone rounds or whole matches.")
    ] = "round",
    precision: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help="Play until every margin is known to ± this. --games is then the most to play.",
        ),
    ] = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    csv: CsvOption = None,
    html: HtmlOption = None,
    deals_csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write each player's result in each deal.")
    ] = None,
    records: Annotated[
        Path | None, Option(metavar="DIR", help="Save the first deals' games, for `romme replay`.")
    ] = None,
    recorded_deals: Annotated[int, Option(help="How many deals --records saves.")] = 5,
) -> None:
    """Compare players on duplicate deals, with 95 % intervals.

    Each deal is replayed with the seats rotated. With fewer names than seats, copies of the last
    fill the table. With more, they play a round robin.
    """
    from romme_lab.common.output import Outputs, check_outputs, print_result, save_csv
    from romme_lab.reports.files import write_html
    from romme_lab.tournament import tournament as play

    check_outputs(csv, deals_csv, html)
    outputs = Outputs()
    with progress_bar("Playing") as progress:
        result = outputs.result_of(
            lambda: play(
                names,
                rules,
                players=players,
                games=games,
                seed=seed,
                episode=episode,
                precision=precision,
                workers=workers,
                deals_csv=deals_csv,
                records=records,
                recorded_deals=recorded_deals,
                progress=progress,
            )
        )
    print_result(result, as_json, print_tournament)
    about = {key: value for key, value in result.items() if key not in ("players", "pairs")}
    with outputs.trying():
        save_csv(csv, (about | row | {"runs": row.get("runs")} for row in result["players"]))
    if html:
        with outputs.trying():
            write_html(result, html)
    outputs.report(result)


def print_tournament(result: dict[str, Any]) -> None:
    rows, pairs = result["players"], result["pairs"]
    games = "rounds" if result["episode"] == "round" else "matches"
    print(
        f"{rules_title(result)}, {result['seats']} seats, seed {result['seed']}: "
        f"{result['games']:,} {games} on {result['deals']:,} deals, with 95 % intervals"
    )
    styles = {"margin": "+.2f", "mean_score": ".2f", "win_rate": ".1%", "rating": "+.0f"}
    shown = [metric for metric in styles if metric in rows[0]]
    print_table(
        ["player", *(metric.replace("_", " ") for metric in shown)],
        ([entrant_label(row), *(with_interval(row, f, styles[f]) for f in shown)] for row in rows),
    )
    if "rating" in shown:
        _print_cross_table([row["name"] for row in rows], pairs)
    print(f"No winner: {with_interval(result, 'no_winner_rate', '.1%')}")
    if len(pairs) > 1:
        print(f"These verdicts allow for {len(pairs)} comparisons, so their intervals are wider.")
    for pair in pairs:
        print(pair["verdict"])
    if any("runs" in row for row in rows):
        print("The intervals cover the differences between runs as well as between deals.")
    if not result.get("precision_reached", True):
        remedy = "runs or games" if any("runs" in row for row in rows) else "games"
        print(f"A precision of ±{result['precision']:g} was not reached; it needs more {remedy}.")


def _print_cross_table(names: list[str], pairs: list[dict[str, Any]]) -> None:
    cells = [[""] * len(names) for _ in names]
    for pair in pairs:
        low, high = pair["lead_ci"]
        mirrored = {"lead": -pair["lead"], "lead_ci": [-high, -low]}
        cells[pair["first"]][pair["second"]] = with_interval(pair, "lead", "+z.1f")
        cells[pair["second"]][pair["first"]] = with_interval(mirrored, "lead", "+z.1f")
    print_table(
        ["lead over", *names], ([name, *row] for name, row in zip(names, cells, strict=True))
    )
