"""`romme study`"""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from romme_lab.commands.options import (
    DEFAULT_MOVE_TIME,
    CsvOption,
    EpisodeOverride,
    JsonOption,
    MoveTimeOption,
    WorkersOption,
)
from romme_lab.common.terminal import print_paragraph, print_table, progress_bar


def study(
    name: Annotated[
        str | None,
        Argument(metavar="STUDY", help="jokers, opening, tips, balance, strategy, or a TOML file."),
    ] = None,
    strategy: Annotated[
        str | None, Argument(metavar="[FILE]", help="For strategy: your strategy file.")
    ] = None,
    facts: Annotated[
        bool, Option("--facts", help="For strategy: list the moves and facts that a file may name.")
    ] = False,
    only: Annotated[
        list[str] | None, Option(metavar="QUESTION", help="Ask only this question. Repeatable.")
    ] = None,
    rules: Annotated[
        list[str] | None,
        Option(metavar="PRESET|FILE", help="In place of the study's rulesets. Repeatable."),
    ] = None,
    players: Annotated[
        list[int] | None, Option(help="In place of the study's table sizes. Repeatable.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=A,B,…",
            help="Try each value of a rule option (jokers=0,2,4) or of a strategy's parameter. "
            "By default, several of these are tried in every combination.",
        ),
    ] = None,
    one_at_a_time: Annotated[
        bool, Option("--one-at-a-time", help="Try each --sweep by itself, and no combinations.")
    ] = False,
    bot: Annotated[
        str | None, Option(metavar="PLAYER", help="The scripted bot whose play is varied.")
    ] = None,
    agent: Annotated[
        str | None,
        Option(metavar="PLAYER", help="The trained agent to study.", show_default="pretrained"),
    ] = None,
    skill: Annotated[
        tuple[str, str] | None,
        Option(
            metavar="WEAKER STRONGER",
            help="For balance: the two players to ask.",
            show_default="level-2 and the agent",
        ),
    ] = None,
    no_agent: Annotated[
        bool, Option("--no-agent", help="Leave out the questions about a trained agent.")
    ] = False,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Also train the agent on, with and without each habit.")
    ] = False,
    adapt: Annotated[
        bool, Option("--adapt", help="First train the agent on by self-play under each ruleset.")
    ] = False,
    adapt_runs: Annotated[int, Option(help="Runs for each ruleset, at least 3.")] = 3,
    adapt_steps: Annotated[int, Option(help="Decisions in each of those runs.")] = 1_000_000,
    suggest: Annotated[
        str | None,
        Option(
            metavar="fairness|skill|length|stalling",
            help="For balance: find the best single change.",
        ),
    ] = None,
    opponents: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="In place of the study's opponents. Repeatable."),
    ] = None,
    episode: EpisodeOverride = None,
    precision: Annotated[
        float | None,
        Option(metavar="POINTS", help="For strategy: play until its worth is known to ± this."),
    ] = None,
    deals: Annotated[
        int | None, Option(help="Deals (or matches) for every variant, at least 100.")
    ] = None,
    scale: Annotated[float, Option(help="Multiplies every question's number of deals.")] = 1,
    seed: Annotated[
        int | None, Option(help="The same seed gives the same result.", show_default="0")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="For reports and finished cells.",
            show_default="runs/study-NAME",
        ),
    ] = None,
    workers: WorkersOption = None,
    move_time: MoveTimeOption = DEFAULT_MOVE_TIME,
    as_json: JsonOption = False,
    csv: CsvOption = None,
) -> None:
    """Answer questions of strategy and balance, with intervals and an HTML report.

    Without a name, it lists the studies and their questions. An interrupted study goes on where it
    stopped when the same command is given again.
    """
    from romme_lab.common.output import check_outputs, to_json
    from romme_lab.common.results import conclude
    from romme_lab.reports.files import write_csv
    from romme_lab.reports.terminal import print_study
    from romme_lab.studies.plan import Plan
    from romme_lab.studies.running import CSV_FILE, HTML_FILE, JSON_FILE, run_study

    if facts:
        return _list_facts(as_json)
    if name is None:
        return _list_studies(as_json)
    out = out or Path("runs", f"study-{Plan.load(name, strategy).name}")
    check_outputs(csv)
    with progress_bar("Studying", "deals") as progress:
        result = run_study(
            name,
            strategy,
            only=only or (),
            rules=rules or (),
            players=players or (),
            sweep=dict(map(_swept, sweep or ())),
            one_at_a_time=one_at_a_time,
            bot=bot,
            agent=agent,
            skill=skill or (),
            with_agent=not no_agent,
            with_fine_tuning=fine_tune,
            adapt=adapt,
            adapt_runs=adapt_runs,
            adapt_steps=adapt_steps,
            suggest=suggest,
            opponents=opponents or (),
            episode=episode,
            precision=precision,
            deals=deals,
            scale=scale,
            seed=seed,
            out=out,
            workers=workers,
            move_time=move_time,
            progress=progress,
        )
    if csv:
        with result.ending.writing():
            write_csv(result.as_data(), csv)
    if as_json:
        print(to_json(result.as_data()))
    else:
        print_study(result.as_data())
    if result.questions and not result.ending.unwritten:
        note = f"The report is {out / HTML_FILE}, with {JSON_FILE} and {CSV_FILE} beside it."
        print(note, file=sys.stderr if as_json else sys.stdout)
    if isinstance(result.ending.stop, KeyboardInterrupt):
        print(f"The same command goes on from the cells in {out}.", file=sys.stderr)
    conclude(result.ending)


def _list_studies(as_json: bool) -> None:
    from romme_lab.common.output import header, to_json
    from romme_lab.studies.plan import STUDIES, Plan

    rows = [
        {"study": study, "question": name, "title": str(question.title)}
        for study in STUDIES
        for name, question in Plan.load(study).questions.items()
    ]
    if as_json:
        print(to_json(header("studies") | {"questions": rows}))
    else:
        print_table(list(rows[0]), (list(row.values()) for row in rows), labels=3)
        print("`romme study STUDY` asks all of a study's questions, and `--only QUESTION` one.")
        print("`romme study strategy FILE` asks what a strategy of your own is worth.")


def _list_facts(as_json: bool) -> None:
    from romme_env.players.strategies import CARD_FACTS, FACTS, MOVES
    from romme_lab.common.output import header, to_json

    card_facts = {name: text for name, text in FACTS.items() if name in CARD_FACTS}
    others = {name: text for name, text in FACTS.items() if name not in CARD_FACTS}
    if as_json:
        print(
            to_json(header("facts") | {"moves": MOVES, "facts": others, "card_facts": card_facts})
        )
        return
    parts = {
        'Moves, as in never = "open" or always = "open":': MOVES,
        'Facts, as in when = "turn < 5 and not opened":': others,
        "Facts of the card in question, for pickup, knock and discard:": card_facts,
    }
    for heading, meanings in parts.items():
        print(f"{heading}\n")
        for name, meaning in meanings.items():
            print_paragraph(meaning, f"  {name:{max(map(len, meanings)) + 2}}")
        print()
    print("Facts are read before the turn's first card is laid. One that says whether is 1 or 0.")


def _swept(text: str) -> tuple[str, list[Any]]:
    from agents.own_players import read_value
    from romme_env import InputError

    option, _, listed = text.partition("=")
    values = [read_value(value.strip()) for value in listed.split(",") if value.strip()]
    if not values:
        raise InputError(f"--sweep {text}: write the option and its values, as in jokers=0,2,4,6")
    return option.strip(), values
