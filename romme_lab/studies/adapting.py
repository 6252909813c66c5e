"""`--adapt`: the agent first trains on under each ruleset, and its runs then take its place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from agents.evaluation.runner import Evaluator
from agents.evaluation.tally import Tally
from agents.spec import PlayerSpec, parse_player
from romme_env import Rules
from romme_env.core.arrays import Array
from romme_env.players import TrainedPlayer
from romme_lab.reports.claims import in_words
from romme_lab.reports.results import Figure
from romme_lab.studies.cells import Cell, Contestant, Setting
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.fine_tuning import Job
from romme_lab.studies.questions.question import across_runs, plain
from romme_lab.studies.runner import Tallies

FEWEST_RUNS, MOST_RUNS, DEFAULT_STEPS = 3, 100, 1_000_000
DEALS = 3000  # for a run's gain, and for its habits
# Habits have settled if the second half of training moved them by less than this.
TOLERANCES = {"hand_romme_rate": 0.03, "opening_turn": 0.3}
SELF_PLAY: dict[str, Any] = {
    "opponents": {"self": 1.0},
    "snapshots_kept": 1,
    "evaluation_rounds": 1,
}


@dataclass(frozen=True)
class Adaptation:
    agent: PlayerSpec
    runs: int
    steps: int
    home: Path
    seed: int
    deals: int

    def tables(self, cells: Iterable[Cell]) -> list[Setting]:
        """Those that the agent sits at. Rounds and matches share their runs."""
        seated = (
            cell for cell in cells if self.agent in (cell.subject.player, cell.opponents.player)
        )
        return list(dict.fromkeys(replace(cell.table, episode="round") for cell in seated))

    def job(self, table: Setting, run: int) -> Job:
        config = SELF_PLAY | {"steps": self.steps, "evaluate_every": self.steps, "seed": run}
        return Job(Contestant(self.agent), replace(table, episode="round"), config, self.home)

    def cell(self, cell: Cell, run: int) -> Cell:
        """With that run wherever the agent sits."""
        subject, opponents = (
            one._replace(player=self.job(cell.table, run).agent.player)
            if one.player == self.agent
            else one
            for one in (cell.subject, cell.opponents)
        )
        return replace(cell, subject=subject, opponents=opponents)

    def checks(self, table: Setting) -> Iterator[tuple[Cell, Cell, Cell]]:
        """For each finished run: against the agent, among its like, and the same at half time."""
        for job in (self.job(table, run) for run in range(self.runs)):
            saved = job.folder.glob("checkpoints/*.safetensors")
            halfway = Contestant(
                parse_player(min(saved, key=lambda one: abs(int(one.stem) - self.steps / 2)))
            )
            pairs = (job.agent, Contestant(self.agent)), (job.agent, job.agent), (halfway, halfway)
            gain, now, before = (
                Cell(count_outcomes, table, *pair, self.deals, self.seed) for pair in pairs
            )
            yield gain, now, before

    def report(self, table: Setting, tallies: Tallies) -> dict[str, Any]:
        runs = [[tallies[cell] for cell in cells] for cells in self.checks(table)]
        gain = Figure.of(across_runs([plain(won["margin"]) for won, _, _ in runs]))
        drifts = {
            name: Figure.of(
                across_runs(
                    [plain(_habit(now, name) - _habit(before, name)) for _, now, before in runs]
                )
            )
            for name in TOLERANCES
        }
        drifts = {name: one for name, one in drifts.items() if None not in one.ci}
        has_settled = all(abs(one.estimate.mean) < TOLERANCES[name] for name, one in drifts.items())
        moved = " and ".join(
            f"the {words} by {in_words(name, drifts[name], True)}"
            for name, words in zip(
                TOLERANCES, ("Hand-Rommé rate", "turn of the opening"), strict=True
            )
            if name in drifts
        )
        trust = (
            "Their habits have settled"
            if has_settled
            else "Their habits have not settled: trust only large effects, or raise --adapt-steps"
        )
        sentence = (
            f"{table.title}: after {self.steps:,} steps of self-play, {self.runs} runs lead "
            f"{self.agent.name} by {in_words('margin', gain, True)} a round. {trust}. The second "
            f"half of the training moved {moved}."
        )
        about = table.as_data() | {"runs": self.runs, "steps": self.steps, "deals": self.deals}
        drift = {name: one.as_data() for name, one in drifts.items()}
        about |= {"gain": gain.as_data(), "drift": drift, "settled": has_settled}
        return about | {"sentence": sentence}


def cautions(cells: Iterable[Cell], evaluator: Evaluator) -> list[str]:
    """One for each agent that plays rules unlike those that it trained on."""
    tables: dict[PlayerSpec, dict[Rules, str]] = {}
    for cell in cells:
        for side in (cell.subject, cell.opponents):
            name = ", ".join(filter(None, (cell.table.name, cell.table.change)))
            tables.setdefault(side.player, {}).setdefault(cell.table.rules, name)
    found = []
    for player, played in tables.items():
        if player.runs_code and evaluator.ending.stop:  # it may be what has failed
            continue
        if unknown := evaluator.ask(partial(_unknown, played), player):
            found.append(
                f"{player.name} never trained on rules like these: {'; '.join(unknown)}. "
                "What it shows there may be its own weakness. --adapt trains it on them first."
            )
    return found


def _unknown(names: dict[Rules, str], spec: PlayerSpec) -> list[str]:
    player = spec.build()
    if not isinstance(player, TrainedPlayer):
        return []
    return [name for rules, name in names.items() if not player.knows(rules)]


def _habit(tally: Tally, name: str) -> Array:
    return tally["opening_turns"] / tally["opened"] if name == "opening_turn" else tally[name]
