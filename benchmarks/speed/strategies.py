"""What a strategy costs on top of the agent."""

import time
from statistics import median

from agents import load_player
from benchmarks.support.page import DOCS, Figures, rounded
from romme_env import Player, WithHabit, play_deals

EXAMPLES = DOCS.parent / "configs" / "strategies"
ROUNDS, TRIES = 1000, 5


def rounds_a_second(player: Player, deals: range) -> float:
    """Of CPU time, with the player in both seats."""
    began = time.process_time()
    play_deals([player], [[0, 0]], deals)
    return len(deals) / (time.process_time() - began)


def measure(scale: float) -> Figures:
    agent, count = load_player("pretrained"), max(1, round(ROUNDS * scale))
    players = {"none": agent}
    players |= {f"`{one.name}`": WithHabit(agent, one) for one in sorted(EXAMPLES.glob("*.toml"))}
    rounds_a_second(agent, range(count))
    # In turns, so that a slow spell of the machine does not fall on one player alone.
    tries = [
        {name: rounds_a_second(one, range(at, at + count)) for name, one in players.items()}
        for at in range(0, TRIES * count, count)
    ]
    rows = [
        [
            name,
            rounded(median(rates[name] for rates in tries)),
            f"{median(rates[name] / rates['none'] for rates in tries):.2f}×",
        ]
        for name in players
    ]
    return Figures(["strategy on `pretrained`", "rounds/s", "of the bare agent's"], rows)
