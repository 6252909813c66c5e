"""Which rule could a person follow at the table, and what does it cost?"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple, Self

from pydantic import PrivateAttr

from agents.evaluation.tally import Samples
from agents.spec import is_name
from romme_env.core.notation import cards_in, write_cards
from romme_env.players.strategies import as_strategy, write_strategy
from romme_lab.common.card_text import with_cards
from romme_lab.reports import verdicts
from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.results import Answer, Row, RuleCard
from romme_lab.studies import timing
from romme_lab.studies.cells import Cell, Setting
from romme_lab.studies.counting import OUTCOMES, count_outcomes
from romme_lab.studies.questions.question import (
    AGENT,
    THE_AGENT,
    Context,
    Entries,
    Entry,
    Finding,
    Question,
    absolute,
    plain,
)
from romme_lab.studies.runner import Tallies
from romme_lab.studies.timing import Rule, Test


class _Words(NamedTuple):
    at_once: str
    lay: str
    hold: str
    asked: str  # the turns in which the rule applies


class _Term(NamedTuple):
    """A fact in words: below a number, above one, and in an example."""

    at_most: str
    at_least: str
    exactly: str


CHOICES = {
    "opening": _Words("open at once", "open", "wait", "you could open but not go out"),
    "joker": _Words(
        "play jokers at once",
        "play it",
        "hold it",
        "you opened in an earlier turn, and could play a joker but not go out",
    ),
}
TERMS = {
    "turn": _Term(
        "it is your turn {} or earlier", "it is your turn {} or later", "it is your turn {}"
    ),
    "cards_left": _Term(
        "laying would leave you at most {} cards",
        "laying would leave you at least {} cards",
        "laying would leave you {} cards",
    ),
    "jokers": _Term(
        "you hold at most {} jokers", "you hold at least {} jokers", "you hold {} jokers"
    ),
    "opponents_opened": _Term(
        "at most {} opponents have opened",
        "at least {} opponents have opened",
        "{} opponents have opened",
    ),
    "shortest_hand": _Term(
        "an opponent holds at most {} cards",
        "every opponent holds at least {} cards",
        "the shortest other hand has {} cards",
    ),
    "points": _Term(
        "your hand counts at most {} points",
        "your hand counts at least {} points",
        "your hand counts {} points",
    ),
}
DEFINITIONS = {
    "turn": "Count only your own turns, from 1 in each round.",
    "cards_left": "Laying leaves you what remains after all that you can lay, and the discard.",
    "points": "A hand's points are the penalty that it would cost.",
}
OWN, RULE, COST = "own timing", "rule of thumb", "rule of thumb, against own timing"
MOST_TUNING_DEALS = 20_000  # each is kept by itself
FOLDER = "strategies"


class Thumb(Question):
    kind = "thumb"

    choice: Literal["opening", "joker"]
    player: Entry = AGENT
    opponents: Entries = THE_AGENT

    # By table and opponents: the rule, and the branches that it was tuned on.
    _tuned: dict[tuple[Setting, str], tuple[Rule, Samples]] = PrivateAttr({})

    def prepared(self, context: Context, play: Callable[[list[Cell]], Tallies]) -> Self:
        cells = {}
        for place in self._places():
            own = self._sides(context, *place)[OWN]
            deals = min(own.deals, MOST_TUNING_DEALS)
            cells[place] = replace(
                own,
                count=timing.count_branches,
                deals=deals,
                groups=deals,
                stream="tuning",
                detail=(self.choice, *self.headline),
            )
        question, tallies = self.model_copy(), play(list(cells.values()))
        branches = {place: tallies[cell].sums for place, cell in cells.items()}
        question._tuned = {place: (timing.fit(own), own) for place, own in branches.items()}
        return question

    def cells(self, context: Context) -> Iterator[Cell]:
        for place in self._places():
            yield from self._sides(context, *place).values()

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        at_once = CHOICES[self.choice].at_once
        for table, series in self._places():
            sides = self._sides(context, table, series)
            rows = (
                (at_once, at_once, None),
                (OWN, OWN, at_once),
                (RULE, RULE, at_once),
                (COST, RULE, OWN),
            )
            for label, side, baseline in rows:
                cell, tally = sides[side], tallies[sides[side]]
                finding = Finding.of(cell, tallies, label, series, baseline)
                finding.metrics = {
                    name: absolute(name, tally[name], tally.deals) for name in OUTCOMES
                }
                if baseline:
                    other = tallies[sides[baseline]]
                    finding.differences = {
                        name: plain(tally[name] - other[name]) for name in OUTCOMES
                    }
                finding.primary = (self.headline[0],) if label == RULE else ()
                yield finding

    def answer(self, name: str, context: Context, runs: list[Tallies]) -> Answer:
        """Only a rule that gains on the unseen deals is handed out."""
        answer = super().answer(name, context, runs)
        claims, files = Claims(answer), set[str]()
        rows = zip(self._places(), _rows(answer, OWN), _rows(answer, RULE), strict=True)
        for number, (place, own, row) in enumerate(rows, 1):
            rule = self._tuned[place][0] if self._gains(row) else ()
            row.rule = " ".join(lines := self._lines(rule))
            title = verdicts.as_sentence(verdicts.place_of(claims, row)).removesuffix(".")
            file = re.sub(r"[\W_]+", "-", f"{name} {row.setting} {row.series}").lower()[:100]
            files.add(file := f"{file}-{number}" if file in files else file)
            notes = [*self._explained(rule, self._tuned[place][1]), self._worth(own, row)]
            row.card = RuleCard(title=title, lines=lines, notes=notes)
            if context.out is not None:
                row.card.file = f"{FOLDER}/{file}.toml"
            row.card.strategy = self._strategy(context, rule, "\n".join([f"{title}:", *lines]))
        return answer

    def verdict(self, claims: Claims) -> list[str]:
        rows, at_once = _rows(claims.answer, RULE), CHOICES[self.choice].at_once
        of_the_rules = Claims(claims.answer.model_copy(update={"results": rows}))
        idle = [row for row in rows if not self._gains(row)]
        if len(idle) == len(rows):
            return verdicts.compared(of_the_rules, f"{at_once}, since no rule is shown to gain")
        where = verdicts.place_of(claims, idle[0]) if len(idle) == 1 else f"at {len(idle)} tables"
        caveats = [f"no rule is shown to gain {where}, so {at_once} there"] if idle else []
        return verdicts.compared(of_the_rules, "follow the rule below", caveats)

    def _places(self) -> list[tuple[Setting, str]]:
        return list(product(self.tables(), self.opponents))

    def _sides(self, context: Context, table: Setting, series: str) -> dict[str, Cell]:
        player, opponents = context.one(self.player), context.one(self.opponents[series])
        own = Cell(
            count_outcomes, table, player, opponents, self.deals_at(table, context), context.seed
        )
        rule = self._tuned[table, series][0] if self._tuned else ()
        return {
            CHOICES[self.choice].at_once: replace(
                own, subject=timing.following(player, (), self.choice)
            ),
            OWN: own,
            RULE: replace(own, subject=timing.following(player, rule, self.choice)),
        }

    def _gains(self, row: Row) -> bool:
        return row.differences[self.headline[0]].sign == 1

    def _lines(self, rule: Rule) -> list[str]:
        words = CHOICES[self.choice]
        if not rule:
            return [verdicts.as_sentence(words.at_once)]
        lines = [
            f"If {' and '.join(map(_in_words, tests))}, {words.lay if lays else words.hold}."
            for lays, tests in rule
        ]
        return [f"{at}. {line}" for at, line in enumerate([*lines, f"Otherwise {words.lay}."], 1)]

    def _explained(self, rule: Rule, branches: Samples) -> Iterator[str]:
        if not rule:
            return
        words = CHOICES[self.choice]
        tested = dict.fromkeys(test.fact for line in rule for test in line.tests)
        terms = [DEFINITIONS[fact] for fact in tested if fact in DEFINITIONS]
        use = f"After your draw, if {words.asked}, follow the first line that fits."
        yield " ".join([use, *terms])
        if found := timing.example(rule, branches):
            hand, facts, line = found
            cards = with_cards(write_cards(cards_in(hand))).plain.replace("*", "joker")
            shown = verdicts.listed([_counted(TERMS[one].exactly, facts[one]) for one in tested])
            yield (
                f"Example: your hand is {cards}. {verdicts.as_sentence(shown)} "
                f"Line {line + 1} fits first, so {words.hold}."
            )

    def _worth(self, own: Row, row: Row) -> str:
        gain, kept = (Claim(one, self.headline[0], True) for one in (own, row))
        if kept.sign != 1:
            return f"The best rule that was found changes the result by {kept.brief}."
        worth = f"Against “{row.baseline}”, it gains about {kept.amount}"
        if gain.sign != 1:
            return f"{worth}. The player's own timing shows no gain."
        share = kept.estimate.mean / gain.estimate.mean
        return f"{worth}. That is about {100 * share:.0f} % of what the player's own timing gains."

    def _strategy(self, context: Context, rule: Rule, comment: str) -> str:
        ruled = timing.following(context.one(self.player), rule, self.choice)
        base = ruled.player.name
        if context.out is not None and not is_name(base):
            base = os.path.relpath(base, context.out / FOLDER)
        assert ruled.habit is not None
        return write_strategy(replace(as_strategy(ruled.habit), base=base), comment)


def _rows(answer: Answer, label: str) -> list[Row]:
    return [row for row in answer.results if row.label == label]


def _in_words(test: Test) -> str:
    term = TERMS[test.fact]
    return _counted(term.at_least if test.is_at_least else term.at_most, test.number)


def _counted(template: str, number: int) -> str:
    text = template.format(number).replace("turn 1 or earlier", "turn 1")
    if number in (0, 1):
        text = re.sub(r"(\d \w+)s\b", r"\1", text).replace("have", "has")
    return re.sub(r"(at most )?\b0 ", "no ", text)
