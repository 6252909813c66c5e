"""Whether one simple strategy beats the others, whatever the opponents do."""

from itertools import product
from typing import Any

import numpy as np

from agents.evaluation.tally import interval
from agents.spec import BotSpec, parse_player
from agents.statistics import Estimate
from romme_env import Bot, Habit, Strategy
from romme_env.core.arrays import Array
from romme_env.players import FOR_EVER
from romme_lab.reports.results import Row
from romme_lab.studies.cells import Contestant


def _holding(move: str, name: str) -> Strategy:
    """Until someone is nearly out, as a bot holds."""
    return Strategy([Habit(never=move, when="shortest_hand > 3")], name=name)


# Each as a bot's parameters, and as the habit that does the same with any other player.
_AT_ONCE = dict.fromkeys(("open_after", "hold_jokers", "hold_lay_offs", "hold_melds"), 0)
STRATEGIES: dict[str, tuple[dict[str, Any], str | Strategy]] = {
    "laying_at_once": (_AT_ONCE, "open_at_once"),
    "holding_jokers": (
        _AT_ONCE | {"hold_jokers": FOR_EVER},
        _holding("play_joker", "jokers held from the start"),
    ),
    "opening_late": (
        _AT_ONCE | {"wait_for_hand_romme": True},
        _holding("open", "a late opening"),
    ),
}


def following(base: Contestant, parameters: dict[str, Any], habit: str | Strategy) -> Contestant:
    if isinstance(base.player, BotSpec) and base.player.bot.name != "random":
        return base._replace(player=parse_player(Bot(base.player.name, **parameters)))
    return base._replace(habit=habit)


def least_lead(margins: dict[tuple[str, str], Array], strategy: str, level: float) -> Estimate:
    """The strategy's smallest lead over another, against any opponents. Above 0, it dominates."""
    # Among equals the margin is 0, so those tables need not be played.
    leads = [
        np.asarray(margins.get((strategy, opponents), 0) - margins.get((other, opponents), 0))
        for other, opponents in product(STRATEGIES, repeat=2)
        if other != strategy
    ]
    # The least of several lower ends holds as it is, but each upper end is a further try.
    lows = [interval(lead, level).low for lead in leads]
    highs = [interval(lead, 1 - (1 - level) / len(leads)).high for lead in leads]
    return Estimate(min(lead[0] for lead in leads), min(lows), min(highs))


def dominant(row: Row) -> str | None:
    """A strategy, or "none" if each is significantly beaten somewhere, or None if that is open."""
    signs = {name: row.figures[f"{name}_lead"].sign or 0 for name in STRATEGIES}
    best = max(signs, key=lambda name: signs[name])
    return {1: best, 0: None, -1: "none"}[signs[best]]
