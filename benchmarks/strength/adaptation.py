"""Whether the shipped agent plays the rules and the standing in front of it."""

from typing import Any

import numpy as np

from agents import load_player
from agents.statistics import Estimate, mean_of, rate
from benchmarks.strength.duels import SEED
from benchmarks.support.page import Figures
from romme_env import FEATURE_NAMES, Views, load_rules, play_deals
from romme_env.core.actions import DISCARD, PICKUP
from romme_env.core.arrays import Array
from romme_env.core.views import packed_features

AGENT = "pretrained"
DEALS, MATCHES, MATCH_ROUNDS = 4000, 3000, 3
_GOES_OUT = [FEATURE_NAMES["summary"].index(f"{turn}.goes_out") for turn in ("best", "pickup")]


class _Watched:
    """Notes the turns in which it could go out, with the card that it drew or the one on offer."""

    def __init__(self, agent: Any) -> None:
        self._agent, self.chances = agent, set[tuple[int, int]]()

    def act(self, views: Views, masks: Array) -> Array:
        (rows,) = np.nonzero(masks[:, DISCARD:].any(axis=1) | (masks[:, PICKUP] > 0))
        can = packed_features(views.select(rows), masks[rows]).summaries[:, _GOES_OUT].any(axis=1)
        self.chances.update((int(views.slots[row]), views[row].turn) for row in rows[can])
        return self._agent.act(views, masks)


def hand_rommes(agent: Any, deals: int) -> list[str]:
    with_it, without = (
        play_deals(
            [agent], [[0] * 3], deals, load_rules(hand_romme_doubles=doubles), seed=SEED
        ).hand_romme[:, 0]
        for doubles in (True, False)
    )
    change = mean_of(without.astype(float) - with_it)
    return [f"{with_it.mean():.1%} → {without.mean():.1%}", _in_percent(change, "+")]


def chances_let_pass(agent: Any, deals: int) -> str:
    chances = taken = 0
    for first in range(0, deals, 1000):  # few enough for each game to have slots of its own
        watched = _Watched(agent)
        result = play_deals([watched], [[0] * 3], range(first, min(first + 1000, deals)), seed=SEED)
        chances, taken = chances + len(watched.chances), taken + int(result.won.sum())
    return _in_percent(rate(max(chances - taken, 0), max(chances, 1)))


def matches_won(name: str, deals: int) -> str:
    lineup, rules = (
        [load_player(name), load_player(name, standing=False)],
        load_rules(match_rounds=MATCH_ROUNDS),
    )
    won = play_deals(lineup, [[0, 1], [1, 0]], deals, rules, seed=SEED, episode="match").won
    shares = won / won.sum(axis=2, keepdims=True)
    return _in_percent(mean_of(shares[:, [0, 1], [0, 1]].mean(axis=1)))


def measure(scale: float) -> Figures:
    deals, matches = (max(2, round(size * scale)) for size in (DEALS, MATCHES))
    agent = load_player(AGENT)
    cells = *hand_rommes(agent, deals), chances_let_pass(agent, deals), matches_won(AGENT, matches)
    labels = (
        "Hand-Rommés in three-player `classic`, with and without their doubling",
        "that change, in percentage points",
        "chances to go out that it lets pass there, also by a pickup, in %",
        f"matches of {MATCH_ROUNDS} rounds won against itself without the standing, in %",
    )
    note = f"{deals:,} rounds for each figure, and {2 * matches:,} matches."
    rows = list(map(list, zip(labels, cells, strict=True)))
    return Figures(["", f"`{AGENT}`"], rows, note)


def _in_percent(estimate: Estimate, sign: str = "") -> str:
    return estimate.text(lambda share: f"{100 * share:{sign}.1f}")
