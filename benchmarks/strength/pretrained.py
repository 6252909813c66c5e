"""The shipped agent against the scripted bots."""

from benchmarks.strength.duels import duel, tables
from benchmarks.support.page import Figures

# The closer the opponent, the more rounds a lead needs to show.
ROUNDS = {"expert": 4_000, "greedy": 2_000}
ROBBING_ROUNDS = 300  # these are slow


def measure(scale: float) -> Figures:
    rows, leads = [], dict.fromkeys(ROUNDS, 0)
    for rules, seats in tables():
        duels = {
            other: duel("pretrained", other, rules, seats, rounds * scale, ROBBING_ROUNDS / rounds)
            for other, rounds in ROUNDS.items()
        }
        rows.append([f"`{rules.preset}`", str(seats), *map(str, duels.values())])
        for other, result in duels.items():
            leads[other] += result.is_lead
    sizes = ", ".join(f"{rounds * scale:,.0f}" for rounds in ROUNDS.values())
    counts = ", ".join(f"`{other}` at {count}" for other, count in leads.items())
    note = (
        f"Rounds in a cell, by column: {sizes}; in `royal` {ROBBING_ROUNDS * scale:,.0f}. "
        f"Of these {len(rows)} tables, it significantly outscores {counts}."
    )
    return Figures(["rules", "seats", *(f"`{other}`" for other in leads)], rows, note)
