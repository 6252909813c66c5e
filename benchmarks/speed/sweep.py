"""What racing saves in finding a strategy's best threshold."""

import time

from agents.statistics import Estimate
from benchmarks.speed.strategies import EXAMPLES
from benchmarks.support.page import Figures, rounded
from romme_lab.studies import study
from romme_lab.tournament import tournament

FILE, VALUES, PRECISION, SEED = EXAMPLES / "wait.toml", (3, 5, 7, 9), 0.5, 1


def measure(scale: float) -> Figures:
    precision, began = PRECISION / scale**0.5, time.process_time()
    raced = study("strategy", FILE, sweep={"n": VALUES}, precision=precision, seed=SEED, workers=1)
    racing = time.process_time() - began
    best = next(row for row in raced["questions"][0]["results"] if row.get("chosen"))
    margin = best["differences"]["margin"]
    found = f"{best['label']}: {Estimate(margin['value'], *margin['ci']).text('+.1f')}"

    played = [
        tournament([f"{FILE}:n={n}", best["baseline"]], precision=precision, seed=SEED, workers=1)
        for n in VALUES
    ]
    in_full = time.process_time() - began - racing
    margins = (Estimate.read(one["players"][0], "margin").text("+.1f") for one in played)
    every = "; ".join(f"n = {n}: {margin}" for n, margin in zip(VALUES, margins, strict=True))
    games = sum(one["games"] for one in played)
    rows = [
        ["a tournament for each", every, f"{games:,}", rounded(in_full), "1×"],
        ["`--sweep`", found, f"{raced['games']:,}", rounded(racing), f"{racing / in_full:.2f}×"],
    ]
    return Figures(["", "margin", "rounds", "CPU seconds", "of that time"], rows, ("torch",))
