"""`romme tournament`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from romme_lab.commands.options import (
    DEFAULT_MOVE_TIME,
    CsvOption,
    HtmlOption,
    JsonOption,
    MoveTimeOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    WorkersOption,
)
from romme_lab.common.terminal import progress_bar


def tournament(
    names: Annotated[
        list[str],
        Argument(
            metavar="PLAYER",
            help="pretrained, level-1 to level-5, a bot (random, greedy, expert, "
            "counter:open_after=5), search:base=expert, a strategy's FILE.toml, a run's folder, "
            "file.py:Class, or several runs of one method joined by +.",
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
    move_time: MoveTimeOption = DEFAULT_MOVE_TIME,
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
    from romme_lab.common.output import check_outputs, save_csv
    from romme_lab.common.results import present
    from romme_lab.reports.files import write_html
    from romme_lab.tournament.results import print_tournament
    from romme_lab.tournament.running import play_tournament

    check_outputs(csv, deals_csv, html)
    with progress_bar("Playing", "games") as progress:
        result = play_tournament(
            names,
            rules,
            players=players,
            games=games,
            seed=seed,
            episode=episode,
            precision=precision,
            workers=workers,
            move_time=move_time,
            deals_csv=deals_csv,
            records=records,
            recorded_deals=recorded_deals,
            progress=progress,
        )
    data = result.as_data()
    about = {key: value for key, value in data.items() if key not in ("players", "pairs")}
    with result.ending.writing():
        save_csv(csv, (about | row | {"runs": row.get("runs")} for row in data["players"]))
    if html and result.players:
        with result.ending.writing():
            write_html(data, html)
    present(result, as_json, print_tournament)
