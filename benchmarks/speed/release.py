"""This version beside the first release, which it takes from the git history."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.strength.duels import Duel, duel
from benchmarks.support.page import DOCS, Table, rounded
from romme_env import load_rules

RELEASE = "341c6ac"
ROOT = DOCS.parent
TRIES, MINUTES, ROUNDS = 3, 2.0, 10_000
JOBS = ("`Batch`, plain, decisions/s", "`greedy`, rounds/s", "`expert`, rounds/s")


class Training(NamedTuple):
    speed: float
    memory: float  # in MB, of all its processes together
    against_expert: Duel


def checked_out() -> Path:
    """It stays in build/, and with it its compiled engine."""
    folder = ROOT / "build" / RELEASE
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", RELEASE], check=True)
    return folder


def python(version: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    environment = os.environ | {"PYTHONPATH": str(version)}
    return subprocess.Popen(
        [sys.executable, "-P", *arguments], env=environment, stdout=subprocess.PIPE
    )


def speeds(versions: tuple[Path, ...], scale: float) -> list[list[float]]:
    """All share one core, so that a change in the machine's speed hits them alike."""
    file = Path(__file__).with_name("release_jobs.py")
    jobs = [python(version, str(file), str(scale)) for version in versions]
    return [json.loads(one.communicate()[0]) for one in jobs]


def train(version: Path, scale: float) -> Training:
    with TemporaryDirectory() as folder:
        flags = "--minutes", str(MINUTES * scale), "--out", folder, "--seed", "1"
        command, peak = python(version, "-m", "romme_lab", "train", *flags), 0
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                first = psutil.Process(command.pid)
                peak = max(peak, sum(one.memory_info().rss for one in [first, *first.children()]))
            time.sleep(0.2)
        run = json.loads(Path(folder, "run.json").read_bytes())
        result = duel(folder, "expert", load_rules(), 2, ROUNDS * scale)
    return Training(run["steps"] / run["seconds"], peak / 1e6, result)


def measure(scale: float) -> Table:
    versions = checked_out(), ROOT
    speeds(versions, 1e-3)  # compiles both engines
    tries = [speeds(versions, scale) for _ in range(TRIES)]
    old, new = (map(median, zip(*own, strict=True)) for own in zip(*tries, strict=True))
    before, now = (train(version, scale) for version in versions)
    figures = [
        *zip(JOBS, old, new, strict=True),
        ("`romme train`, decisions/s", before.speed, now.speed),
        ("its peak memory, all processes, MB", before.memory, now.memory),
    ]
    rows = [[name, rounded(a), rounded(b), f"{rounded(b / a)}×"] for name, a, b in figures]
    rows.append(
        ["its margin over `expert`", str(before.against_expert), str(now.against_expert), ""]
    )
    return Table(["", RELEASE, "now", "factor"], rows, ("numba", "torch"))
