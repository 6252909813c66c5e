"""A run's folder."""

import itertools
import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

import romme_env
from agents.model import checkpoints
from agents.model.agent import AGENT_FILE
from agents.model.experience import Experience
from agents.training.ppo import Learner
from romme_env import InputError, Rules
from romme_env.core import claims
from romme_env.core.files import naming, remove_drafts, write_whole

RUN_FILE, STATE_FILE, CHECKPOINTS = "run.json", "state.safetensors", "checkpoints"
RUN_VERSION = 1
_IN_USE = "the folder is not empty; choose another, or go on with --resume"
RUNS = Path("runs")
_LIBRARIES = ("numba", "numpy", "torch")


def fresh_folder(rules: Rules) -> Path:
    with naming(RUNS):
        RUNS.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = RUNS / f"{rules.preset}-{number}"
            with suppress(FileExistsError):
                folder.mkdir()
                (folder / CHECKPOINTS).mkdir()
                break
    return folder


def unused_folder(folder: Path) -> Path:
    """A run whose first save failed has not used it."""
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        saved = folder / CHECKPOINTS
        is_bare = saved.is_dir() and not any(saved.iterdir())
        litter = (CHECKPOINTS, "events.out.tfevents.*", ".romme-*") if is_bare else ()
        if not all(any(map(path.match, litter)) for path in folder.iterdir()):
            raise InputError(_IN_USE)
        saved.mkdir(exist_ok=True)
    return folder


def checkpoint_at(folder: Path, steps: int) -> Path:
    return folder / CHECKPOINTS / f"{steps:012}.safetensors"


def stamp_of(folder: Path) -> tuple[int, int] | None:
    """It changes with each save."""
    return claims.stamp(folder / STATE_FILE)


@contextmanager
def claimed(folder: Path, stamp: tuple[int, int] | None) -> Iterator[None]:
    """For a run that has read the folder at this stamp."""
    with claims.claimed(folder):
        with naming(folder):
            if stamp_of(folder) != stamp:
                raise InputError(
                    "another process has saved since; resume again" if stamp else _IN_USE
                )
            remove_drafts(folder)
        yield


def save(folder: Path, learner: Learner, experience: Experience, seconds: float) -> None:
    steps, weights = learner.steps, learner.average.state_dict()
    versions = {"romme-env": romme_env.__version__, "python": platform.python_version()}
    header = {
        "config": learner.config.model_dump(),
        **experience.as_data(),
        "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
        "steps": steps,
    }
    timed = header | {"seconds": seconds}
    text = json.dumps({"version": RUN_VERSION} | timed, indent=2)
    # The state makes a folder a run, so it comes first. Later it comes last, so that no run is
    # finished before its agent is.
    is_first = stamp_of(folder) is None
    with naming(folder):
        (folder / CHECKPOINTS).mkdir(exist_ok=True)
        if is_first:
            checkpoints.save(folder / STATE_FILE, learner.state(), timed)
        checkpoints.save(checkpoint_at(folder, steps), weights, header)
        checkpoints.save(folder / AGENT_FILE, weights, header)
        if not is_first:
            checkpoints.save(folder / STATE_FILE, learner.state(), timed)
        write_whole(folder / RUN_FILE, f"{text}\n".encode())
