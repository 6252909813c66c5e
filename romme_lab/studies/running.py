"""From a study's name to its result."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from agents import ranks
from agents.evaluation.runner import Evaluator, Progress, positive
from agents.supervision import DEFAULT_MOVE_TIME
from romme_env import InputError
from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.core.rounds import LARGEST_SEED
from romme_lab.common.output import header, own_folder, save_text, to_json
from romme_lab.common.results import Measurement, as_plain_data
from romme_lab.common.tabular import Data
from romme_lab.reports.files import figure_rows, page, write_csv
from romme_lab.studies import adapting
from romme_lab.studies.adapting import DEFAULT_STEPS, FEWEST_RUNS, MOST_RUNS, Adaptation
from romme_lab.studies.cells import Cell
from romme_lab.studies.fine_tuning import Job, fine_tune
from romme_lab.studies.plan import Plan, changed, seatable, suggesting
from romme_lab.studies.questions import Comparison, Question, StrategyQuestion
from romme_lab.studies.questions.question import FEWEST_DEALS, Context, Stopped
from romme_lab.studies.runner import CellRunner, Tallies

Name = str | os.PathLike[str]

JSON_FILE, CSV_FILE, HTML_FILE = "result.json", "result.csv", "report.html"
LARGEST_SCALE = 1_000_000


@dataclass(frozen=True, kw_only=True)
class StudyResult(Measurement):
    """After a stop, it has the questions whose every cell has enough deals for an answer."""

    study: str
    title: str
    seed: int
    games: int = 0
    skipped: dict[str, str]  # what each of those questions needs
    cautions: list[str] = field(default_factory=list)
    adaptation: list[dict[str, Any]] = field(default_factory=list)
    questions: list[dict[str, Any]] = field(default_factory=list)

    @staticmethod
    def rows_in(data: Data) -> Iterable[Data]:
        return figure_rows(data)


def run_study(
    name: Name,
    strategy: Name | None = None,
    *,
    only: str | Sequence[str] = (),
    rules: Name | Sequence[Name] = (),
    players: int | Sequence[int] = (),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    one_at_a_time: bool = False,
    bot: Name | None = None,
    agent: Name | None = None,
    skill: Sequence[Name] = (),
    with_agent: bool = True,
    with_fine_tuning: bool = False,
    adapt: bool = False,
    adapt_runs: int = FEWEST_RUNS,
    adapt_steps: int = DEFAULT_STEPS,
    suggest: str | None = None,
    opponents: Name | Sequence[Name] = (),
    episode: str | None = None,
    precision: float | None = None,
    deals: int | None = None,
    scale: float = 1,
    seed: int | None = None,
    out: Name | None = None,
    workers: int | None = None,
    move_time: float = DEFAULT_MOVE_TIME,
    progress: Progress | None = None,
) -> StudyResult:
    """Runs a study. docs/studies.md explains each option.

    Args:
        name: A built-in study, or a TOML file.
        strategy: For the study "strategy", the file to ask about.
        only: Asks only these questions.
        rules, players, opponents, episode: In place of the study's own.
        sweep: Values to try, by option or parameter; in every combination unless `one_at_a_time`.
        bot, agent, skill: The scripted bot, the trained agent, and the two levels of "balance".
        with_agent: Whether to ask the questions that need the agent.
        with_fine_tuning: Whether to ask those that train it on.
        adapt: First trains the agent under each ruleset, in `adapt_runs` runs of `adapt_steps`.
        suggest: "fairness", "skill", "length" or "stalling": finds the best single change.
        precision, deals, scale: The size of the sample.
        seed: Decides the deals.
        out: A folder for the reports and the finished cells. Without it nothing is written.
        workers: Cores to use; by default all.
        move_time: The seconds that your own bot may take for one answer.
        progress: Hears of the work done and planned.

    Returns:
        What `romme study --json` prints.

    Raises:
        InputError: An argument cannot be used, or something stopped the play. What was measured
            until then is the error's `result`.
    """
    plan, evaluator = Plan.load(name, strategy), Evaluator(workers, move_time)
    if not (isinstance(scale, Real) and 0 < float(scale) <= LARGEST_SCALE):
        raise InputError(f"scale must be above 0 and at most {LARGEST_SCALE}, not {scale!r}")
    seed = plan.seed if seed is None else whole_number("seed", seed, 0, LARGEST_SEED)
    # Given players become roles, because their paths do not count from the study's folder.
    roles = {role: _plain(one) for role, one in (("bot", bot), ("agent", agent)) if one is not None}
    if skill and len(_listed(skill)) != 2:
        raise InputError("skill takes two players, the weaker one first")
    roles |= dict(zip(("weaker", "stronger"), _listed(skill), strict=False))
    roles |= {f"opponent {at}": one for at, one in enumerate(_listed(opponents))}
    for role, player in roles.items():
        if not isinstance(player, str):
            raise InputError(f"{role} must be a player's name, folder or file, not {player!r:.60}")
    folder = None if out is None else Path(out)
    context = Context(plan.roles | roles, plan.home, folder, seed, float(scale))

    changes: dict[str, Any] = {
        "rules": _listed(rules),
        "players": _listed(players),
        "sweep": {option: _listed(values) for option, values in (sweep or {}).items()},
        "one_at_a_time": one_at_a_time,
        "skill": ["{weaker}", "{stronger}"] if skill else [],
        "opponents": {one: f"{{opponent {at}}}" for at, one in enumerate(_listed(opponents))},
        "episode": episode,
    }
    changes = {key: value for key, value in changes.items() if value}
    if precision is not None:
        changes["precision"] = positive("precision", precision, "points")
    if deals is not None:
        changes |= {"deals": _plain(deals), "free_table_share": 1}
    questions = plan.chosen(_listed(only))
    if suggest is not None:
        questions = suggesting(questions, suggest)
    if bot is not None:
        questions = {name: one.with_scripted_defaults() for name, one in questions.items()}
    questions, skipped = _without(questions, with_agent, with_fine_tuning)
    questions, cautions = changed(questions, changes), []
    if "players" in changes:
        questions, left_out = seatable(questions, are_named="rules" in changes)
        if left_out:
            cautions.append(
                f"Left out, as they are not for so many players: {', '.join(left_out)}."
            )
    for role in sorted(roles.keys() & plan.roles):
        if not any(question.asks_for(role) for question in questions.values()):
            raise InputError(f"no question that is asked has a place for the {role}")

    if adapt and any(isinstance(one, StrategyQuestion) for one in questions.values()):
        raise InputError(
            "a strategy's base cannot adapt; train it first, and name the run as `base`"
        )
    result = StudyResult(
        about=header("study"),
        ending=evaluator.ending,
        study=plan.name,
        title=plan.title,
        seed=seed,
        skipped=skipped,
        cautions=cautions,
    )
    with evaluator:
        cells, jobs = _work(questions, context, evaluator)
        adaptation = _adaptation(context, cells, adapt_runs, adapt_steps) if adapt else None
        with own_folder(folder, result.ending):
            result = _answered(result, questions, context, jobs, adaptation, evaluator, progress)
            is_news = folder and (result.questions or not (folder / JSON_FILE).exists())
            if folder and is_news and ranks.is_first():
                _save(result, folder)
    return result


study = as_plain_data(run_study, "study")


def _answered(
    result: StudyResult,
    questions: dict[str, Question],
    context: Context,
    jobs: list[Job],
    adaptation: Adaptation | None,
    evaluator: Evaluator,
    progress: Progress | None,
) -> StudyResult:
    ending = evaluator.ending
    runner = CellRunner(evaluator, context.out and context.out / "cells", progress)

    def play(cells: list[Cell]) -> Tallies:
        tallies = runner.play([cells])
        if ending.stop:
            raise Stopped
        return tallies

    prepared = {}
    for key, question in questions.items():
        with suppress(Stopped):
            prepared[key] = question.prepared(context, play)
    asked = {key: list(question.cells(context)) for key, question in prepared.items()}
    tables = adaptation.tables(chain(*asked.values())) if adaptation else []
    if adaptation:
        jobs = jobs + [
            adaptation.job(table, run) for table in tables for run in range(adaptation.runs)
        ]
    if not ending.stop:
        with ending.playing():
            fine_tune(jobs, evaluator.workers.count, progress)
    if ending.stop and jobs:
        return result
    # For each question and each adapted run, the cell that is played in place of each of its own.
    runs = {
        key: [
            {cell: adaptation.cell(cell, run) for cell in cells} for run in range(adaptation.runs)
        ]
        if adaptation
        else [{cell: cell for cell in cells}]
        for key, cells in asked.items()
    }
    groups = [[cell for run in own for cell in run.values()] for own in runs.values()]
    groups += [list(chain(*adaptation.checks(table))) for table in tables if adaptation]
    tallies = runner.play(groups)

    answers, reported, is_whole = [], list[Cell](), not ending.stop
    with ending.uninterrupted(), np.errstate(divide="ignore", invalid="ignore"):
        for key, own in runs.items():
            by_run = [{cell: tallies[played] for cell, played in run.items()} for run in own]
            if all(prepared[key].is_answerable(context, run) for run in by_run):
                answers.append(prepared[key].answer(key, context, by_run).as_data())
                reported += own[0].values()
        games = (one.sums.get("games", one.sums["deals"]) for one in evaluator.tallies.values())
        result = replace(
            result,
            games=int(sum(map(np.sum, games))),
            cautions=result.cautions + adapting.cautions(reported, evaluator),
            adaptation=[
                adaptation.report(one, tallies) for one in tables if adaptation and is_whole
            ],
            questions=answers,
        )
    return result


def _save(result: StudyResult, folder: Path) -> None:
    """The JSON comes last, so that it can say whether the others were written."""
    rows = (row for question in result.questions for row in question["results"])
    for card in (row["card"] for row in rows if "card" in row):
        with result.ending.writing():
            with naming(file := folder / card["file"]):
                file.parent.mkdir(exist_ok=True)
            save_text(file, card["strategy"])
    with result.ending.writing():
        write_csv(result.as_data(), folder / CSV_FILE)
    with result.ending.writing():
        save_text(folder / HTML_FILE, page(result.as_data(), folder / "plots"))
    with result.ending.writing():
        save_text(folder / JSON_FILE, to_json(result.as_data()) + "\n")


def _adaptation(context: Context, cells: list[Cell], runs: int, steps: int) -> Adaptation:
    if context.out is None:
        raise InputError("adapting needs a folder for its runs: give `out`")
    adaptation = Adaptation(
        context.player(context.roles["agent"]),
        whole_number("the adapted runs", runs, FEWEST_RUNS, MOST_RUNS),
        whole_number("the steps of adapting", steps, 1, LARGEST_SEED),
        context.out / "agents",
        context.seed,
        min(
            max(FEWEST_DEALS, round(adapting.DEALS * context.scale)),
            max(cell.deals for cell in cells),
        ),
    )
    if not (tables := adaptation.tables(cells)):
        raise InputError("no question that is asked has a place for the agent, so none can adapt")
    adaptation.job(tables[0], 0).check()
    return adaptation


def _without(
    questions: dict[str, Question], with_agent: bool, with_fine_tuning: bool
) -> tuple[dict[str, Question], dict[str, str]]:
    """The questions to ask, and for each of the others what it needs."""
    skipped = {}
    if not with_agent:
        questions = {name: one.without_the_agent() for name, one in questions.items()}
    for name, question in questions.items():
        if not with_agent and question.asks_for("agent"):
            skipped[name] = "a trained agent"
        elif not with_fine_tuning and isinstance(question, Comparison) and question.fine_tuning:
            skipped[name] = "fine-tuning"
    if len(skipped) == len(questions):
        needs = " or ".join(dict.fromkeys(skipped.values()))
        raise InputError(f"no question is left: each needs {needs}, which is switched off")
    return {name: one for name, one in questions.items() if name not in skipped}, skipped


def _work(
    questions: dict[str, Question], context: Context, evaluator: Evaluator
) -> tuple[list[Cell], list[Job]]:
    """Refuses bad rules and players before anything is played."""
    cells: list[Cell] = []
    jobs: list[Job] = []
    for name, question in questions.items():
        with naming(f"question {name!r}"):
            for job in question.jobs(context) if isinstance(question, Comparison) else ():
                job.check()
                jobs.append(job)
            untrained = {job.agent.player for job in jobs}
            own = [cell for cell in question.cells(context) if untrained.isdisjoint(cell.lineup)]
            evaluator.admit(player for cell in own for player in cell.lineup)
            cells += own
    return cells, jobs


def _listed(value: Any) -> list[Any]:
    several = isinstance(value, list | tuple | range | np.ndarray)
    return list(map(_plain, value if several else [value]))


def _plain(value: Any) -> Any:
    """Paths and NumPy's scalars, as a TOML file would give them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value
