"""The small table on the first screen of a report on balance: before, after, and the judgement."""

from typing import NamedTuple

from romme_lab.reports.claims import Claims, grouped
from romme_lab.reports.judging import baseline_of
from romme_lab.reports.results import Judgement, Row
from romme_lab.reports.rule_verdicts import WORDINGS, row_of, variants


class Overview(NamedTuple):
    headers: list[str]
    groups: dict[str, list[list[str]]]  # the lines under each heading


def overview(claims: Claims) -> Overview | None:
    """For the strong players, and for the casual ones where their outcome is another."""
    judgements = claims.answer.judgements
    if not judgements:
        return None
    outcomes = {
        (one.setting, one.label, one.metric): _outcome(one, is_brief=True)
        for one in judgements
        if one.series == claims.rows[-1].series
    }
    shown = [
        one
        for one in sorted(judgements, key=lambda one: one.series != claims.rows[-1].series)
        if one.series == claims.rows[-1].series
        or outcomes.get((one.setting, one.label, one.metric)) != _outcome(one, is_brief=True)
    ]
    return _of_one(claims, shown) if len(variants(claims)) == 1 else _of_several(claims, shown)


def _of_one(claims: Claims, shown: list[Judgement]) -> Overview:
    groups: dict[str, list[list[str]]] = {}
    for one in shown:
        row = row_of(claims, one)
        values = (_value(side, one.metric) for side in (baseline_of(claims, row), row))
        line = [WORDINGS[one.metric].title, *values, _outcome(one)]
        groups.setdefault(f"Among {row.level}", []).append(line)
    return Overview(["", str(row.baseline), row.label, ""], groups)


def _of_several(claims: Claims, shown: list[Judgement]) -> Overview:
    """A line for each variant, and a column for each yardstick."""
    metrics = [name for name in WORDINGS if any(one.metric == name for one in shown)]
    groups = {}
    for (setting, _), own in grouped(shown, lambda one: (one.setting, one.series)).items():
        baseline = baseline_of(claims, row_of(claims, own[0]))
        lines = [[baseline.label, *(_value(baseline, name) for name in metrics)]]
        for label, judged in grouped(own, lambda one: one.label).items():
            row = row_of(claims, judged[0])
            cells = {name: _value(row, name) for name in metrics} | {
                one.metric: f"{_value(row, one.metric)}: {_outcome(one)}" for one in judged
            }
            lines.append([label, *cells.values()])
        groups[f"{setting}, among {baseline.level}"] = lines
    return Overview(["", *(WORDINGS[name].title for name in metrics)], groups)


def _value(row: Row, metric: str) -> str:
    """The first seat's edge is judged in standard deviations, but shown in points."""
    if metric not in row.figures:
        return ""
    figure = row.figures["seat_1_margin" if metric == "first_seat_edge" else metric]
    value, error = figure.value or 0, float(figure.estimate.half_width)
    if metric == "evening_win_rate":
        return f"{100 * value:.0f} %"
    unit = {"turns": "turns", "match_rounds": "rounds"}.get(metric, "points")
    return f"{value:z,.{int(error < 1)}f} {unit}".replace("-", "−")


def _outcome(judgement: Judgement, is_brief: bool = False) -> str:
    wording = WORDINGS[judgement.metric]
    if judgement.outcome == "changed":
        return wording.more if judgement.direction > 0 else wording.less
    if judgement.outcome == "undecided" and not is_brief:
        return f"undecided, needs about {judgement.more_deals:,} more deals"
    return judgement.outcome
