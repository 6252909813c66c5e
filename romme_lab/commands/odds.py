"""`romme odds`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from romme_lab.commands.options import (
    CsvOption,
    HtmlOption,
    JsonOption,
    RulesOption,
    SeedOption,
    WorkersOption,
)
from romme_lab.common.terminal import print_table, progress_bar, rules_title

if TYPE_CHECKING:
    from romme_lab.odds import OddsResult


def odds(
    rules: RulesOption = "classic",
    hands: Annotated[int, Option(help="Hands to deal.")] = 100_000,
    draws: Annotated[
        int, Option(help="Also count after each of so many draws, keeping every card.")
    ] = 0,
    jokers: Annotated[
        int | None, Option(help="Jokers in the deck.", show_default="as in the rules")
    ] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    csv: CsvOption = None,
    html: HtmlOption = None,
) -> None:
    """Count the hands that hold an opening, in all and by the jokers dealt."""
    from romme_env import load_rules
    from romme_lab.common.output import check_outputs, save_csv
    from romme_lab.common.results import present
    from romme_lab.odds import count_odds
    from romme_lab.reports.files import write_html

    check_outputs(csv, html)
    loaded = load_rules(rules) if jokers is None else load_rules(rules, jokers=jokers)
    with progress_bar("Dealing", "hands") as progress:
        result = count_odds(
            loaded, hands=hands, draws=draws, seed=seed, workers=workers, progress=progress
        )
    data = result.as_data()
    about = {
        key: value for key, value in data.items() if key not in ("hands", "rate", "ci", "table")
    }
    with result.ending.writing():
        save_csv(csv, (about | row for row in data["table"]))
    if html and result.table:
        with result.ending.writing():
            write_html(data, html)
    present(result, as_json, _print_odds)


def _print_odds(result: "OddsResult") -> None:
    if not result.table:
        return
    print(
        f"{rules_title(result.about)}, seed {result.about['seed']}: {result.rate:.1%} of "
        f"{result.hands:,} dealt hands of {result.hand_size} cards hold an opening."
    )
    print_table(
        ["jokers dealt", "draws", "hands", "hold an opening [95 % interval]"],
        (
            [
                "any" if row.jokers_dealt is None else str(row.jokers_dealt),
                str(row.draws),
                f"{row.hands:,}",
                row.rate.text(".2%"),
            ]
            for row in result.table
        ),
    )
