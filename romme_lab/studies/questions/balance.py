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
from romme_env import Bot, InputError, Rules, load_rules
from romme_env.core.arrays import Array
from romme_env.core.rules import with_options
from romme_env.players import FOR_EVER
from romme_lab.reports.metrics import METRICS, POINTS, in_words, listed
from romme_lab.studies.cells import Cell, Contestant, Table
from romme_lab.studies.counting import count_outcomes
from romme_lab.studies.questions.judgement import judgement
from romme_lab.studies.questions.question import (
    AGENT,
    Context,
    Entry,
    Finding,
    Question,
    Statistic,
    absolute,
    plain,
)
from romme_lab.studies.runner import Tallies, is_bot
from romme_lab.studies.tally import Tally, interval

# Each as a bot's parameters, and as the habit that stands in for them with any other player.
_AT_ONCE = dict.fromkeys(("open_after", "hold_jokers", "hold_lay_offs", "hold_melds"), 0)
STRATEGIES: dict[str, tuple[dict[str, Any], str]] = {
    "laying_at_once": (_AT_ONCE, "open_at_once"),
    "holding_jokers": (_AT_ONCE | {"hold_jokers": FOR_EVER}, "hold_jokers"),
    "opening_late": (_AT_ONCE | {"wait_for_hand_romme": True}, "delay_opening"),
}
DOMINANCE_SHARE = 0.25  # of the deals, for each pair of strategies
DEFAULT_SKILL = [Entry(player="greedy"), AGENT]
MATCH_SHARE = 0.08  # of the deals, as matches
NINETEEN_IN_TWENTY = special.ndtri(0.95)


class Balance(Question):
    skill: list[Entry] = Field(DEFAULT_SKILL, min_length=2, max_length=2)

    scripted = {"skill": [Entry(player="greedy"), Entry(player="expert")]}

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
                player = str(cell.subject)
                finding = Finding(table, setting, _label(table), player, player, player, cell.deals)
                finding.metrics = {name: absolute(name, own[name], cell.deals) for name in own}
                duels = self._duels(context, table, level)
                margins = {pair: tallies[duel]["margin"] for pair, duel in duels.items()}
                for name in STRATEGIES:
                    finding.metrics[f"{name}_lead"] = partial(least_lead, margins, name)
                if table != first:
                    same_points = table.rules.scoring == first.rules.scoring
                    finding.baseline = _label(first)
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

    def verdict(self, results: list[dict[str, Any]]) -> list[str]:
        """By the stronger players, with the changed rules first."""
        strong = {(one["setting"], one["label"]): one for _, one in _pairs(results)}
        return [
            line
            for one in sorted(strong.values(), key=lambda one: one["baseline"] is None)
            for line in judgement(one, strong.get((one["setting"], one["baseline"])))
        ] + ["Each range is a 95 % interval, widened where it backs one of many comparisons."]

    def answer(self, context: Context, runs: list[Tallies]) -> dict[str, Any]:
        answer = super().answer(context, runs)
        for pair in _pairs(answer["results"]):
            for result in pair:
                result |= {"dominant": dominant(result), "flips": flips(*pair)}
        return answer

    def sentence(self, result: dict[str, Any]) -> str:
        metrics = result["figures"]
        seat, turns = metrics["seat_1_margin"], in_words("turns", metrics["turns"])
        standing = {1: "has an advantage", -1: "has a handicap", 0: "has no proven advantage"}
        parts = [
            f"the first seat {standing[seat['sign']]}, {in_words('seat_1_margin', seat)}",
            f"a round lasts {turns}",
        ]
        if (unwon := metrics["no_winner_rate"])["value"] > 0:
            parts.append(f"{in_words('no_winner_rate', unwon)} of the rounds have no winner")
        if edge := metrics.get("skill_edge"):
            rounds = in_words("rounds_to_lead", metrics["rounds_to_lead"])
            parts.append(
                f"the {'stronger' if edge['sign'] > 0 else 'supposedly weaker'} player leads "
                f"19 times in 20 after {rounds}"
                if edge["sign"]
                else "neither level of skill is shown to be better"
            )
        parts.append(_dominance_in_words(result))
        where = f"{result['label']} ({result['setting']}), played by {result['series']}"
        return f"{where}: {'; '.join(parts)}."

    def summary(self, results: list[dict[str, Any]]) -> list[str]:
        pairs, sentences = _pairs(results), []
        for weak, strong in sorted(pairs, key=lambda pair: pair[0]["baseline"] is not None):
            where = f"{weak['label']} ({weak['setting']})"
            if weak["baseline"] is None:
                sentences += [weak["sentence"], strong["sentence"]]
            else:
                sentences.append(f"{where} against {weak['baseline']}: {_changes(weak, strong)}.")
            if flipped := flips(weak, strong):
                sentences.append(
                    f"Flips with skill, under {where}: {weak['series']} and {strong['series']} "
                    f"disagree on {listed(flipped)}."
                )
        if not any(flips(*pair) for pair in pairs):
            sentences.append("No conclusion is shown to flip between the two levels of skill.")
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


def dominant(result: dict[str, Any]) -> str | None:
    """A strategy, or "none" if each is significantly beaten somewhere, or None if that is open."""
    signs = {name: result["figures"][f"{name}_lead"]["sign"] for name in STRATEGIES}
    best = max(signs, key=lambda name: signs[name])
    return {1: best, 0: None, -1: "none"}[signs[best]]


def flips(weak: dict[str, Any], strong: dict[str, Any]) -> list[str]:
    """Conclusions that are significant at both levels, in opposite directions."""
    flipped = [
        words.format(METRICS[name].title)
        for part, words in (("figures", "the {}"), ("differences", "the change in the {}"))
        for name, entry in weak[part].items()
        if entry.get("sign", 0) * strong[part].get(name, {}).get("sign", 0) < 0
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


def _following(base: Contestant, parameters: dict[str, Any], habit: str) -> Contestant:
    if is_bot(base.player) and base.player.strip().lower() != "random":
        return base._replace(player=Bot(base.player, **parameters).name)
    return base._replace(habit=habit)


def _label(table: Table) -> str:
    return table.change or table.name


def _pairs(results: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Each table's results at the weaker and the stronger level."""
    pairs: dict[object, list[dict[str, Any]]] = {}
    for result in results:
        pairs.setdefault((result["setting"], result["label"]), []).append(result)
    return list(pairs.values())


def _dominance_in_words(result: dict[str, Any]) -> str:
    verdict = dominant(result)
    if verdict is None:
        return "no strategy is shown to dominate"
    if verdict == "none":
        return "none of the three strategies dominates"
    return f"{METRICS[f'{verdict}_lead'].title.removeprefix('least lead of ')} dominates"


def _changes(weak: dict[str, Any], strong: dict[str, Any]) -> str:
    """Each difference that is shown, at the stronger level where both show it."""
    agreed, at_one_level = [], []
    for name, entry in strong["differences"].items():
        signs = entry["sign"], weak["differences"].get(name, {}).get("sign", 0)
        if signs[0] * signs[1] > 0:
            agreed.append(f"{METRICS[name].title} {in_words(name, entry, True)}")
        elif signs.count(0) == 1:
            shows = strong if signs[0] else weak
            size = in_words(name, shows["differences"][name], True)
            at_one_level.append(f"{METRICS[name].title} {size} with {shows['series']}")
    parts = []
    if agreed:
        level = strong["series"]
        parts.append(f"both levels show a change in {listed(agreed)}, as measured with {level}")
    if at_one_level:
        parts.append(f"at one level only, {listed(at_one_level)}")
    return "; ".join(parts) or "no common change is shown"
