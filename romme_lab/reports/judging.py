"""Whether a change of the rules matters for fairness, skill and length."""

import math
from typing import NamedTuple

from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.results import Judgement, Outcome, Row


class Yardstick(NamedTuple):
    aspect: str
    smallest: float  # the smallest change that matters; docs/studies.md gives the reasons
    is_relative: bool = False  # as a share of the value before the change


YARDSTICKS = {
    "turns": Yardstick("length", 0.05, is_relative=True),
    "match_rounds": Yardstick("length", 0.1, is_relative=True),
    "first_seat_edge": Yardstick("fairness", 0.1),
    "evening_win_rate": Yardstick("skill", 0.1),
}
ASPECTS = ("fairness", "skill", "length")
# Near the yardstick no number of deals decides, so the forecast aims at this share of it.
_FINEST = 0.25


def judge(claims: Claims) -> list[Judgement]:
    """One for each variant, level of play and yardstick."""
    return [
        _judgement(claim, baseline_of(claims, claim.row))
        for row in claims.rows
        for metric in YARDSTICKS
        for claim in claims.differences(metric)
        if claim.row is row
    ]


def baseline_of(claims: Claims, row: Row) -> Row:
    return next(one for one in claims.rows if (one.place, one.label) == (row.place, row.baseline))


def _judgement(claim: Claim, baseline: Row) -> Judgement:
    row, yardstick = claim.row, YARDSTICKS[claim.metric]
    before, after = (one.figures[claim.metric].value or 0 for one in (baseline, row))
    smallest = yardstick.smallest * (before if yardstick.is_relative else 1)
    mean, low, high = map(float, claim.figure.estimate)
    outcome: Outcome = "undecided"
    more_deals = None
    if claim.sign and abs(mean) > smallest:
        outcome = "changed"
    elif -smallest <= low and high <= smallest:
        outcome = "practically the same"
    else:
        # The interval must come to exclude 0, or else to lie within the yardstick.
        needed = (
            abs(mean) if abs(mean) > smallest else max(smallest - abs(mean), _FINEST * smallest)
        )
        reach = max(mean - low, high - mean)
        more = max(row.deals * ((reach / needed) ** 2 - 1), row.deals / 10)
        more_deals = int(round(more, 1 - int(math.log10(more))))
    return Judgement(
        setting=row.setting,
        label=row.label,
        series=row.series,
        aspect=yardstick.aspect,
        metric=claim.metric,
        outcome=outcome,
        # A seat that is behind is as unfair as one that is ahead.
        direction=1 if abs(after) > abs(before) else -1,
        more_deals=more_deals,
    )
