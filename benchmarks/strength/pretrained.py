"""The shipped agent against every baseline."""

from benchmarks.strength.duels import duel, tables
from benchmarks.support.page import Table

ROUNDS = 20_000
# Where cards can be robbed. A round with `random` then takes thousands of decisions.
ROBBING_SHARES = {"expert": 0.25, "counter": 0.25, "greedy": 0.25, "random": 0.006}


def measure(scale: float) -> Table:
    rounds, rows, leads = ROUNDS * scale, [], dict.fromkeys(ROBBING_SHARES, 0)
    for rules, seats in tables():
        duels = {
            bot: duel("pretrained", bot, rules, seats, rounds, share)
            for bot, share in ROBBING_SHARES.items()
        }
        rows.append([f"`{rules.preset}`", str(seats), *map(str, duels.values())])
        for bot, result in duels.items():
            leads[bot] += result.low > 0
    counts = ", ".join(f"`{bot}` at {count}" for bot, count in leads.items())
    note = (
        f"{rounds:,.0f} rounds in each cell, but in `royal` "
        f"{rounds * ROBBING_SHARES['expert']:,.0f}, and {rounds * ROBBING_SHARES['random']:,.0f} "
        f"against `random`. Of these {len(rows)} tables, it significantly outscores {counts}."
    )
    return Table(["rules", "seats", *(f"`{bot}`" for bot in leads)], rows, ("torch",), note)
