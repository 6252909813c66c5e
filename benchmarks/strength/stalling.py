"""Whether waiting for the turn limit is an equilibrium of `royal`."""

from agents import load_player
from benchmarks.strength.duels import SEED, duel
from benchmarks.support.page import Figures
from romme_env import WithHabit, load_rules, play_deals

ROUNDS, SELF_PLAY_ROUNDS = 2_000, 100
LATE = "counter:open_after=10"


def measure(scale: float) -> Figures:
    rules, agent, rows = load_rules("royal"), load_player("pretrained"), []
    deals = max(2, round(SELF_PLAY_ROUNDS * scale))
    deviations = WithHabit(agent, "open_at_once"), LATE
    for seats in (2, 3, 4):
        turns = play_deals([agent], [[0] * seats], deals, rules, seed=SEED).turns
        duels = (duel(one, "pretrained", rules, seats, ROUNDS * scale, 1) for one in deviations)
        stalled = f"{100 * (turns >= rules.turn_limit).mean():.0f} %"
        rows.append([str(seats), stalled, *map(str, duels)])
    headers = ["seats", "self-play reaches the turn limit", "itself, opening at once", f"`{LATE}`"]
    note = f"{deals:,} rounds of self-play, and {ROUNDS * scale:,.0f} for each margin."
    return Figures(headers, rows, ("torch",), note)
