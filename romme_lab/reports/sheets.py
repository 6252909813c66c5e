"""A question's results, laid out alike for the terminal, the plots and the pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from romme_lab.common.terminal import rules_title
from romme_lab.reports.metrics import METRICS, TOPICS, at_least, listed, meaning_of, number, unit_of

Result = dict[str, Any]

MARKS = {1: " ▲", -1: " ▼", 0: ""}
CHOSEN = " ★"
SERIES = dict.fromkeys(("comparison", "behaviour", "thumb"), "against")
SERIES |= dict.fromkeys(("cards", "balance", "suggestion"), "played by")


@dataclass(frozen=True)
class Sheet:
    """Some metrics of one topic, or their differences from the baseline."""

    topic: str
    part: str  # "figures" or "differences"
    series: str  # what a result's series says: who it was against, or who played
    names: list[str]
    results: list[Result]
    is_main: bool  # the others are there to look things up

    @property
    def is_difference(self) -> bool:
        return self.part == "differences"

    @property
    def has_verdicts(self) -> bool:
        return self.is_difference or any(METRICS[name].is_tested for name in self.names)

    @property
    def has_joint_intervals(self) -> bool:
        entries = (one[self.part].get(name, {}) for one in self.results for name in self.names)
        return any("joint_ci" in entry for entry in entries)

    @property
    def title(self) -> str:
        baselines = list(dict.fromkeys(f"“{result['baseline']}”" for result in self.results))
        change = f": change from {' or '.join(baselines)}" * self.is_difference
        return TOPICS[self.topic] + change

    @property
    def settings(self) -> dict[str, list[Result]]:
        settings: dict[str, list[Result]] = {}
        for result in self.results:
            settings.setdefault(result["setting"], []).append(result)
        return settings

    @property
    def groups(self) -> dict[str, list[Result]]:
        """The rows of a table, under their headings."""
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            heading = f"{result['setting']}, {self.series} {result['series']}".rstrip(", ")
            groups.setdefault(heading, []).append(result)
        return groups

    @property
    def headers(self) -> list[str]:
        return ["", *map(self.heading, self.names)]

    def heading(self, name: str) -> str:
        unit, title = unit_of(name, self.is_difference), METRICS[name].title
        return f"{title} ({unit})" if unit and unit not in title else title

    def row(self, result: Result) -> list[str]:
        label = result["label"] + CHOSEN * result.get("chosen", False)
        return [label, *(self._cell(result, name) for name in self.names)]

    def _cell(self, result: Result, name: str) -> str:
        if (entry := result[self.part].get(name)) is None:
            return ""
        if entry["ci"][1] is None:
            return at_least(name, entry).removesuffix(" number of")
        value, low, high = (
            number(name, value, self.is_difference) for value in (entry["value"], *entry["ci"])
        )
        return f"{value} [{low}, {high}]{MARKS[entry.get('sign', 0)]}"


def sheets(question: dict[str, Any]) -> Iterator[Sheet]:
    kind, series = question["kind"], SERIES.get(question["kind"], "")
    main = "differences" if kind in ("comparison", "cards", "thumb", "suggestion") else "figures"
    for topic in TOPICS:
        for part in sorted(("figures", "differences"), key=lambda part: part != main):
            names = [
                name
                for name, metric in METRICS.items()
                if metric.topic == topic and any(name in one[part] for one in question["results"])
            ]
            results = [one for one in question["results"] if one[part].keys() & names]
            if results:
                yield Sheet(topic, part, series, names, results, part == main)


def new_terms(study: dict[str, Any], question: dict[str, Any]) -> list[str]:
    """What those measures mean that no earlier question has used."""
    known: set[str] = set()
    for one in study["questions"]:
        used = {
            name
            for result in one["results"]
            for name in (*result["figures"], *result["differences"])
        }
        meanings = [meaning_of(name) for name in METRICS if name in used]
        if one is question:
            return [text for text in dict.fromkeys(meanings) if text and text not in known]
        known.update(filter(None, meanings))
    return []


def sample(results: list[Result]) -> str:
    """As in "2,000 deals each"."""
    least, most = (f"{end(result['deals'] for result in results):,}" for end in (min, max))
    what = "matches" if results[0]["episode"] == "match" else "deals"
    return f"{least if least == most else f'{least} to {most}'} {what} each"


def players(question: dict[str, Any]) -> list[str]:
    """Which players the labels stand for."""
    results = question["results"]
    kind = question["kind"]
    if kind not in SERIES:
        return []
    named = {}
    for one in results:
        if kind == "comparison":
            named[one["label"]] = f"{one['runs']} runs" if one["runs"] > 1 else one["subject"]
    named |= {one["series"]: one["opponents"] for one in results}
    meant = [f"“{label}” stands for {name}." for label, name in named.items() if label != name]
    return meant or [f"Played by {listed(list(named))}."]


def rulesets(question: dict[str, Any]) -> list[str]:
    titles = map(rules_title, question["results"])
    return list(dict.fromkeys(titles))


def legend(question: dict[str, Any]) -> str:
    text = "Brackets hold 95 % intervals."
    if (count := question["comparisons"]) == 1:
        text += " ▲ and ▼ mark an estimate that is significantly above or below 0."
    elif count:
        text += (
            f" ▲ and ▼ mark estimates that stay above or below 0 after allowing for all {count:,} "
            "comparisons of this question (Bonferroni). Verdicts quote those wider intervals."
        )
    if any(result.get("chosen") for result in question["results"]):
        text += " ★ marks the variant that did best on other deals."
    if any(result.get("runs", 1) > 1 for result in question["results"]):
        text += " Where there are several runs, intervals cover the differences between runs too."
    return text
