"""A run's folder."""

import itertools
import json
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import romme_env
from agents.model import checkpoints
from agents.model.agent import AGENT_FILE
from agents.training.ppo import Learner
from romme_env import InputError, Rules
from romme_env.core.files import naming, write_whole

RUN_FILE, STATE_FILE, CHECKPOINTS = "run.json", "state.safetensors", "checkpoints"
RUN_VERSION = 1
RUNS = Path("runs")
_LIBRARIES = ("numba", "numpy", "torch")


def fresh_folder(rules: Rules) -> Path:
    with naming(RUNS):
        RUNS.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = RUNS / f"{rules.preset}-{number}"
            with suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def unused_folder(folder: Path) -> Path:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError("the folder is not empty; choose another, or go on with --resume")
        # Claims the folder against a run that starts in the same moment.
        (folder / CHECKPOINTS).mkdir()
    return folder


def save(folder: Path, learner: Learner, rulesets: list[Rules], seconds: float) -> None:
    steps, weights = learner.steps, learner.average.state_dict()
    versions = {"romme-env": romme_env.__version__, "python": platform.python_version()}
    header = {
        "config": learner.config.model_dump(),
        "rulesets": [{"rules": rules.preset, "options": rules.model_dump()} for rules in rulesets],
        "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
        "steps": steps,
    }
    timed = header | {"seconds": seconds}
    with naming(folder):
        checkpoints.save(folder / STATE_FILE, learner.state(), timed)
        checkpoints.save(folder / AGENT_FILE, weights, header)
        (folder / CHECKPOINTS).mkdir(exist_ok=True)
        checkpoints.save(folder / CHECKPOINTS / f"{steps:012}.safetensors", weights, header)
        text = json.dumps({"version": RUN_VERSION} | timed, indent=2)
        write_whole(folder / RUN_FILE, f"{text}\n".encode())
