"""What test_distributed.py runs on two ranks: the given command, and then trials of its own."""

import hashlib
import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import torch

from agents import ranks
from agents.evaluation.parallel import Workers
from agents.training.config import load_config
from agents.training.runs import Run
from romme_env import InputError
from romme_lab.cli import main
from romme_lab.studies import study
from romme_lab.tournament import tournament
from tests.support.paths import SAMPLES

TINY = {"num_games": 16, "rollout_steps": 16, "width": 8, "minibatch_size": 64}
TINY["rules"] = Path(f"short-{os.environ['RANK']}.toml")
TINY["rules"].write_text('extends = "classic"\nturn_limit = 6')
SAVING_OFTEN = {"evaluate_every": 1024, "snapshot_every": 1024}


def in_order(work, tasks, workers):
    return Workers(workers).in_order(work, tasks)


def digest(tensors):
    return hashlib.sha256(b"".join(one.numpy().tobytes() for one in tensors.values())).hexdigest()


def refusal(work):
    try:
        work()
    except InputError as error:
        return str(error)


def fail_at_three(task):
    if task == 3:
        raise InputError(f"task 3, on rank {os.environ['RANK']}")


def shared_out():
    def who(task):
        return task, int(os.environ["RANK"]), list(in_order(abs, [-1, -2, -3], 1))

    tensors = [torch.full((2, 2), 1.0 + ranks.rank()), torch.tensor([4.0 * ranks.rank()])]
    for tensor in tensors:
        ranks.average(tensor)
    return {
        "tasks": [list(in_order(who, range(5), workers)) for workers in (1, 2)],
        "error": refusal(lambda: list(in_order(fail_at_three, range(6), 1))),
        "means": [tensor.tolist() for tensor in tensors],
        "precise": tournament(["greedy", "counter"], games=4000, precision=5),
    }


def listening():
    sockets = psutil.Process().net_connections() + psutil.Process().parent().net_connections()
    return {"listening": sorted({one.laddr.ip for one in sockets if one.status == "LISTEN"})}


def studied():
    """The second study finds some of its cells stored, and only the first rank has them."""
    file, out = SAMPLES / "study-v1.toml", f"study-{ranks.rank()}"
    study(file, only="aces", out=out, workers=1)
    return {"study": study(file, only=["aces", "waiting"], out=out, workers=1)}


def trained():
    run, states = Run.start(load_config(**TINY, **SAVING_OFTEN, steps=10**5), "stopped"), []

    def report():
        states.append(digest(run.learner.state()))
        if run.learner.steps == 1024 and ranks.rank() == 1:
            signal.raise_signal(signal.SIGTERM)

    try:
        run.train(report)
    except KeyboardInterrupt:
        return {
            "states": states,
            "games": run.learner._tables.batch._driver.games["key"].tolist(),
            "used": refusal(lambda: Run.start(run.config, "stopped")),
        }


def lose_a_rank():
    run = Run.start(load_config(**TINY, **SAVING_OFTEN, steps=4096), "killed")
    run.train(
        lambda: run.learner.steps == 2560 and ranks.rank() and signal.raise_signal(signal.SIGKILL)
    )


with ranks.joined():
    pass  # a script may join more than once

with ranks.joined():
    with suppress(SystemExit):
        main(sys.argv[1:])
    seen = listening() | shared_out() | studied() | trained()
    Path(f"rank-{ranks.rank()}.json").write_text(json.dumps(seen))
    try:
        lose_a_rank()
    except ConnectionError as error:
        sys.exit(str(error))
