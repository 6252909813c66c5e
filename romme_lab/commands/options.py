"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RulesOption = Annotated[
    str, Option("--rules", metavar="PRESET|FILE", help="A preset (see `romme rules`) or a file.")
]
# None stands for a flag that was left out, where a file or a record may say otherwise.
RulesOverride = Annotated[
    str | None,
    Option(
        "--rules",
        metavar="PRESET|FILE",
        help="A preset (see `romme rules`) or a file.",
        show_default="classic",
    ),
]
EpisodeOverride = Annotated[
    str | None,
    Option("--episode", metavar="round|match", help="Rounds or matches.", show_default="round"),
]
PlayersOption = Annotated[
    int | None,
    Option("--players", help="Players at a table.", show_default="the fewest that the rules allow"),
]
SeedOption = Annotated[int, Option("--seed", help="The same seed gives the same result.")]
WorkersOption = Annotated[
    int | None,
    Option("--workers", help="Cores to use. The result stays the same.", show_default="all"),
]
DEFAULT_MOVE_TIME = 120.0  # as in agents.supervision, which is too slow to import for --help
_MOVE_TIME = Option(
    "--move-time",
    metavar="SECONDS",
    help="How long your own bot may take for one answer.",
    show_default=f"{DEFAULT_MOVE_TIME:g}",
)
MoveTimeOption = Annotated[float, _MOVE_TIME]
MoveTimeOverride = Annotated[float | None, _MOVE_TIME]
RecordArgument = Annotated[
    Path, Argument(metavar="RECORD", help="From `romme play` or `romme tournament --records`.")
]
LanguageOption = Annotated[str, Option("--lang", metavar="en|de", help="English or German.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
HtmlOption = Annotated[
    Path | None, Option("--html", metavar="FILE", help="Also write a report with plots.")
]
CsvOption = Annotated[
    Path | None, Option("--csv", metavar="FILE", help="Also write the table as CSV.")
]
TrainingWorkers = Annotated[
    int | None, Option(help="Processes that share the games.", show_default="all cores")
]
DetailsOption = Annotated[
    bool, Option("--details", help="Also print the estimates, with their intervals.")
]
