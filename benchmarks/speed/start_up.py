"""How long short commands take from start to exit, with a warm compile cache."""

import statistics
import subprocess
import sys
import time

from benchmarks.support.page import Figures

COMMANDS = (
    "--help",
    "rules drov",
    "odds --hands 100",
    "tournament greedy counter --games 100",
)
TRIES = 3
_SCRIPT = """
import sys
from romme_lab.cli import app
app(sys.argv[1:], standalone_mode=False)
print("torch" in sys.modules)
"""


def run(command: str) -> tuple[float, bool]:
    """The seconds, and whether it imported torch."""
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", _SCRIPT, *command.split()], text=True)
    return time.perf_counter() - began, output.split()[-1] != "False"


def measure(scale: float) -> Figures:
    rows = []
    for command in COMMANDS:
        times, imports = zip(
            *(run(command) for _ in range(max(1, round(TRIES * scale)))), strict=True
        )
        seconds = statistics.median(times)
        rows.append([f"`romme {command}`", f"{seconds:.2f}", "yes" if any(imports) else "no"])
    return Figures(["command", "seconds", "imports torch"], rows)
