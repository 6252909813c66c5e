"""How does a ruleset play, and what does a change to it do? Asked of casual and strong players."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np
from pydantic import Field

from agents.evaluation.tally import Tally
from agents.levels import LEVELS
from romme_env import InputError, Rules, load_rules
from romme_env.core.arrays import Array
from romme_env.core.rules import with_options
from romme_lab.reports import rule_verdicts
from romme_lab.reports.claims import Claims, grouped
from romme_lab.reports.judging import ASPECTS, YARDSTICKS, judge
from romme_lab.reports.metrics import METRICS, MOST_RUNGS, POINTS, of_topic
from romme_lab.reports.results import Answer, Row
from romme_lab.reports.verdicts import listed
from romme_lab.rulebook.changes import changes_in_words
from romme_lab.rulebook.explain import title_of
from romme_lab.studies.cells import Cell, Contestant, Setting
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.questions.dominance import STRATEGIES, dominant, following, least_lead
from romme_lab.studies.questions.question import (
    AGENT,
    Context,
    Entry,
    Finding,
    Question,
    absolute,
    plain,
)
from romme_lab.studies.runner import Tallies

DEFAULT_SKILL = [Entry(player="level-2"), AGENT]
DEFAULT_LADDER = [*(Entry(player=level) for level in list(LEVELS)[:-1]), AGENT]
LEVEL_NAMES = ("casual players", "strong players")
# Shares of the deals: for a guest of another level, for each pair of strategies, and as matches.
GUEST_SHARE, DOMINANCE_SHARE, EVENING_SHARE, SEAT_MATCH_SHARE = 0.5, 0.125, 0.11, 0.03
CHOOSING_SHARE = 0.25  # of a tally's groups
_IN_WORDS = {"holding_jokers": "holding jokers from the start"}
_BY_SEAT = ("seats", "wins", "matches")


class Balance(Question):
    kind = "balance"
    strictness = 2  # many read only the headline, and intervals on few matches are approximate

    skill: list[Entry] = Field(DEFAULT_SKILL, min_length=2, max_length=2)
    ladder: list[Entry] = Field([], max_length=MOST_RUNGS)

    scripted = {"skill": [Entry(player="greedy"), Entry(player="expert")]}

    @property
    def headline(self) -> list[str]:
        compares = any(len(tables) > 1 for tables in self._panels())
        return list(YARDSTICKS) if compares else of_topic("seats")

    @property
    def rungs(self) -> list[Entry]:
        """The players along whom skill is measured, from the weakest."""
        return self.ladder or (DEFAULT_LADDER if self.skill == DEFAULT_SKILL else self.skill)

    def sweep_of(self, written: Rules) -> list[dict[str, Any]]:
        """With the rules as they are written, since the others are compared with those."""
        swept = super().sweep_of(written)
        if any(with_options(written, one) == written for one in swept):
            return swept
        return [{option: getattr(written, option) for option in self.sweep}, *swept]

    def cells(self, context: Context) -> Iterator[Cell]:
        for tables, level in product(self._panels(), range(2)):
            for table in tables:
                yield from self._cells(context, table, level).values()
                yield from self._duels(context, table, level).values()

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        for tables, level in product(self._panels(), range(2)):
            first, cells = self._reference(tables), {}
            for table in tables:
                cells[table] = self._cells(context, table, level)
            measured = {table: _measured(cells[table], tallies, level) for table in tables}
            for table, own in measured.items():
                cell = cells[table]["own"]
                finding = Finding.of(cell, tallies, _label(table), str(cell.subject))
                row, size = finding.row, f"{first.players} players"
                row.setting = f"{first.name}, {size}" if self.sweep else size
                row.level = LEVEL_NAMES[level] if self.skill == DEFAULT_SKILL else f"“{row.series}”"
                for name, (values, source) in own.items():
                    finding.metrics[name] = absolute(name, values, tallies[source].deals)
                    finding.note_sample(name, tallies[source].deals, source.table.episode)
                duels = self._duels(context, table, level)
                margins = {pair: tallies[duel]["margin"] for pair, duel in duels.items()}
                for name in STRATEGIES:
                    finding.metrics[f"{name}_lead"] = partial(least_lead, margins, name)
                    deals = min(tallies[duel].deals for duel in duels.values())
                    finding.note_sample(f"{name}_lead", deals, "round")
                if table != first:
                    row.baseline, finding.primary = _label(first), tuple(YARDSTICKS)
                    if table.rules.preset == first.rules.preset:
                        row.changes = changes_in_words(first.rules, table.rules)
                    finding.differences = {
                        name: plain(own[name][0] - other)
                        for name, (other, _) in measured[first].items()
                        if name in own and _compares(name, table, first)
                    }
                yield finding

    def answer(self, name: str, context: Context, runs: list[Tallies]) -> Answer:
        answer = super().answer(name, context, runs)
        answer.ladder = [str(context.one(rung)) for rung in self.rungs]
        for pair in _pairs(answer.results):
            for row in pair:
                row.dominant, row.flips = dominant(row), flips(*pair)
        (first, *others), *further = self._panels()
        if not (self.title or further):
            answer.title = _title(self._reference([first, *others]), len(others))
        return answer

    def conclude(self, claims: Claims) -> None:
        answer = claims.answer
        answer.judgements = judge(claims)
        claimed = {one.aspect for one in answer.judgements if one.outcome == "changed"}
        answer.changed = [aspect for aspect in ASPECTS if aspect in claimed]
        super().conclude(claims)

    def verdict(self, claims: Claims) -> list[str]:
        return rule_verdicts.balance(claims)

    def summary(self, claims: Claims) -> list[str]:
        sentences = super().summary(claims)
        for weak, strong in _pairs(claims.rows):
            where = f"Under “{weak.label}” ({weak.setting})"
            sentences += [
                f"{where}, {_IN_WORDS.get(best, best.replace('_', ' '))} dominates "
                f"when {row.series} plays."
                for row in (weak, strong)
                if (best := dominant(row)) and best in STRATEGIES
            ]
            if flipped := flips(weak, strong):
                sentences.append(
                    f"{where}, {weak.series} and {strong.series} disagree on {listed(flipped)}."
                )
        return sentences

    def _panels(self) -> list[list[Setting]]:
        """Tables that are compared with each other. House rules alone get their preset beside."""
        panels = grouped(
            self.tables(), lambda one: (one.players, (self.sweep and one.name) or None)
        )
        for tables in panels.values():
            own, preset = tables[0], load_rules(tables[0].rules.preset)
            if len(tables) == 1 and not self.sweep and changes_in_words(preset, own.rules):
                if not preset.min_players <= own.players <= preset.max_players:
                    limits = own.rules.model_dump(include={"min_players", "max_players"})
                    preset = with_options(preset, limits)
                tables.insert(0, replace(own, rules=preset, name=preset.preset))
        return list(panels.values())

    def _reference(self, tables: list[Setting]) -> Setting:
        """Of a sweep, the rules as they are written, if it includes them."""
        unswept = self.model_copy(update={"sweep": {}}).tables() if self.sweep else []
        return next((table for table in tables if table in unswept), tables[0])

    def _cells(self, context: Context, table: Setting, level: int) -> dict[str, Cell]:
        """By what they are for. The level's own player fills the table, but for one seat."""
        host, other = context.one(self.skill[level]), context.one(self.skill[1 - level])
        if host == other:
            raise InputError(f"both levels of skill are {host}; name two different players")
        rungs, matches = list(map(context.one, self.rungs)), replace(table, episode="match")

        def cell(at: Setting, subject: Contestant, opponents: Contestant, share: float) -> Cell:
            deals = self.deals_at(table, context, share)
            return Cell(count_outcomes, at, subject, opponents, deals, context.seed)

        cells = {"own": cell(table, host, host, 1), "guest": cell(table, other, host, GUEST_SHARE)}
        if level:
            cells["evening"] = cell(matches, host, other, EVENING_SHARE)
            cells["matches"] = cell(matches, host, host, SEAT_MATCH_SHARE)
            return cells
        if host in rungs[1:]:
            cells["evening"] = cell(matches, host, rungs[rungs.index(host) - 1], EVENING_SHARE)
        for number, rung in enumerate(rungs, 1):
            if rung != host:
                cells[f"rung_{number}_edge"] = cell(table, rung, host, GUEST_SHARE)
        return cells

    def _duels(self, context: Context, table: Setting, level: int) -> dict[tuple[str, str], Cell]:
        """Each strategy in one seat, against each other strategy in the rest."""
        player, deals = (
            context.one(self.skill[level]),
            self.deals_at(table, context, DOMINANCE_SHARE),
        )
        players = {name: following(player, *strategy) for name, strategy in STRATEGIES.items()}
        return {
            (own, other): Cell(
                count_outcomes, table, players[own], players[other], deals, context.seed
            )
            for own, other in permutations(STRATEGIES, 2)
        }


def _measured(
    cells: dict[str, Cell], tallies: Tallies, level: int
) -> dict[str, tuple[Array, Cell]]:
    """Each metric's jackknife, and the cell that it rests on.

    Only those that these deals define: where nobody opens, there is no turn of the opening.
    """
    by_purpose = {purpose: tallies[cell] for purpose, cell in cells.items()}
    metrics = {name: {name: edge_of(one)} for name, one in by_purpose.items() if name in METRICS}
    metrics["own"] = _of_self_play(by_purpose["own"])
    metrics["guest"] = {"skill_edge": edge_of(by_purpose["guest"]) * (-1 if level else 1)}
    if evenings := by_purpose.get("evening"):
        metrics["evening"] = {
            "evening_win_rate": evenings["win_rate"],
            "match_rounds": evenings["rounds"],
        }
    if matches := by_purpose.get("matches"):
        wins = matches["seat_wins"].T
        metrics["matches"] = {
            f"seat_{seat}_match_edge": own - 1 / len(wins) for seat, own in enumerate(wins, 1)
        }
    return {
        name: (values, cells[purpose])
        for purpose, own in metrics.items()
        for name, values in own.items()
        if np.isfinite(values).all()
    }


def _of_self_play(tally: Tally) -> dict[str, Array]:
    margins, wins = tally["seat_margins"].T, tally["seat_wins"].T
    return {
        **{f"seat_{seat}_margin": own for seat, own in enumerate(margins, 1)},
        **{f"seat_{seat}_win_rate": own for seat, own in enumerate(wins, 1)},
        "first_seat_edge": first_seat_edge(tally),
        **gaps(tally),
        "turns": tally["turns"],
        "opening_turn": tally["opening_turns"] / tally["opened"],
        "never_opened_rate": 1 - tally["opened"],
        **{name: tally[name] for name in rule_verdicts.DEGENERATE},
        "score_spread": np.sqrt(tally["squared_scores"] - tally["all_scores"] ** 2),
    }


def first_seat_edge(tally: Tally) -> Array:
    """In standard deviations of a margin. Where all margins are 0, so is the edge."""
    return tally["seat_margins"][:, 0] / np.sqrt(tally["squared_seat_margins"]).clip(1e-9)


def gaps(tally: Tally) -> dict[str, Array]:
    """Some deals choose the best and the worst seat, and the others measure their gap.

    On the same deals, noise alone would make a gap.
    """
    split = round(CHOOSING_SHARE * len(tally.sums["deals"]))
    seen = tally.sums["seat_margins"][:split].sum(0)
    rest = Tally({name: sums[split:] for name, sums in tally.sums.items()})
    gap = rest["seat_margins"][:, seen.argmax()] - rest["seat_margins"][:, seen.argmin()]
    return {"seat_gap": gap, "unfairness": gap / np.sqrt(rest["squared_seat_margins"])}


def edge_of(tally: Tally) -> Array:
    return tally["margin"] / np.sqrt(tally["squared_margin"] - tally["margin"] ** 2)


def flips(weak: Row, strong: Row) -> list[str]:
    """Conclusions that are significant at both levels, in opposite directions."""
    flipped = [
        words.format(METRICS[name].title)
        for own, other, words in (
            (weak.figures, strong.figures, "the {}"),
            (weak.differences, strong.differences, "the change in the {}"),
        )
        for name in own
        if name in other
        and {own[name].sign, other[name].sign} == {1, -1}
        and METRICS[name].topic != "dominance"
    ]
    verdicts = {dominant(weak), dominant(strong)} - {None}
    return flipped + (["which strategy dominates"] if len(verdicts) > 1 else [])


def _compares(metric: str, table: Setting, baseline: Setting) -> bool:
    """Points do under one scoring, seats at one size, and a match's length where it can differ."""
    own, other = table.rules, baseline.rules
    if metric == "match_rounds":
        return bool(own.match_target or own.match_rounds != other.match_rounds)
    if METRICS[metric].topic in _BY_SEAT and table.places != baseline.places:
        return False
    return METRICS[metric].unit != POINTS or own.scoring == other.scoring


def _title(baseline: Setting, others: int) -> str:
    is_preset = not changes_in_words(load_rules(baseline.rules.preset), baseline.rules)
    rules = title_of(baseline.rules.preset) if is_preset else baseline.name
    compared = "Your rules against" if others else "The balance of"
    return f"{compared} {rules}, with {baseline.players} players"


def _label(table: Setting) -> str:
    return table.change or table.name


def _pairs(rows: list[Row]) -> list[list[Row]]:
    """Each table's rows at the weaker and the stronger level."""
    return list(grouped(rows, lambda row: (row.setting, row.label)).values())
