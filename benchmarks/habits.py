"""Plots how the habits of self-play move during training: `python -m benchmarks.habits RUN…`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from agents import load_player
from agents.evaluation.statistics import Estimate, mean_of
from agents.training.folders import CHECKPOINTS
from benchmarks.strength.duels import SEED
from benchmarks.support.page import DOCS
from romme_env import load_rules, play_deals
from romme_lab.reports.plots import COLOURS, STYLE

PLAYERS = 3
DOUBLES = {"a Hand-Rommé doubles": True, "it does not": False}
HABITS = ("rounds that end in a Hand-Rommé (%)", "own turn of the opening")


def checkpoints(runs: list[Path]) -> Iterator[tuple[int, Path]]:
    """With their steps since the start of the first run. Untrained ones are left out."""
    before = 0
    for run in runs:
        saved = sorted((run / CHECKPOINTS).glob("*.safetensors"))
        yield from ((before + int(path.stem), path) for path in saved[1:])
        before += int(saved[-1].stem)


def habits(checkpoint: Path, doubles: bool, deals: int) -> tuple[Estimate, Estimate]:
    rules = load_rules(hand_romme_doubles=doubles)
    result = play_deals([load_player(str(checkpoint))], [[0] * PLAYERS], deals, rules, seed=SEED)
    turns = np.ma.masked_less(result.opening_turn[:, 0], 0) + 1  # of those who never opened
    by_deal = turns.mean(axis=1).compressed()
    return mean_of(100.0 * result.hand_romme[:, 0]), mean_of(by_deal)


def draw(runs: list[Path], deals: int, out: Path) -> None:
    steps, paths = zip(*checkpoints(runs), strict=True)
    millions = np.array(steps) / 1e6
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(8, 3), layout="constrained")
        panels = figure.subplots(1, len(HABITS))
        for (label, doubles), colour in zip(DOUBLES.items(), COLOURS, strict=False):
            curves = np.array([habits(path, doubles, deals) for path in paths])
            for axes, (mean, low, high) in zip(panels, curves.transpose(1, 2, 0), strict=True):
                axes.plot(millions, mean, ".-", color=colour, label=label)
                axes.fill_between(millions, low, high, color=colour, alpha=0.2, linewidth=0)
        for axes, title in zip(panels, HABITS, strict=True):
            axes.set(title=title, xlabel="million steps")
        panels[0].legend(frameon=False)
        figure.savefig(out, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.habits")
    parser.add_argument("runs", nargs="+", type=Path, help="each goes on from the one before")
    parser.add_argument("--deals", type=int, default=2000, help="for each point")
    parser.add_argument("--out", type=Path, default=DOCS / "images" / "habits.svg")
    options = parser.parse_args()
    for run in options.runs:
        if not any((run / CHECKPOINTS).glob("*.safetensors")):
            parser.error(f"{run} holds no checkpoints")
    draw(options.runs, options.deals, options.out)


if __name__ == "__main__":
    main()
