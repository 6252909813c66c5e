"""Training an agent on, under a habit or under other rules, before it is judged."""

import json
import shutil
import warnings
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from agents import ranks
from agents.evaluation.parallel import Workers
from agents.evaluation.runner import Progress
from agents.spec import parse_player
from romme_env import Game, InputError, Strategy
from romme_env.core.files import naming, write_whole
from romme_env.core.rules import stored_options
from romme_lab.studies.cells import Contestant, Setting
from romme_lab.studies.runner import digest

DECIDED_BY_THE_STUDY = ("init", "habit", "rules", "players", "episode", "seed", "steps", "minutes")


@dataclass(frozen=True)
class Job:
    start: Contestant
    table: Setting
    config: dict[str, Any]
    home: Path

    @cached_property
    def folder(self) -> Path:
        """Named after all that decides the run, so that a later study finds it."""
        key = digest(self._fingerprints, stored_options(self.table.rules), self._keys)
        habit = "strategy" if isinstance(self.start.habit, Strategy) else self.start.habit
        return self.home / f"{habit or 'free'}-{key[:10]}"

    @property
    def agent(self) -> Contestant:
        return Contestant(parse_player(self.folder))  # a run keeps its habit by itself

    @property
    def is_stored(self) -> bool:
        """Only fingerprints show that an earlier run met the same players."""
        return self.folder.is_dir() and None not in self._fingerprints

    @cached_property
    def _fingerprints(self) -> list[str | None]:
        from agents.training.config import load_config

        config = load_config(**self._keys)
        players = [self.start.player, *map(parse_player, config.other_players)]
        return [None if player.runs_code else player.fingerprint() for player in players] + (
            [None] if config.network else []
        )

    @property
    def _keys(self) -> dict[str, Any]:
        start, table = self.start, self.table
        about = {"players": table.players, "episode": table.episode}
        habit = start.habit.as_data() if isinstance(start.habit, Strategy) else start.habit
        return self.config | about | {"init": start.player.name, "habit": habit}

    def check(self) -> None:
        from agents.model.agent import Agent
        from agents.training.config import load_config

        load_config(**self._keys)
        if not isinstance(self.start.player.build(), Agent):
            raise InputError(
                f"{self.start.player.name} is no trained agent, so it cannot be trained on"
            )

    def run(self) -> None:
        """Only a finished run gets the folder's name. One that was stopped goes on."""
        from agents.training.config import load_config
        from agents.training.folders import STATE_FILE
        from agents.training.runs import Finished, Run

        rules, draft = self.table.rules, self.folder.with_name(f"{self.folder.name}-unfinished")
        options, file = (
            {"extends": rules.preset} | rules.overrides(),
            self.folder.with_suffix(".toml"),
        )
        if parse_player(self.start.player.name).fingerprint() != self._fingerprints[0]:
            raise InputError(f"{self.start.player.name} has changed since the study began")
        with naming(self.home):
            for stale in (
                filter(Path.exists, (self.folder, draft)) if None in self._fingerprints else ()
            ):
                shutil.rmtree(stale)
            self.home.mkdir(parents=True, exist_ok=True)
        text = "".join(f"{key} = {json.dumps(one)}\n" for key, one in options.items())
        with naming(file):
            write_whole(file, text.encode())
        with warnings.catch_warnings(action="ignore"):  # the study has given them
            if not (draft / STATE_FILE).exists():
                Run.start(load_config(rules=file, **self._keys), draft).train()
            else:
                with suppress(Finished):
                    Run.resume(draft, {}).train()
        with naming(self.folder):
            draft.rename(self.folder)


def fine_tune(jobs: list[Job], workers: int, progress: Progress | None) -> None:
    """Each run has one core to itself, so its weights do not depend on the number of workers."""
    jobs = list({job.folder: job for job in jobs}.values())
    missing = list(compress(jobs, ranks.once(lambda: [not job.is_stored for job in jobs])))
    if not missing:
        return
    Game()  # compiles the engine, or on a first run every worker would
    pool = Workers(min(workers, len(missing)))
    runs = pool.in_order(Job.run, missing, "processes" if pool.count > 1 else "here")
    with closing(pool), closing(runs):
        for done, _ in enumerate(runs, 1):
            if progress:
                progress(done, len(missing))
