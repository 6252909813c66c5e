"""Every shipped player's score in `romme benchmark`."""

from agents.statistics import Estimate
from benchmarks.support.page import Figures
from romme_lab.benchmark import benchmark

PLAYERS = ("pretrained", "pretrained-v1", "expert", "counter", "greedy", "random")


def measure(scale: float) -> Figures:
    """The suite is frozen, so it has no scale."""
    results = {player: benchmark(player) for player in PLAYERS}
    rows = [
        [f"`{player}`", Estimate.read(result, "score").text(), f"`{result['player_sha256'][:12]}`"]
        for player, result in results.items()
    ]
    return Figures(["player", "score on `romme-1`", "its hash begins"], rows)
