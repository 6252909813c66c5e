"""From a study's name to its result."""

import os
import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from agents import ranks
from romme_env import InputError
from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.core.rounds import LARGEST_SEED
from romme_lab.common.output import Outputs, header, save_text, to_json
from romme_lab.common.parallel import worker_count
from romme_lab.reports.files import page, write_csv
from romme_lab.studies import adapting
from romme_lab.studies.adapting import DEFAULT_STEPS, FEWEST_RUNS, MOST_RUNS, Adaptation
from romme_lab.studies.cells import Cell
from romme_lab.studies.fine_tuning import Job, fine_tune
from romme_lab.studies.plan import Plan, changed, suggesting
from romme_lab.studies.questions import Comparison, Question
from romme_lab.studies.questions.question import FEWEST_DEALS, Context
from romme_lab.studies.runner import Progress, Tallies, measure

Name = str | os.PathLike[str]

JSON_FILE, CSV_FILE, HTML_FILE = "result.json", "result.csv", "report.html"
LARGEST_SCALE = 1_000_000


def study(
    name: Name,
    *,
    only: str | Sequence[str] = (),
    rules: Name | Sequence[Name] = (),
    players: int | Sequence[int] = (),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    bot: Name | None = None,
    agent: Name | None = None,
    skill: Sequence[Name] = (),
    with_agent: bool = True,
    with_fine_tuning: bool = False,
    adapt: bool = False,
    adapt_runs: int = FEWEST_RUNS,
    adapt_steps: int = DEFAULT_STEPS,
    suggest: str | None = None,
    deals: int | None = None,
    scale: float = 1,
    seed: int | None = None,
    out: Name | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Runs a built-in study or a TOML file, and returns what `romme study --json` prints.

    Only with `out` is anything written: the reports, and the cells that a rerun need not play.
    `progress` is called with the work done and planned.
    """
    plan, workers = Plan.load(name), worker_count(workers)
    if not (isinstance(scale, Real) and 0 < float(scale) <= LARGEST_SCALE):
        raise InputError(f"scale must be above 0 and at most {LARGEST_SCALE}, not {scale!r}")
    seed = plan.seed if seed is None else whole_number("seed", seed, 0, LARGEST_SEED)
    # Given players become roles, because their paths do not count from the study's folder.
    roles = {role: _plain(one) for role, one in (("bot", bot), ("agent", agent)) if one is not None}
    if skill and len(_listed(skill)) != 2:
        raise InputError("skill takes two players, the weaker one first")
    roles |= dict(zip(("weaker", "stronger"), _listed(skill), strict=False))
    for role, player in roles.items():
        if not isinstance(player, str):
            raise InputError(f"{role} must be a player's name, folder or file, not {player!r:.60}")
    folder = None if out is None else Path(out)
    context = Context(plan.roles | roles, plan.home, folder, seed, float(scale))

    changes: dict[str, Any] = {
        "rules": _listed(rules),
        "players": _listed(players),
        "sweep": {option: _listed(values) for option, values in (sweep or {}).items()},
        "skill": ["{weaker}", "{stronger}"] * bool(skill),
    }
    changes = {key: value for key, value in changes.items() if value}
    if deals is not None:
        changes |= {"deals": _plain(deals), "free_table_share": 1}
    questions = plan.chosen(_listed(only))
    if suggest is not None:
        questions = suggesting(questions, suggest)
    if bot is not None:
        questions = {name: one.with_scripted_defaults() for name, one in questions.items()}
    questions, skipped = _without(questions, with_agent, with_fine_tuning)
    questions = changed(questions, changes)
    for role in sorted(roles.keys() & plan.roles):
        if not any(question.asks_for(role) for question in questions.values()):
            raise InputError(f"no question that is asked has a place for the {role}")

    cells, jobs = _work(questions, context)
    adaptation = _adaptation(context, cells, adapt_runs, adapt_steps) if adapt else None

    def play(cells: list[Cell]) -> Tallies:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* was trained on other rules")  # the report says it
            return measure(cells, folder and folder / "cells", workers, progress)

    questions = {key: one.prepared(context, play) for key, one in questions.items()}
    cells = [cell for one in questions.values() for cell in one.cells(context)]
    tables, runs = (
        adaptation.tables(cells) if adaptation else [],
        [dict(zip(cells, cells, strict=True))],
    )
    if adaptation:
        jobs += [adaptation.job(table, run) for table in tables for run in range(adaptation.runs)]
        runs = [
            {cell: adaptation.cell(cell, run) for cell in cells} for run in range(adaptation.runs)
        ]
    fine_tune(jobs, workers, progress)
    checks = [
        cell for table in tables if adaptation for some in adaptation.checks(table) for cell in some
    ]
    tallies = play([*(cell for run in runs for cell in run.values()), *checks])

    by_run = [{cell: tallies[played] for cell, played in run.items()} for run in runs]
    result = header("study") | {"study": plan.name, "title": plan.title, "seed": seed}
    result |= {"games": sum(cell.deals for cell in tallies), "skipped": skipped}
    result["cautions"] = adapting.cautions(runs[0].values())
    with np.errstate(divide="ignore", invalid="ignore"):
        result["adaptation"] = [adaptation.report(table, tallies) for table in tables if adaptation]
    result["questions"] = [
        one.answer(key, context, by_run).as_data() for key, one in questions.items()
    ]
    return _saved(result, folder) if folder and ranks.is_first() else result


def _saved(result: dict[str, Any], folder: Path) -> dict[str, Any]:
    outputs = Outputs()
    with outputs.trying():
        save_text(folder / JSON_FILE, to_json(result) + "\n")
    with outputs.trying():
        write_csv(result, folder / CSV_FILE)
    with outputs.trying():
        save_text(folder / HTML_FILE, page(result, folder / "plots"))
    return outputs.report(result)


def _adaptation(context: Context, cells: list[Cell], runs: int, steps: int) -> Adaptation:
    if context.out is None:
        raise InputError("adapting needs a folder for its runs: give `out`")
    adaptation = Adaptation(
        context.roles["agent"],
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


def _work(questions: dict[str, Question], context: Context) -> tuple[list[Cell], list[Job]]:
    """Refuses bad rules and players before anything is played."""
    cells: list[Cell] = []
    jobs: list[Job] = []
    checked = set()
    for name, question in questions.items():
        with naming(f"question {name!r}"):
            for job in question.jobs(context) if isinstance(question, Comparison) else ():
                job.check()
                jobs.append(job)
                checked.add(job.agent)
            cells += question.cells(context)
            for contestant in (one for cell in cells for one in (cell.subject, cell.opponents)):
                if contestant not in checked:
                    contestant.resolve()
                    checked.add(contestant)
    return cells, jobs


def _listed(value: Any) -> list[Any]:
    several = isinstance(value, list | tuple | range | np.ndarray)
    return list(map(_plain, value if several else [value]))


def _plain(value: Any) -> Any:
    """Paths and NumPy's scalars, as a TOML file would give them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value
