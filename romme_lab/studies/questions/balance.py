"""How does a ruleset play, and what does a change to it do? Asked at two levels of skill."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import compress, permutations, product
from typing import Any

import numpy as np
from pydantic import Field
from scipy import special

from agents.evaluation.statistics import Estimate
from agents.evaluation.tally import Tally, interval
from agents.spec import BotSpec, parse_player
from romme_env import Bot, Habit, InputError, Rules, Strategy, load_rules
from romme_env.core.arrays import Array
from romme_env.core.rules import with_options
from romme_env.players import FOR_EVER
from romme_lab.reports import rule_verdicts
from romme_lab.reports.claims import Claims, grouped
from romme_lab.reports.metrics import METRICS, POINTS, of_topic
from romme_lab.reports.results import Answer, Row, Statistic
from romme_lab.reports.verdicts import listed
from romme_lab.studies.cells import Cell, Contestant, Table
from romme_lab.studies.counting import count_outcomes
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


def _holding(move: str, name: str) -> Strategy:
    """Until someone is nearly out, as a bot holds."""
    return Strategy([Habit(never=move, when="shortest_hand > 3")], name=name)


# Each as a bot's parameters, and as the habit that does the same with any other player.
_AT_ONCE = dict.fromkeys(("open_after", "hold_jokers", "hold_lay_offs", "hold_melds"), 0)
STRATEGIES: dict[str, tuple[dict[str, Any], str | Strategy]] = {
    "laying_at_once": (_AT_ONCE, "open_at_once"),
    "holding_jokers": (
        _AT_ONCE | {"hold_jokers": FOR_EVER},
        _holding("play_joker", "jokers held from the start"),
    ),
    "opening_late": (
        _AT_ONCE | {"wait_for_hand_romme": True},
        _holding("open", "a late opening"),
    ),
}
_IN_WORDS = {"holding_jokers": "holding jokers from the start"}
DOMINANCE_SHARE = 0.25  # of the deals, for each pair of strategies
DEFAULT_SKILL = [Entry(player="greedy"), AGENT]
MATCH_SHARE = 0.08  # of the deals, as matches
NINETEEN_IN_TWENTY = special.ndtri(0.95)


class Balance(Question):
    kind = "balance"

    skill: list[Entry] = Field(DEFAULT_SKILL, min_length=2, max_length=2)

    scripted = {"skill": [Entry(player="greedy"), Entry(player="expert")]}

    @property
    def headline(self) -> list[str]:
        compares = any(len(tables) > 1 for tables in self._panels())
        return list(rule_verdicts.ASPECTS.values()) if compares else of_topic("seats")

    def sweep_of(self, written: Rules) -> list[dict[str, Any]]:
        """With the rules as they are written, since the others are compared with those."""
        swept = super().sweep_of(written)
        if any(with_options(written, one) == written for one in swept):
            return swept
        return [{option: getattr(written, option) for option in self.sweep}, *swept]

    def cells(self, context: Context) -> Iterator[Cell]:
        for tables, level in product(self._panels(), range(2)):
            for table in tables:
                yield from self._self_play_and_guest(context, table, level)
                yield from self._duels(context, table, level).values()
                yield from self._matches(context, table, level)

    def findings(self, context: Context, tallies: Tallies) -> Iterator[Finding]:
        for tables, level in product(self._panels(), range(2)):
            first = self._reference(tables)
            setting = f"{first.name}, {first.size}" if self.sweep else f"{first.places} seats"
            metrics = {table: self._metrics(context, tallies, table, level) for table in tables}
            for table, own in metrics.items():
                cell, _ = self._self_play_and_guest(context, table, level)
                finding = Finding.of(cell, tallies, _label(table), str(cell.subject))
                finding.row.setting = setting
                finding.metrics = {
                    name: absolute(name, own[name], tallies[cell].deals) for name in own
                }
                duels = self._duels(context, table, level)
                margins = {pair: tallies[duel]["margin"] for pair, duel in duels.items()}
                for name in STRATEGIES:
                    finding.metrics[f"{name}_lead"] = partial(least_lead, margins, name)
                if table != first:
                    same_points = table.rules.scoring == first.rules.scoring
                    finding.row.baseline = _label(first)
                    finding.differences = {
                        name: plain(own[name] - other)
                        for name, other in metrics[first].items()
                        if name in own and (same_points or METRICS[name].unit != POINTS)
                    }
                yield finding

    def completed(self, finding: Finding) -> Finding:
        if "skill_edge" in finding.metrics:
            finding.metrics["rounds_to_lead"] = partial(
                rounds_to_lead, finding.metrics["skill_edge"]
            )
        return finding

    def answer(self, name: str, context: Context, runs: list[Tallies]) -> Answer:
        answer = super().answer(name, context, runs)
        for pair in _pairs(answer.results):
            for row in pair:
                row.dominant, row.flips = dominant(row), flips(*pair)
        return answer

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

    def _panels(self) -> list[list[Table]]:
        """Tables that are compared with each other. House rules alone get their preset beside."""
        panels: dict[object, list[Table]] = {}
        for table in self.tables():
            panels.setdefault((table.places, table.name if self.sweep else None), []).append(table)
        for tables in panels.values():
            preset = load_rules(tables[0].rules.preset)
            allows = preset.min_players <= tables[0].players <= preset.max_players
            if len(tables) == 1 and tables[0].rules != preset and allows and not self.sweep:
                beside = replace(tables[0], rules=preset, name=preset.preset)
                tables[:0] = [beside] * (beside.places == tables[0].places)
        return list(panels.values())

    def _reference(self, tables: list[Table]) -> Table:
        """Of a sweep, the rules as they are written, if it includes them."""
        unswept = self.model_copy(update={"sweep": {}}).tables() if self.sweep else []
        return next((table for table in tables if table in unswept), tables[0])

    def _self_play_and_guest(self, context: Context, table: Table, level: int) -> list[Cell]:
        """A table of one level, and the same with one seat given to the other level."""
        host, guest = context.one(self.skill[level]), context.one(self.skill[1 - level])
        if host == guest:
            raise InputError(f"both levels of skill are {host}; name two different players")
        deals = self.deals_at(table, context)
        return [
            Cell(count_outcomes, table, one, host, deals, context.seed) for one in (host, guest)
        ]

    def _matches(self, context: Context, table: Table, level: int) -> list[Cell]:
        """Among the stronger players. A refund acts only in a match, so there a guest plays too."""
        cells = self._self_play_and_guest(context, replace(table, episode="match"), level)
        deals = self.deals_at(table, context, MATCH_SHARE)
        wanted = bool(level), table.rules.scoring == "ass_anlegen"
        return [replace(cell, deals=deals) for cell in compress(cells, wanted)]

    def _duels(self, context: Context, table: Table, level: int) -> dict[tuple[str, str], Cell]:
        """Each strategy in one seat, against each other strategy in the rest."""
        player, deals = (
            context.one(self.skill[level]),
            self.deals_at(table, context, DOMINANCE_SHARE),
        )
        players = {name: _following(player, *strategy) for name, strategy in STRATEGIES.items()}
        return {
            (own, other): Cell(
                count_outcomes, table, players[own], players[other], deals, context.seed
            )
            for own, other in permutations(STRATEGIES, 2)
        }

    def _metrics(
        self, context: Context, tallies: Tallies, table: Table, level: int
    ) -> dict[str, Array]:
        """Those that these deals define: where nobody opens, there is no turn of the opening."""
        own, guest = (tallies[cell] for cell in self._self_play_and_guest(context, table, level))
        seats = range(table.places)
        metrics = {
            **{f"seat_{seat + 1}_margin": own["seat_margins"][:, seat] for seat in seats},
            **{f"seat_{seat + 1}_win_rate": own["seat_wins"][:, seat] for seat in seats},
            "turns": own["turns"],
            "opening_turn": own["opening_turns"] / own["opened"],
            "never_opened_rate": 1 - own["opened"],
            **{
                name: own[name] for name in ("hand_romme_rate", "no_winner_rate", "turn_limit_rate")
            },
            "score_spread": np.sqrt(own["squared_scores"] - own["all_scores"] ** 2),
            "skill_edge": edge_of(guest) * (-1 if level else 1),
            **gaps(own),
        }
        for cell in self._matches(context, table, level):
            tally, places = tallies[cell], cell.table.places
            if cell.subject != cell.opponents:
                metrics["skill_edge"] = (
                    edge_of(tally) / np.sqrt(tally["rounds"]) * (-1 if level else 1)
                )
                continue
            for place in range(places):
                metrics[f"seat_{place + 1}_match_edge"] = tally["seat_wins"][:, place] - 1 / places
        return {name: values for name, values in metrics.items() if np.isfinite(values).all()}


def rounds_to_lead(edge: Statistic, level: float) -> Estimate:
    """Unpaired rounds until the better player's total margin is above 0, 19 times in 20."""
    mean, low, high = edge(level)
    ends = abs(mean), max(abs(low), abs(high)), max(low, -high, 0)
    return Estimate(*np.maximum(1, (NINETEEN_IN_TWENTY / np.array(ends)) ** 2))


def least_lead(margins: dict[tuple[str, str], Array], strategy: str, level: float) -> Estimate:
    """The strategy's smallest lead over another, against any opponents. Above 0, it dominates."""
    # Among equals the margin is 0, so those tables need not be played.
    leads = [
        np.asarray(margins.get((strategy, opponents), 0) - margins.get((other, opponents), 0))
        for other, opponents in product(STRATEGIES, repeat=2)
        if other != strategy
    ]
    # The least of several lower ends holds as it is, but each upper end is a further try.
    lows = [interval(lead, level).low for lead in leads]
    highs = [interval(lead, 1 - (1 - level) / len(leads)).high for lead in leads]
    return Estimate(min(lead[0] for lead in leads), min(lows), min(highs))


def dominant(row: Row) -> str | None:
    """A strategy, or "none" if each is significantly beaten somewhere, or None if that is open."""
    signs = {name: row.figures[f"{name}_lead"].sign or 0 for name in STRATEGIES}
    best = max(signs, key=lambda name: signs[name])
    return {1: best, 0: None, -1: "none"}[signs[best]]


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
    return flipped + ["which strategy dominates"] * (len(verdicts) > 1)


def gaps(tally: Tally) -> dict[str, Array]:
    """The seats are chosen on these deals, so noise alone makes a small gap."""
    margins = tally["seat_margins"]
    gap = margins[:, margins[0].argmax()] - margins[:, margins[0].argmin()]
    return {"seat_gap": gap, "unfairness": gap / np.sqrt(tally["squared_seat_margins"])}


def edge_of(tally: Tally) -> Array:
    return tally["margin"] / np.sqrt(tally["squared_margin"] - tally["margin"] ** 2)


def _following(base: Contestant, parameters: dict[str, Any], habit: str | Strategy) -> Contestant:
    if isinstance(base.player, BotSpec) and base.player.bot.name != "random":
        return base._replace(player=parse_player(Bot(base.player.name, **parameters)))
    return base._replace(habit=habit)


def _label(table: Table) -> str:
    return table.change or table.name


def _pairs(rows: list[Row]) -> list[list[Row]]:
    """Each table's rows at the weaker and the stronger level."""
    return list(grouped(rows, lambda row: (row.setting, row.label)).values())
