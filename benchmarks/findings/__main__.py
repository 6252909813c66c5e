"""Rewrites the tables and plots of docs/findings.md."""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.findings import club, habits, presets, stalling
from benchmarks.support import page
from benchmarks.support.page import Figures
from romme_env import InputError
from romme_env.core.errors import unknown

PARTS: dict[str, Callable[[float], Figures]] = {
    "opening": partial(habits.when, "opening"),
    "opening-thumb": partial(habits.rules_of_thumb, "opening"),
    "jokers": partial(habits.when, "jokers"),
    "joker-thumb": partial(habits.rules_of_thumb, "jokers"),
    "presets": presets.measure,
    "stalling": stalling.measure,
    "club": club.measure,
}


def regenerate(name: str, scale: float, docs: Path = page.DOCS) -> Figures:
    table = PARTS[name](scale)
    page.write(docs / "findings.md", name, table)
    if table.picture:
        (docs / "images" / f"{name}.svg").write_text(table.picture, "utf-8")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.findings")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies all numbers of deals")
    options = parser.parse_args()
    if strays := set(options.parts) - set(PARTS):
        parser.error(str(unknown("part", min(strays), PARTS)))
    for name in options.parts:
        began, table = time.monotonic(), regenerate(name, options.scale)
        print(f"## {name} ({time.monotonic() - began:.0f} s)\n\n{table.markdown()}\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
