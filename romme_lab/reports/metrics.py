"""The metrics that reports know: their names, their units and the words for them."""

from typing import NamedTuple

from romme_env.core.cards import MAX_SEATS

POINTS, RATE, TURNS, ROUNDS, ELO = "points", "%", "turns", "rounds", "Elo"
SHARE = "percentage points"
MOST_RUNGS = 8
SEATS, RUNGS = range(1, MAX_SEATS + 1), range(1, MOST_RUNGS + 1)


class Metric(NamedTuple):
    title: str
    topic: str  # metrics of one topic share a table and a plot
    unit: str = ""
    is_tested: bool = False  # whether its own sign gets a mark, as a difference's does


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
    "first_seat_edge": Metric("first seat's edge", "fairness", is_tested=True),
    "seat_gap": Metric("gap between seats", "fairness", POINTS),
    "unfairness": Metric("unfairness", "fairness"),
    **{
        f"seat_{n}_match_edge": Metric(f"match edge of seat {n}", "matches", SHARE, True)
        for n in SEATS
    },
    "match_rounds": Metric("match length", "evening", "rounds a match"),
    "evening_win_rate": Metric("better player's evenings", "evening", RATE),
    **{f"rung_{n}_edge": Metric(f"edge of rung {n}", "ladder", is_tested=True) for n in RUNGS},
    "opening_turn": Metric("turn of the opening", "course", TURNS),
    "never_opened_rate": Metric("share who never open", "course", RATE),
    "hand_romme_rate": Metric("Hand-Rommé rate", "endings", RATE),
    "no_winner_rate": Metric("share without a winner", "endings", RATE),
    "turn_limit_rate": Metric("share cut by the turn limit", "endings", RATE),
    "score_spread": Metric("spread of scores", "luck", POINTS),
    "skill_edge": Metric("edge of skill", "luck", is_tested=True),
    "rounds_to_lead": Metric("rounds to lead", "luck", ROUNDS),  # only stored results have it
    "laying_at_once_lead": Metric("least lead of laying at once", "dominance", POINTS, True),
    "holding_jokers_lead": Metric(
        "least lead of holding jokers from the start", "dominance", POINTS, True
    ),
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
    "evening": "An evening",
    "ladder": "Skill along the ladder",
    "luck": "Luck and skill",
    "dominance": "Whether a simple strategy dominates",
}
# Metrics of one topic that share a scale, so that their panels are compared.
ONE_SCALE = ("seats", "wins", "matches", "dominance", "odds", "behaviour")
# What a variant does that has more of a metric than its baseline, and less.
VERBS = {
    "score": ("scores better", "scores worse"),
    "margin": ("does better", "does worse"),
    "win_rate": ("wins more {games}", "wins fewer {games}"),
    "unfairness": ("is less fair", "is fairer"),
    "first_seat_edge": (
        "has a larger edge for the first seat",
        "has a smaller edge for the first seat",
    ),
    "turn_limit_rate": ("stalls more often", "stalls less often"),
    "skill_edge": ("rewards skill more", "rewards skill less"),
    "turns": ("has longer rounds", "has shorter rounds"),
}
# What a number in a sentence counts, where the unit does not say it.
AMOUNTS = {
    "score": "points of own score a {game}",
    "margin": "points of margin a {game}",
    "win_rate": "wins in 100 {games}",
    "lead": "points a {game}",
    "declined_opening_rate": "% of the turns in which it could open",
    "kept_joker_rate": "% of the turns in which it has opened and could play one",
    "unfairness": "in unfairness",
    "skill_edge": "in the edge of skill",
    "first_seat_edge": "standard deviations of a margin",
    "evening_win_rate": "of 100 matches",
}
# Each is given where its term first appears.
MEANINGS = {
    "own score": "A player's own score is its points, with penalty points counted as minus.",
    "margin": "The margin is how far a player's score is ahead of the others' average.",
    " tables": "A table is one choice of rules, number of players and opponents.",
    "rating": "A rating that is 100 higher means being ahead 64 times in 100.",
    "lead (": "A lead is one player's score less the other's, where both sit at the table.",
    "seat 1": "Seat 1 moves first.",
    "gap between seats": "The gap between seats is the best seat's margin less the worst seat's. "
    "Other deals chose those two, so among fair seats it can fall below 0.",
    "unfairness": "Unfairness is the best seat's lead over the worst, in standard deviations.",
    "first seat's edge": "The first seat's edge is how far the player who begins ends a round "
    "ahead of the others. Plots give it in standard deviations.",
    "evenings": "An evening is one match, of one better player against weaker ones.",
    "edge of ": "A player's edge is its margin at a table of the others, in standard deviations.",
    "match edge": "A match edge is the share of matches won, less an even share.",
    "round length": "A round's length counts the turns of all players.",
    "turn of the opening": "The turn of the opening is the opener's own, counted from 1.",
    "Hand-Rommé": "In a Hand-Rommé, the winner opens and goes out in one turn.",
    "spread of scores": "The spread of scores is their standard deviation.",
    "edge of skill": "The edge of skill is the stronger player's.",
    "rounds to lead": "After the rounds to lead, the stronger player is above the table's mean "
    "19 times in 20, by a normal approximation.",
    "least lead": "A strategy's least lead is its smallest gain in margin over another, against "
    "any opponents. Above 0, it dominates.",
    "about": "The true value lies within the brackets, with 95 % confidence.",
}


def of_topic(topic: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.topic == topic]


def unit_of(name: str, is_difference: bool) -> str:
    unit = METRICS[name].unit
    return SHARE if unit == RATE and is_difference else unit


def scale_of(name: str) -> int:
    """Rates are stored as fractions, and shown in per cent."""
    return 100 if METRICS[name].unit in (RATE, SHARE) else 1
