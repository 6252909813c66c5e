"""A question's claims, laid out alike for the terminal, the plots and the pages."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from romme_lab.common.terminal import rules_title
from romme_lab.reports.claims import Claim, Claims, grouped
from romme_lab.reports.metrics import MEANINGS, METRICS, ONE_SCALE, TOPICS, of_topic, unit_of
from romme_lab.reports.overview import overview
from romme_lab.reports.results import Answer, Row
from romme_lab.reports.verdicts import habit_lines, listed

STAR = " ★"
# These kinds are about their figures, and the others about their differences.
_DESCRIPTIVE = ("behaviour", "balance", "tournament", "odds")


@dataclass(frozen=True)
class Sheet:
    """Some metrics, or their differences from the baseline: one table, and one plot."""

    source: Claims
    claims: list[Claim]
    topic: str
    is_main: bool = True  # the others are there to look things up

    @cached_property
    def metrics(self) -> list[str]:
        shown = {claim.metric for claim in self.claims}
        return [name for name in METRICS if name in shown]

    @property
    def is_difference(self) -> bool:
        return self.claims[0].is_difference

    @property
    def title(self) -> str:
        titles = listed([METRICS[name].title for name in self.metrics]).capitalize()
        title = TOPICS.get(self.topic, titles)
        baselines = list(dict.fromkeys(f"“{claim.row.baseline}”" for claim in self.claims))
        return f"{title}: change from {listed(baselines, 'or')}" if self.is_difference else title

    @property
    def groups(self) -> dict[str, list[Claim]]:
        """The claims of each place, under its heading."""
        groups = {}
        for (setting, series), own in grouped(self.claims, lambda one: one.row.place).items():
            place = f"{setting}, {self.source.series} {series}" if series else setting
            groups[f"{place}: {sample(own, self.source.answer.kind)}"] = own
        return groups

    @property
    def headers(self) -> list[str]:
        return ["", *map(self.heading, self.metrics)]

    @property
    def caption(self) -> str:
        text = f"{sample(self.claims, self.source.answer.kind)}. Lines are 95 % intervals."
        if self.topic != "ladder" and any(claim.figure.sign == 0 for claim in self.claims):
            text += " A hollow dot is not shown to differ from 0."
        return text

    def heading(self, metric: str) -> str:
        unit, title = unit_of(metric, self.is_difference), METRICS[metric].title
        if METRICS[metric].topic == "ladder":
            title = f"edge of {self.source.answer.ladder[of_topic('ladder').index(metric)]}"
        return f"{title} ({unit})" if unit and unit not in title else title

    def label(self, row: Row) -> str:
        return row.label + STAR if row in self.source.starred else row.label

    def table(self, claims: list[Claim]) -> Iterator[list[str]]:
        for own in grouped(claims, lambda claim: id(claim.row)).values():
            cells = {claim.metric: claim.cell for claim in own}
            yield [self.label(own[0].row), *(cells.get(name, "") for name in self.metrics)]

    @property
    def lines(self) -> dict[str, list[list[str]]]:
        """The table's, under each heading."""
        return {heading: list(self.table(claims)) for heading, claims in self.groups.items()}

    def axis(self, claim: Claim) -> Hashable:
        """Claims with the same answer are drawn to one scale."""
        topic = METRICS[claim.metric].topic
        return topic if topic in ONE_SCALE else claim.metric, claim.scale


class Section:
    """A question as it is read: the verdict, the sheet that shows it, and then all the others."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self.claims = answer, (claims := Claims(answer))
        # The first release wrote no verdict.
        self.verdict = answer.verdict.splitlines() or answer.summary
        self.overview = overview(claims)
        # The lines before and after that table.
        self.lead, self.rest = self.verdict[:2], self.verdict[2:]
        if not self.overview:
            self.lead, self.rest = self.verdict, []
        self.summary = [line for line in answer.summary if line not in self.verdict]
        self.sheets = list(self._sheets())
        self.first = next((sheet for sheet in self.sheets if sheet.is_main), None)
        if headline := claims.differences(*answer.headline) or claims.figures(*answer.headline):
            same = (sheet for sheet in self.sheets if sheet.claims == headline)
            self.first = next(same, Sheet(claims, headline, "answer"))
        self.cards = [row.card for row in claims.rows if row.card]
        self.habits = list(habit_lines(claims))

    @property
    def notes(self) -> list[str]:
        """Who played, and how to read the tables."""
        rows, count = self.claims.rows, self.answer.comparisons
        named = {row.series: row.opponents for row in rows}
        if self.answer.kind == "comparison":
            named = {
                row.label: f"{row.runs} runs" if row.runs > 1 else row.subject for row in rows
            } | named
        notes = [self.answer.note]
        notes += [f"“{key}” is {name}." for key, name in named.items() if name and name != key]
        if count:
            notes.append("▲ and ▼ mark an interval that lies wholly above or below 0.")
        if count > 1:
            notes.append(f"Intervals are widened so that all {count:,} comparisons hold together.")
        if judged := len(self.answer.judgements):
            notes.append(f"The verdict's {judged:,} comparisons are widened apart from the rest.")
        if any(row.confirmed for row in rows):
            measure = METRICS[self.answer.headline[0]].title
            notes.append(f"The verdict's {measure} is the main question, and is judged by itself.")
        if screened := {f"“{row.label}”": None for row in rows if row.confirmed is False}:
            notes.append(f"The figures of {listed(list(screened))} are from the screening.")
        if self.claims.starred:
            notes.append("★ marks the variant that did best on separate deals.")
        if any(row.runs > 1 for row in rows):
            notes.append("Intervals cover the differences between runs too.")
        return list(filter(None, notes))

    @property
    def rulesets(self) -> list[str]:
        played = (row.model_dump(include={"rules", "options"}) for row in self.claims.rows)
        return list(dict.fromkeys(map(rules_title, played)))

    def _sheets(self) -> Iterator[Sheet]:
        parts = [self.claims.differences, self.claims.figures]
        if self.answer.kind in _DESCRIPTIVE:
            parts.reverse()
        for topic in TOPICS:
            for part in parts:
                if claims := part(*of_topic(topic)):
                    yield Sheet(self.claims, claims, topic, is_main=part is parts[0])


class Glossary:
    """Explains each term once in a report."""

    def __init__(self) -> None:
        self._unexplained = dict(MEANINGS)

    def of_verdict(self, section: Section) -> str:
        if not section.overview:
            return self(section.verdict)
        return self(["round length", "first seat's edge", "evenings"])

    def __call__(self, texts: list[str]) -> str:
        """The meanings of the terms that are new in these texts."""
        new = [term for term in self._unexplained if term.lower() in " ".join(texts).lower()]
        return " ".join(map(self._unexplained.pop, new))


def sample(claims: list[Claim], kind: str = "") -> str:
    """As in "2,000 deals each", or "900 deals or 100 matches each"."""
    parts = []
    for episode, own in grouped(claims, lambda claim: claim.episode).items():
        least, most = (f"{end(claim.deals for claim in own):,}" for end in (min, max))
        what = "matches" if episode == "match" else "hands" if kind == "odds" else "deals"
        parts.append(f"{least if least == most else f'{least} to {most}'} {what}")
    return f"{' or '.join(parts)} each"
