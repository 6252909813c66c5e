"""The metrics that studies report: their names, their units and how they are written."""

from typing import Any, NamedTuple

from romme_env.core.cards import MAX_SEATS


class Metric(NamedTuple):
    title: str
    topic: str  # metrics of one topic share a table and a plot
    unit: str = ""
    is_tested: bool = False  # whether its own sign gets a verdict, as a difference's does


POINTS, RATE, TURNS, ROUNDS, ELO = "points", "%", "turns", "rounds", "Elo"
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
    "course": "The course of a round",
    "endings": "How rounds end",
    "luck": "Luck and skill",
    "dominance": "Whether a simple strategy dominates",
}


def unit_of(name: str, is_difference: bool) -> str:
    unit = METRICS[name].unit
    return "percentage points" if unit == RATE and is_difference else unit


def scale_of(name: str) -> int:
    return 100 if METRICS[name].unit == RATE else 1


def number(name: str, value: float | None, signed: bool = False) -> str:
    """Without its unit. None stands for an estimate without an upper bound."""
    if value is None:
        return "∞"
    digits = {RATE: 1, ROUNDS: 0, ELO: 0, "": 3}.get(METRICS[name].unit, 2)
    sign = "+" if signed or METRICS[name].is_tested else ""
    return f"{value * scale_of(name):{sign}z,.{digits}f}".replace("-", "−")


def in_words(name: str, entry: dict[str, Any], is_difference: bool = False) -> str:
    """As in "+1.20 points (+0.31 to +2.09)". A verdict's own interval is the corrected one."""
    value, low, high = (
        number(name, value, is_difference)
        for value in (entry["value"], *(entry.get("joint_ci") or entry["ci"]))
    )
    return f"{value} {unit_of(name, is_difference)}".rstrip() + f" ({low} to {high})"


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
