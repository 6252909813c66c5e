"""A hunt for rules under which the agent loses to `greedy`, over the whole range of each option."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from agents.spec import load_player
from agents.statistics import Estimate, joint_level, mean_of
from benchmarks.strength.duels import SEED
from benchmarks.support.measuring import each_within
from benchmarks.support.page import Figures
from romme_env import Rules, play_deals, rotations
from romme_env.core.random_rules import random_rules, seating_sizes
from romme_env.core.rules import spell, unmet_needs

RULESETS, SUSPECTS, SHOWN = 200, 12, 2
# In turns of `greedy` among its like, because rounds last from one turn to thousands.
SCREENING_TURNS, PROOF_TURNS = 1500, 20_000
FEWEST_DEALS, MOST_SECONDS = 4, 60
SLOW_TABLES = {"rob": 5, "rearrange": 2}  # about how much longer their turns take


class Trial(NamedTuple):
    rules: Rules
    players: int

    def __str__(self) -> str:
        changes = {
            name: value
            for name, value in self.rules.overrides().items()
            if not unmet_needs(self.rules, name)
        }
        listed = ", ".join(f"{name} = {spell(value)}" for name, value in changes.items())
        return f"`{self.rules.preset}` for {self.players}" + (f", `{listed}`" if listed else "")


def trials(count: int, seed: int) -> list[Trial]:
    """Each differs from its preset."""
    generator, drawn = np.random.default_rng(seed), list[Trial]()
    while len(drawn) < count:
        if (rules := random_rules(generator)).overrides():
            drawn.append(Trial(rules, rules.seats(int(generator.choice(seating_sizes(rules))))))
    return drawn


def margins(player: str, trial: Trial, turns: float, seed: int) -> np.ndarray:
    """One for each deal, over all seats."""
    rules, seatings = trial.rules, rotations([0] + [1] * (trial.players - 1))
    length = play_deals(["greedy"], [[0] * trial.players], 2, rules).turns.mean()
    cost = max(length, 10) * trial.players * SLOW_TABLES.get(rules.table, 1)
    deals = max(FEWEST_DEALS, round(turns / cost))
    with warnings.catch_warnings(action="ignore"):
        result = play_deals([load_player(player), "greedy"], seatings, deals, rules, seed=seed)
    return np.asarray(result.margins[:, np.array(seatings) == 0].mean(1))


def suspicion(by_deal: np.ndarray | None) -> float:
    """The lower, the more the agent seems to be behind."""
    if by_deal is None or not by_deal.any():
        return math.inf
    return float(by_deal.mean() / (by_deal.std() + 1e-9) * len(by_deal) ** 0.5)


def measure(scale: float, player: str = "pretrained", seed: int = SEED) -> Figures:
    """All rulesets are screened, and the most suspect are then played on many new deals."""
    drawn = trials(max(2, round(RULESETS * scale)), seed)
    calls = [(player, trial, SCREENING_TURNS * min(scale, 1), seed) for trial in drawn]
    screened = list(each_within(MOST_SECONDS, margins, calls))
    suspects = [drawn[one] for one in np.argsort([*map(suspicion, screened)])[:SUSPECTS]]
    calls = [(player, trial, PROOF_TURNS * min(scale, 1), seed + 1) for trial in suspects]
    proofs = list(each_within(MOST_SECONDS, margins, calls))

    level, rows, behind = joint_level(len(suspects)), [], 0
    for trial, by_deal in sorted(
        zip(suspects, proofs, strict=True), key=lambda one: suspicion(one[1])
    ):
        if by_deal is not None:
            margin: Estimate = mean_of(by_deal, level)
            behind += bool(margin.high < 0)
            rows.append([str(trial), f"{len(by_deal):,}", margin.text("+.1f")])
    too_slow = sum(one is None for one in (*screened, *proofs))
    note = (
        f"Of {len(drawn)} rulesets, the {len(suspects)} that looked worst got new deals. "
        f"The agent is significantly behind in {behind} of them; the intervals hold for all "
        f"{len(suspects)} together. {too_slow} took over {MOST_SECONDS} s and were left out."
    )
    return Figures(["rules", "deals", "margin over `greedy`"], rows[:SHOWN], note)
