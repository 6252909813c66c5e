"""The shipped agent against every baseline."""

from benchmarks.duels import duel, tables
from benchmarks.page import Table

ROUNDS = {"expert": 20_000, "counter": 4_000, "greedy": 4_000, "random": 120}


def measure(scale: float) -> Table:
    rows, shown = [], dict.fromkeys(ROUNDS, 0)
    for rules, seats in tables():
        duels = {bot: duel("pretrained", bot, rules, seats, n * scale) for bot, n in ROUNDS.items()}
        rows.append([f"`{rules.preset}`", str(seats), *map(str, duels.values())])
        for bot, result in duels.items():
            shown[bot] += result.low > 0
    counts = ", ".join(f"`{bot}` at {count}" for bot, count in shown.items())
    headers = [f"`{bot}`, {rounds * scale:,.0f} rounds" for bot, rounds in ROUNDS.items()]
    note = f"Of these {len(rows)} tables, it is shown to outscore {counts}."
    return Table(["rules", "seats", *headers], rows, ("torch",), note)
