"""The metrics that reports know: their names, their units and the words for them."""

from typing import NamedTuple

from romme_env.core.cards import MAX_SEATS

POINTS, RATE, TURNS, ROUNDS, ELO = "points", "%", "turns", "rounds", "Elo"
SHARE = "percentage points"
SEATS = range(1, MAX_SEATS + 1)


class Metric(NamedTuple):
    title: str
    topic: str  # metrics of one topic share a table and a plot
    unit: str = ""
    meaning: str = ""
    is_tested: bool = False  # whether its own sign gets a mark, as a difference's does
    verbs: tuple[str, str] | None = None  # for a variant that has more of it, and less
    amount: str = ""  # what a difference counts, where the unit does not say it


METRICS = {
    "score": Metric(
        "own score",
        "outcome",
        POINTS,
        "A player's own score is its points, with penalty points counted as minus.",
        verbs=("scores better", "scores worse"),
        amount="points of own score a {game}",
    ),
    "margin": Metric(
        "margin",
        "outcome",
        POINTS,
        "The margin is how far a player's score is ahead of the others' average.",
        verbs=("does better", "does worse"),
        amount="points of margin a {game}",
    ),
    "win_rate": Metric(
        "win rate",
        "outcome",
        RATE,
        verbs=("wins more {games}", "wins fewer {games}"),
        amount="wins in 100 {games}",
    ),
    "rating": Metric(
        "rating", "rating", ELO, "A rating that is 100 higher means being ahead 64 times in 100."
    ),
    "lead": Metric(
        "lead",
        "pairs",
        POINTS,
        "A lead is one player's score less the other's, where both sit at the table.",
        is_tested=True,
        amount="points a {game}",
    ),
    "ahead_rate": Metric("share of games ahead", "pairs", RATE),
    "opening_rate": Metric("hands with an opening", "odds", RATE),
    "declined_opening_rate": Metric(
        "declines an opening", "behaviour", RATE, amount="% of the turns in which it could open"
    ),
    "kept_joker_rate": Metric(
        "keeps a playable joker",
        "behaviour",
        RATE,
        amount="% of the turns in which it has opened and could play one",
    ),
    **{
        f"seat_{n}_margin": Metric(
            f"margin of seat {n}",
            "seats",
            POINTS,
            "A seat's margin is how far its score is ahead of the others' average. Seat 1 begins.",
            is_tested=True,
            amount="points a round",
        )
        for n in SEATS
    },
    **{f"seat_{n}_win_rate": Metric(f"win rate of seat {n}", "wins", RATE) for n in SEATS},
    "seat_gap": Metric(
        "gap between seats",
        "fairness",
        POINTS,
        "The gap between seats is the best seat's margin less the worst seat's.",
    ),
    "unfairness": Metric(
        "unfairness",
        "fairness",
        meaning="Unfairness is the best seat's lead over the worst, divided by the standard "
        "deviation of a round's margin.",
        verbs=("is less fair", "is fairer"),
        amount="in unfairness",
    ),
    **{
        f"seat_{n}_match_edge": Metric(
            f"match edge of seat {n}",
            "matches",
            SHARE,
            "A match edge is the share of matches won, less an even share.",
            is_tested=True,
        )
        for n in SEATS
    },
    "turns": Metric(
        "round length",
        "course",
        TURNS,
        "A round's length counts the turns of all players.",
        verbs=("has longer rounds", "has shorter rounds"),
    ),
    "opening_turn": Metric(
        "turn of the opening", "course", TURNS, "The turn of the opening is the opener's own."
    ),
    "never_opened_rate": Metric("share who never open", "course", RATE),
    "hand_romme_rate": Metric(
        "Hand-Rommé rate",
        "endings",
        RATE,
        "In a Hand-Rommé, the winner opens and goes out in one turn.",
    ),
    "no_winner_rate": Metric("share without a winner", "endings", RATE),
    "turn_limit_rate": Metric("share cut by the turn limit", "endings", RATE),
    "score_spread": Metric(
        "spread of scores", "luck", POINTS, "The spread of scores is their standard deviation."
    ),
    "skill_edge": Metric(
        "edge of skill",
        "luck",
        meaning="The edge of skill is the stronger player's average lead over the weaker, divided "
        "by its standard deviation.",
        is_tested=True,
        verbs=("rewards skill more", "rewards skill less"),
        amount="in the edge of skill",
    ),
    "rounds_to_lead": Metric(
        "rounds to lead",
        "luck",
        ROUNDS,
        "After the rounds to lead, the stronger player is above the average 19 times in 20.",
    ),
    **{
        f"{strategy.replace(' ', '_')}_lead": Metric(
            f"least lead of {strategy}",
            "dominance",
            POINTS,
            "A strategy's least lead is its smallest gain in margin over another, against any "
            "opponents. Above 0, it dominates.",
            is_tested=True,
        )
        for strategy in ("laying at once", "holding jokers", "opening late")
    },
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


def of_topic(topic: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.topic == topic]


def unit_of(name: str, is_difference: bool) -> str:
    unit = METRICS[name].unit
    return SHARE if unit == RATE and is_difference else unit


def scale_of(name: str) -> int:
    """Rates are stored as fractions, and shown in per cent."""
    return 100 if METRICS[name].unit in (RATE, SHARE) else 1
