"""The metrics that studies report: their names, their units and how they are written."""

import re
from typing import Any, NamedTuple

from romme_env.core.cards import MAX_SEATS


class Metric(NamedTuple):
    title: str
    topic: str  # metrics of one topic share a table and a plot
    unit: str = ""
    is_tested: bool = False  # whether its own sign gets a verdict, as a difference's does


POINTS, RATE, TURNS, ROUNDS, ELO = "points", "%", "turns", "rounds", "Elo"
SHARE = "percentage points"
SEATS = range(1, MAX_SEATS + 1)
METRICS = {
    "score": Metric("own score", "outcome", POINTS),
    "margin": Metric("margin", "outcome", POINTS),
    "win_rate": Metric("win rate", "outcome", RATE),
    "rating": Metric("rating", "rating", ELO),
    "lead": Metric("lead", "pairs", POINTS, True),
    "ahead_rate": Metric("share of games ahead", "pairs", RATE),
    "opening_rate": Metric("hands with an opening", "odds", RATE),
    "declined_opening_rate": Metric("declines an opening", "behaviour", RATE),
    "kept_joker_rate": Metric("keeps a playable joker", "behaviour", RATE),
    **{f"seat_{n}_margin": Metric(f"margin of seat {n}", "seats", POINTS, True) for n in SEATS},
    **{f"seat_{n}_win_rate": Metric(f"win rate of seat {n}", "wins", RATE) for n in SEATS},
    "seat_gap": Metric("gap between seats", "fairness", POINTS),
    "unfairness": Metric("unfairness", "fairness"),
    **{
        f"seat_{n}_match_edge": Metric(f"match edge of seat {n}", "matches", SHARE, True)
        for n in SEATS
    },
    "turns": Metric("round length", "course", TURNS),
    "opening_turn": Metric("turn of the opening", "course", TURNS),
    "never_opened_rate": Metric("share who never open", "course", RATE),
    "hand_romme_rate": Metric("Hand-Rommé rate", "endings", RATE),
    "no_winner_rate": Metric("share without a winner", "endings", RATE),
    "turn_limit_rate": Metric("share cut by the turn limit", "endings", RATE),
    "score_spread": Metric("spread of scores", "luck", POINTS),
    "skill_edge": Metric("edge of skill", "luck", is_tested=True),
    "rounds_to_lead": Metric("rounds to lead", "luck", ROUNDS),
    "laying_at_once_lead": Metric("least lead of laying at once", "dominance", POINTS, True),
    "holding_jokers_lead": Metric("least lead of holding jokers", "dominance", POINTS, True),
    "opening_late_lead": Metric("least lead of opening late", "dominance", POINTS, True),
}
TOPICS = {
    "outcome": "Score, margin and wins",
    "rating": "Ratings",
    "pairs": "Pair by pair",
    "odds": "By the jokers dealt",
    "behaviour": "Share of the chances",
    "seats": "Margin by seat",
    "wins": "Wins by seat",
    "fairness": "How much the seat matters",
    "matches": "Matches won, by the seat of the first round",
    "course": "The course of a round",
    "endings": "How rounds end",
    "luck": "Luck and skill",
    "dominance": "Whether a simple strategy dominates",
}
# Metrics of one topic that share a scale, so that their panels are compared.
ONE_SCALE = ("seats", "wins", "matches", "dominance", "odds", "behaviour")
_MEANINGS = {
    "score": "The own score is the points that a player scores, so fewer penalty points are more.",
    "margin": "A margin is a player's score less the mean of the others' scores.",
    "win_rate": "A win rate is the share of the games that a player wins.",
    "rating": "A rating is on Elo's scale, where 100 more means being ahead 64 times in 100.",
    "lead": "A lead is one player's score less the other's, where both sit at the table.",
    "seat_gap": "The gap between seats is the best seat's margin less the worst seat's.",
    "unfairness": "Unfairness is that gap, divided by the spread of one round's margin.",
    "match_edge": "A match edge is the share of matches won, less an even share.",
    "turns": "A round's length counts the turns of all players.",
    "opening_turn": "The turn of the opening is the opener's own, counted from 1.",
    "hand_romme_rate": "In a Hand-Rommé, the winner opens and goes out in one turn.",
    "score_spread": "The spread of scores is their standard deviation.",
    "skill_edge": "The edge of skill is the stronger player's mean margin, divided by its spread.",
    "rounds_to_lead": "After the rounds to lead, the stronger player is ahead 19 times in 20.",
    "least_lead": "A strategy's least lead is its smallest gain in margin over another, against "
    "any opponents. Above 0, it dominates.",
}


def meaning_of(name: str) -> str | None:
    is_least = METRICS[name].topic == "dominance"
    return _MEANINGS.get("least_lead" if is_least else re.sub(r"^seat_\d_", "", name))


def unit_of(name: str, is_difference: bool) -> str:
    unit = METRICS[name].unit
    return SHARE if unit == RATE and is_difference else unit


def scale_of(name: str) -> int:
    return 100 if METRICS[name].unit in (RATE, SHARE) else 1


def number(name: str, value: float | None, signed: bool = False) -> str:
    """Without its unit. None stands for an estimate without an upper bound."""
    if value is None:
        return "∞"
    digits = {RATE: 1, SHARE: 1, ROUNDS: 0, ELO: 0, "": 3}.get(METRICS[name].unit, 2)
    sign = "+" if signed or METRICS[name].is_tested else ""
    return f"{value * scale_of(name):{sign}z,.{digits}f}".replace("-", "−")


def in_words(name: str, entry: dict[str, Any], is_difference: bool = False) -> str:
    """As in "+1.20 points (+0.31 to +2.09)". A verdict's own interval is the corrected one."""
    if entry["ci"][1] is None:
        return f"{at_least(name, entry)} {unit_of(name, is_difference)}"
    value, low, high = (
        number(name, value, is_difference)
        for value in (entry["value"], *(entry.get("joint_ci") or entry["ci"]))
    )
    return f"{value} {unit_of(name, is_difference)}".rstrip() + f" ({low} to {high})"


def at_least(name: str, entry: dict[str, Any]) -> str:
    """For an interval without an upper end, whose estimate means nothing."""
    return "no number of" if entry["ci"][0] is None else f"at least {number(name, entry['ci'][0])}"


def change_in_words(name: str, entry: dict[str, Any]) -> str:
    """A difference, hedged where its corrected interval includes 0."""
    title, (low, high) = METRICS[name].title, entry["joint_ci"]
    if entry["sign"]:
        direction = "higher" if entry["sign"] > 0 else "lower"
        return f"the {title} is {direction}, {in_words(name, entry, True)}"
    if low == high:
        return f"the {title} is the same on these deals"
    return (
        f"no difference is shown in the {title} (it may be {number(name, low, True)} to "
        f"{number(name, high, True)} {unit_of(name, True)})"
    )


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
