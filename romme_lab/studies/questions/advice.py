"""Ways to play, in words: what to do, where, what it brings, and how sure that is."""

from typing import Any

from romme_lab.reports.metrics import METRICS, in_words, listed, number, unit_of
from romme_lab.studies.counting import OUTCOMES

Result = dict[str, Any]

SURENESS = (
    "All ranges hold together with 95 % confidence. Where one includes 0, no difference is shown."
)


def advice(results: list[Result], metric: str, series: str = "against") -> list[str]:
    """A line for each way of playing that is best somewhere, and one for the open places."""
    places: dict[str, list[Result]] = {}
    for result in (result for result in results if result["differences"]):
        places.setdefault(f"{result['setting']}, {series} {result['series']}", []).append(result)
    lines: dict[str, list[str]] = {}
    for place, variants in places.items():
        chosen = [one for one in variants if one.get("chosen")]  # on other deals
        best = max(chosen or variants, key=lambda one: one["differences"][metric]["value"])
        signs = [one["differences"][metric]["sign"] for one in variants]
        label, baseline = f"“{best['label']}”", f"“{best['baseline']}”"
        if best["differences"][metric]["sign"] > 0:
            heading, subject = f"Choose {label} over {baseline}", ""
        elif max(signs) < 0:
            heading, subject = f"Keep to {baseline}", f"{label} brings "
        else:
            heading, subject = f"Nothing is shown to beat {baseline}", f"{label} brings "
        size = in_words(metric, best["differences"][metric], True)
        lines.setdefault(heading, []).append(
            f"{place}: {subject}{size}{disagreement(best, metric)}."
        )
    what = f"By {METRICS[metric].title} a {results[0]['episode']}."
    return [*(f"{heading}. {what} {' '.join(texts)}" for heading, texts in lines.items()), SURENESS]


def disagreement(result: Result, metric: str) -> str:
    """Where the own score, the margin and the wins point different ways."""
    entries = result["differences"]
    signs = {name: entries[name]["sign"] for name in OUTCOMES}
    if not {1, -1} <= set(signs.values()):
        return ""
    others = [
        f"the {METRICS[name].title} by {_size(result, name)} {unit_of(name, True)}"
        for name, sign in signs.items()
        if sign and sign != signs[metric]
    ]
    return f", but the measures disagree: it changes {listed(others)}"


def sizes(intro: str, results: list[Result]) -> str:
    """Each significant difference with its place, since points of two scorings cannot be pooled."""
    parts = [
        f"{METRICS[name].title} "
        + listed([f"{_size(one, name)} ({one['setting']}, {one['series']})" for one in shown])
        for name in OUTCOMES
        if (shown := [one for one in results if one["differences"][name]["sign"]])
    ]
    if not parts:
        return f"{intro}: no difference is shown in any of {len(results)} settings."
    return f"{intro}: {'; '.join(parts)}. Otherwise no difference is shown."


def _size(result: Result, name: str) -> str:
    return number(name, result["differences"][name]["value"], True)
