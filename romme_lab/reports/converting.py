"""Tournaments and odds in the form of a study's result, so that they get the same report."""

from typing import Any

from romme_env import InputError, load_rules
from romme_env.core.rules import with_options
from romme_lab.common.terminal import entrant_label, rules_title, with_interval
from romme_lab.reports.metrics import in_words

Data = dict[str, Any]


def as_study(result: Data) -> Data:
    match result.get("format"):
        case "romme-study":
            return result
        case "romme-tournament":
            return result | _tournament(result)
        case "romme-odds":
            return result | _odds(result)
    raise InputError("a report needs the result of a study, a tournament or odds")


def _tournament(result: Data) -> Data:
    names, unit = [row["name"] for row in result["players"]], result["episode"]
    about = {key: result[key] for key in ("rules", "options", "seats", "episode", "deals")}
    about |= {"setting": f"{rules_title(result)}, {result['seats']} seats", "series": ""}
    keys = {"score": "mean_score", "margin": "margin", "win_rate": "win_rate", "rating": "rating"}
    rows = []
    for row in result["players"]:
        metrics = {name: _entry(row, key) for name, key in keys.items() if key in row}
        said = [f"{name.replace('_', ' ')} {in_words(name, one)}" for name, one in metrics.items()]
        sentence = f"{entrant_label(row)}, per {unit}: {'; '.join(said)}."
        rows.append(
            about | _row(entrant_label(row), metrics, sentence) | {"runs": len(row.get("runs", ()))}
        )
    for pair in result["pairs"]:
        sign = {pair["first"]: 1, pair["second"]: -1, None: 0}[pair["better"]]
        metrics = {"lead": _entry(pair, "lead") | {"sign": sign}}
        if "lead_joint_ci" in pair and len(result["pairs"]) > 1:
            metrics["lead"]["joint_ci"] = pair["lead_joint_ci"]
        metrics["ahead_rate"] = _entry(pair, "ahead_rate")
        label = f"{names[pair['first']]} over {names[pair['second']]}"
        rows.append(about | _row(label, metrics, pair["verdict"]))
    verdicts = [pair["verdict"] for pair in result["pairs"]]
    facts = [f"No winner: {with_interval(result, 'no_winner_rate', '.1%')}"]
    facts += [
        f"The table is filled with {entrant_label(row)}."
        for row in result["players"]
        if row["copies"] > 1
    ]
    if not result.get("precision_reached", True):
        facts.append(f"A precision of ±{result['precision']:g} was not reached.")
    title = f"Who plays best under {about['setting']}?"
    return _page("tournament", title, verdicts + facts, rows, len(verdicts))


def _odds(result: Data) -> Data:
    about = {"rules": result["rules"], "options": result["options"], "episode": "round"}
    rows = []
    for row in result["table"]:
        jokers, draws = row["jokers_dealt"], row["draws"]
        dealt = "any hand" if jokers is None else f"{jokers} joker{'s' * (jokers != 1)} dealt"
        when = f"after {draws} draw{'s' * (draws > 1)}" if draws else "at the deal"
        entry = _entry(row, "rate")
        share = in_words("opening_rate", entry)
        sentence = f"With {dealt}, {share} of {row['hands']:,} hands hold an opening {when}."
        place = {"setting": when, "series": "", "deals": row["hands"]}
        rows.append(about | place | _row(dealt, {"opening_rate": entry}, sentence))
    summary = [row["sentence"] for row in rows if row["label"] == "any hand"]
    jokers = with_options(load_rules(result["rules"]), result["options"]).jokers
    rules = f"{rules_title(result)}, with {jokers} joker{'s' * (jokers != 1)} in the deck"
    page = _page("odds", f"How many hands hold an opening under {rules}?", summary, rows, 0)
    return page | {"games": result["hands"], "unit": "hands"}


def _page(kind: str, title: str, summary: list[str], rows: list[Data], comparisons: int) -> Data:
    question: Data = {"name": kind, "kind": kind, "title": title, "note": "", "summary": summary}
    question |= {"results": rows, "comparisons": comparisons}
    return {"title": kind.capitalize(), "skipped": {}, "questions": [question]}


def _row(label: str, metrics: Data, sentence: str) -> Data:
    unused: Data = {"baseline": None, "differences": {}}
    return unused | {"label": label, "figures": metrics, "sentence": sentence}


def _entry(row: Data, key: str) -> Data:
    return {"value": row[key], "ci": row[f"{key}_ci"]}
