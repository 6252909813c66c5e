"""`romme odds`"""

from typing import Annotated, Any

from typer import Option

from romme_lab.commands.options import (
    CsvOption,
    HtmlOption,
    JsonOption,
    RulesOption,
    SeedOption,
    WorkersOption,
)
from romme_lab.common.terminal import print_table, progress_bar, rules_title, with_interval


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
    from romme_lab.common.output import Outputs, check_outputs, print_result, save_csv
    from romme_lab.odds import odds as count
    from romme_lab.reports.files import write_html

    check_outputs(csv, html)
    loaded = load_rules(rules) if jokers is None else load_rules(rules, jokers=jokers)
    with progress_bar("Dealing") as progress:
        result = count(
            loaded, hands=hands, draws=draws, seed=seed, workers=workers, progress=progress
        )
    print_result(result, as_json, _print_odds)
    outputs, own = Outputs(), ("hands", "rate", "ci", "table")
    about = {key: value for key, value in result.items() if key not in own}
    with outputs.trying():
        save_csv(csv, (about | row for row in result["table"]))
    if html:
        with outputs.trying():
            write_html(result, html)
    outputs.report(result)


def _print_odds(result: dict[str, Any]) -> None:
    print(
        f"{rules_title(result)}, seed {result['seed']}: {result['rate']:.1%} of "
        f"{result['hands']:,} dealt hands of {result['hand_size']} cards hold an opening."
    )
    print_table(
        ["jokers dealt", "draws", "hands", "hold an opening [95 % interval]"],
        (
            [
                "any" if row["jokers_dealt"] is None else str(row["jokers_dealt"]),
                str(row["draws"]),
                f"{row['hands']:,}",
                with_interval(row, "rate", ".2%"),
            ]
            for row in result["table"]
        ),
    )
