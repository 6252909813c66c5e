"""`python -m benchmarks [PART ...]`"""

import argparse
import importlib
import math
import os
import sys
import time

from benchmarks.support import page
from romme_env import InputError
from romme_env.core.errors import unknown
from romme_env.core.jobs import load_engine

SPEED = (
    *("peers", "shares", "presets", "threads", "strategies", "best-move", "masks", "slow-steps"),
    *("serving", "start-up", "first-run", "scaling", "race"),
)
STRENGTH = (
    *("levels", "suite", "baselines", "strength"),
    *("adaptation", "random-rules", "specialists"),
)
# Each part is a module with `measure(scale)`, and belongs to one of these pages.
PAGES = {
    **dict.fromkeys(SPEED, "benchmarks.md"),
    **dict.fromkeys(STRENGTH, "players.md"),
    "search": "search.md",
    "optimizers": "training.md",
}
# For work on the engine and the bots. No page shows them.
ONLY_PRINTED = ("shares", "threads", "masks", "scaling", "baselines")


def module_of(part: str) -> str:
    name = "pretrained" if part == "strength" else part.replace("-", "_")
    return f"benchmarks.{'speed' if part in SPEED else 'strength'}.{name}"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "parts",
        nargs="*",
        default=SPEED,
        help=f"any of {', '.join(PAGES)}; by default those up to {SPEED[-1]}",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size and duration")
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/")
    options = parser.parse_args(arguments)
    if not 0 < options.scale < math.inf:
        parser.error("--scale must be above 0")
    if strays := set(options.parts) - set(PAGES):
        parser.error(str(unknown("part", min(strays), PAGES)))

    try:
        modules = [importlib.import_module(module_of(part)) for part in options.parts]
    except ModuleNotFoundError as error:
        parser.error(f"{error}; install the extra `bench`, as `make bench` does")
    load_engine()  # no clock may see it compile
    for part, module in zip(options.parts, modules, strict=True):
        began, table = time.monotonic(), module.measure(options.scale)
        print(f"## {part} ({time.monotonic() - began:.0f} s)\n\n{table.markdown()}\n", flush=True)
        if options.write and part not in ONLY_PRINTED:
            page.write(page.DOCS / PAGES[part], part, table)
    if options.write and set(SPEED) <= set(options.parts):
        page.write(page.DOCS / "benchmarks.md", "machine", page.machine())


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # for the processes that do the work: one core is one core
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
