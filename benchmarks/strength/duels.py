"""One player against copies of another, as a cell of a table."""

import math
from dataclasses import dataclass

from agents.spec import AnyPlayer
from agents.statistics import Estimate
from romme_env import Rules, load_rules
from romme_env.sim.duplicate import ROBBING_SHARE
from romme_lab.tournament import tournament

MAIN_PRESETS = (
    *("classic", "ass", "schmidt", "drov", "dskv"),
    *("one-joker", "raeuber", "royal", "pik-dame"),
)
# Nothing was tuned or chosen on the tournament deals of this seed.
SEED = 2026


@dataclass(frozen=True)
class Duel:
    margin: Estimate
    win_rate: float
    rounds: int

    @property
    def is_lead(self) -> bool:
        return bool(self.margin.low > 0)

    def __str__(self) -> str:
        """In bold unless the interval lies above 0."""
        text = self.margin.text("+.2f" if self.margin.half_width < 0.5 else "+.1f")
        return f"{text if self.is_lead else f'**{text}**'} {100 * self.win_rate:.0f} %"


def duel(
    player: AnyPlayer,
    opponent: str,
    rules: Rules,
    players: int,
    rounds: float,
    robbing_share: float = ROBBING_SHARE,
) -> Duel:
    games = math.ceil(rounds * (robbing_share if rules.table == "rob" else 1))
    result = tournament([player, opponent], rules, players=players, games=games, seed=SEED)
    own = result["players"][0]
    return Duel(Estimate.read(own, "margin"), own["win_rate"], result["games"])


def tables(sizes: tuple[int, ...] = (2, 3, 4)) -> list[tuple[Rules, int]]:
    """The main presets at these sizes. A fourth player who sits out makes no new table."""
    return [
        (rules, seats)
        for rules in map(load_rules, MAIN_PRESETS)
        for seats in dict.fromkeys(rules.seats(max(size, rules.min_players)) for size in sizes)
    ]
