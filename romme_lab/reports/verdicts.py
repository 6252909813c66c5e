"""Claims in words. A verdict has at most three sentences, and the largest effect comes first."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product

from romme_lab.reports.claims import GAMES, Claim, Claims, Effect, grouped
from romme_lab.reports.metrics import METRICS, VERBS, of_topic
from romme_lab.reports.results import Row

MOST_SENTENCES = 3
OUTCOMES = of_topic("outcome")
AS_THEY_ARE = "as they are"  # the label of rules without a suggested change
_HEDGES: dict[int | None, str] = {0: ", which may be chance"}


def verdict(
    needed: Sequence[str], wanted: Sequence[str] = (), caveats: Sequence[str] = ()
) -> list[str]:
    """Sentences from clauses, in this order. Those that are only `wanted` give way."""
    needed, wanted, caveats = (list(filter(None, part)) for part in (needed, wanted, caveats))
    room = max(0, MOST_SENTENCES - len(needed) - len(caveats))
    clauses, last = needed + wanted[:room] + caveats, MOST_SENTENCES - 1
    return [as_sentence(one) for one in (*clauses[:last], "; ".join(clauses[last:])) if one]


def compared(claims: Claims, lead_in: str = "", caveats: Sequence[str] = ()) -> list[str]:
    """The verdict on variants against a baseline, by the question's headline metric.

    It always names the largest effect, the largest the other way, measures that disagree, and
    variants whose habits never acted. `lead_in` stands before it, and `caveats` are said too.
    """
    judged = claims.differences(claims.answer.headline[0])
    if not judged:
        return verdict([_idle(claims) or "nothing was compared"])
    effects = claims.effects(judged)
    contrary = [one for one in effects if one.largest.sign != effects[0].largest.sign]
    named = effects[:1] + contrary[:1]
    first, *needed = [effect_of(claims, one) for one in named] or [_no_effect(claims, judged)]
    best = _best(claims, judged, [one.largest for one in named])
    if len({row.place for row in claims.rows}) == 1:
        needed, best = [*needed, best], ""
    wanted = [effect_of(claims, one) for one in effects if one not in named]
    if effects:
        wanted += [_unshown(claims, judged, effects[0]), _smallest(claims, effects[0]), best]
    else:
        wanted.append(_bound(judged))
    return verdict(
        [f"{lead_in}: {first}" if lead_in else first, *needed],
        wanted,
        [*_disagreement(claims, judged), _idle(claims), *caveats],
    )


def measures_differ(claims: Claims) -> bool:
    """Whether `compared` speaks of a measure beside the headline's."""
    judged = claims.differences(claims.answer.headline[0])
    return bool(judged and _disagreement(claims, judged))


def other_measures(claims: Claims, row: Row) -> str:
    """As in "its own score changes by …, and its win rate by …"."""
    first, second = (
        Claim(row, name, True) for name in OUTCOMES if name not in claims.answer.headline
    )
    return (
        f"with {name_of(claims, row.label)}, the {METRICS[first.metric].title} changes by "
        f"{first.brief}{_HEDGES.get(first.sign, '')}, and the {METRICS[second.metric].title} by "
        f"{second.brief}{_HEDGES.get(second.sign, '')}"
    )


def yes_or_no(claims: Claims) -> str:
    """Whether the variants beat their baseline."""
    signs = {claim.sign for claim in claims.differences(claims.answer.headline[0])}
    if 1 in signs:
        return "it depends" if -1 in signs else "in part" if 0 in signs else "yes"
    return "no" if -1 in signs else "undecided"


def behaviour(claims: Claims, overall: str) -> list[str]:
    """How often a player holds back, from the rows labelled `overall`, and then what moves that."""
    needed, wanted = [], []
    for metric in claims.answer.headline:
        seen, does = claims.figures(metric), METRICS[metric].title
        tables = [claim for claim in seen if claim.row.label == overall]
        if not tables:
            needed.append(f"no turn came up that could show whether the player {does}")
            continue
        most, least = _extremes(tables)
        needed.append(
            f"{place_of(claims, most.row)}, “{most.row.subject}” {does} in about {most.amount}"
        )
        often, seldom = _extremes([one for one in seen if one.row.place == most.row.place])
        if often.exceeds(seldom):
            wanted.append(
                f"there it {does} most at “{often.row.label}”, in {often.brief}, "
                f"and least at “{seldom.row.label}”, in {seldom.brief}"
            )
        if most.exceeds(least):
            wanted.append(f"{place_of(claims, least.row)}, it {does} in only {least.brief}")
    return verdict(needed, wanted)


def effect_of(claims: Claims, effect: Effect) -> str:
    """As in "“a” does worse than “b” at all 4 tables, …: by about 15 points (13 to 18)"."""
    claim, count = effect.largest, len(effect.claims)
    where = place_of(claims, claim.row)
    if count > 1:
        where = f"at {_some_of(count, effect.tables)}, most of all {where}"
    own, other = (name_of(claims, label) for label in (claim.row.label, claim.row.baseline))
    return f"{own} {_verb(claims, claim)} than {other} {where}: by about {claim.amount}"


def every_effect(claims: Claims) -> list[str]:
    """A sentence for each established effect in any metric, the largest first."""
    effects = claims.effects(claims.differences(*METRICS))
    return [as_sentence(effect_of(claims, effect)) for effect in effects]


def sentence_of(claims: Claims, row: Row) -> str:
    """One row's main figures, or its differences if it has a baseline."""
    intro = f"{name_of(claims, row.label)} {place_of(claims, row)}"
    if row.is_idle:
        return as_sentence(f"{intro}: its habits never changed a move")
    own = [Claim(row, name, bool(row.differences)) for name in row.differences or row.figures]
    parts = [
        f"{METRICS[one.metric].title} {one.brief}{_HEDGES.get(one.figure.sign, '')}"
        for one in own
        if one.metric in (*OUTCOMES, *claims.answer.headline)
    ]
    if row.baseline:
        intro += f", compared with {name_of(claims, row.baseline)}"
    return as_sentence(f"{intro}: {'; '.join(parts) or 'nothing to measure'}")


def habit_lines(claims: Claims) -> Iterator[str]:
    """How often each habit changed a move, in each variant that has it."""
    uses = [(habit, row) for row in claims.rows for habit in row.habits]
    has_variants = len({row.label for _, row in uses}) > 1
    for habit, own in grouped(uses, lambda use: use[0]).items():
        episode, parts, idle = own[0][1].episode, list[str](), list[str]()
        for label, rows in grouped((row for _, row in own), lambda row: row.label).items():
            moves = sum(row.habits[habit] for row in rows)
            games = sum(row.games or row.deals for row in rows)
            where = f" with “{label}”" if has_variants else ""
            if moves:
                unit = "" if parts else f" moves a {episode}"
                parts.append(f"{moves / games:.2g}{unit}{where}")
            else:
                idle.append(f"in {games:,} {GAMES[episode]}{where}")
        said = [f"changed {listed(parts)}"] if parts else []
        if idle:
            said.append(f"never acted {listed(idle, 'or')}")
        yield f"The habit “{habit}” {', and '.join(said)}."


def name_of(claims: Claims, label: str | None) -> str:
    if claims.answer.kind == "cards":
        return f"a dealt {label}"
    is_unchanged = claims.answer.kind == "suggestion" and label == AS_THEY_ARE
    return "the present ruleset" if is_unchanged else f"“{label}”"


def place_of(claims: Claims, row: Row) -> str:
    """As in "with 2 players under classic (jokers = 4), against the agent"."""
    rules, _, size = row.setting.rpartition(", ")
    rules = re.sub(r", (\w+ = .*)", r" (\1)", rules)
    table = f"with {size} under {rules}" if rules else f"with {size}"
    return f"{table}, {claims.series} {row.series}"


def as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def listed(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _verb(claims: Claims, claim: Claim) -> str:
    title = METRICS[claim.metric].title
    verbs = VERBS.get(claim.metric, (f"has a higher {title}", f"has a lower {title}"))
    if claims.answer.kind == "cards" and claim.metric in claims.answer.headline:
        verbs = "is worth more", "is worth less"
    return claim.worded(verbs[claim.sign < 0])


def _some_of(count: int, tables: int) -> str:
    if count < tables:
        return f"{count} of {tables} tables"
    return "both tables" if tables == 2 else f"all {tables} tables"


def _measure(claim: Claim) -> str:
    is_wins = claim.metric == "win_rate"
    return claim.worded("{games} won") if is_wins else METRICS[claim.metric].title


def _no_effect(claims: Claims, judged: list[Claim]) -> str:
    rows = [claim.row for claim in judged]
    tables = len({row.place for row in rows})
    places = {1: place_of(claims, rows[0]), 2: "at either table"}
    where = places.get(tables, f"at any of the {tables} tables")
    own = name_of(claims, rows[0].label) if len({row.label for row in rows}) == 1 else "any variant"
    return (
        f"no difference in {_measure(judged[0])} is shown between {own} and "
        f"{name_of(claims, rows[0].baseline)} {where}"
    )


def _bound(judged: list[Claim]) -> str:
    reach = max(max(-claim.estimate.low, claim.estimate.high) for claim in judged)
    if not reach:
        return f"on these deals the {METRICS[judged[0].metric].title} is exactly the same"
    step = 10 ** (math.floor(math.log10(reach)) - 1)
    labels = {claim.row.label for claim in judged}
    whose = f"for “{labels.pop()}”, " if len(labels) == 1 else ""
    return f"{whose}any difference is at most {math.ceil(reach / step) * step:,g} {judged[0].unit}"


def _unshown(claims: Claims, judged: list[Claim], effect: Effect) -> str:
    """The variants without any effect, or else the one table at which this effect is missing."""
    variants = grouped(judged, lambda claim: claim.row.label)
    silent = [label for label, own in variants.items() if not any(claim.sign for claim in own)]
    missing = [claim.row for claim in variants[effect.largest.row.label] if not claim.sign]
    names = listed([name_of(claims, label) for label in silent], "or")
    if not silent and len(missing) == 1:
        names = f"{name_of(claims, missing[0].label)} {place_of(claims, missing[0])}"
    return names and f"no difference in {_measure(judged[0])} is shown for {names}"


def _smallest(claims: Claims, effect: Effect) -> str:
    """For an effect that holds at each of several tables."""
    if not 1 < len(effect.claims) == effect.tables:
        return ""
    claim = effect.claims[-1]
    name, where = name_of(claims, claim.row.label), place_of(claims, claim.row)
    return f"for {name}, the difference is smallest {where}: about {claim.amount}"


def _best(claims: Claims, judged: list[Claim], quoted: list[Claim]) -> str:
    """The variant that did best on other deals, and how it does on these."""
    if not (stars := grouped(claims.starred, lambda row: row.label)):
        return ""
    rows, tables = max(stars.values(), key=len), len({row.place for row in claims.rows})
    best = f"on separate deals, {name_of(claims, rows[0].label)} came out best"
    if tables > 1:
        return f"{best} at {_some_of(len(rows), tables)}"
    claim = next((one for one in judged if one.row is rows[0]), None)
    if claim is None or claim in quoted:
        return best
    baseline = name_of(claims, claim.row.baseline)
    if claim.sign:
        return f"{best}, and here it {_verb(claims, claim)} than {baseline} by about {claim.amount}"
    return f"{best}, but here it is not shown to differ from {baseline}: {claim.amount}"


def _disagreement(claims: Claims, judged: list[Claim]) -> list[str]:
    """Where score, margin and wins point different ways, or only the others point anywhere."""
    metric = judged[0].metric
    others = claims.differences(*(name for name in OUTCOMES if name != metric))
    # A disagreement about the variant that the verdict begins with matters most.
    leading = [claim.row.label for claim in claims.ranked(judged)[:1]]
    ordered = sorted(claims.ranked(others), key=lambda claim: claim.row.label not in leading)
    for name, claim in product((metric, *OUTCOMES), ordered):
        if name in claim.row.differences and claim.row.differences[name].sign == -claim.sign:
            first, second = ("loses", "gains") if claim.sign > 0 else ("gains", "loses")
            return [
                f"the measures disagree: {place_of(claims, claim.row)}, "
                f"{name_of(claims, claim.row.label)} {first} in "
                f"{_measure(Claim(claim.row, name, True))} but {second} about {claim.amount}"
            ]
    shown = {claim.sign for claim in judged}
    by_sign = grouped(claims.effects(others), lambda effect: effect.largest.sign)
    news = [alike[0] for sign, alike in by_sign.items() if sign not in shown]
    return [f"by another measure, {effect_of(claims, effect)}" for effect in news]


def _idle(claims: Claims) -> str:
    variants = grouped(claims.rows, lambda row: row.label)
    names = [
        f"“{label}”" if idle == len(rows) else f"“{label}” (at {_some_of(idle, len(rows))})"
        for label, rows in variants.items()
        if (idle := sum(row.is_idle for row in rows))
    ]
    if not names:
        return ""
    return f"the habits of {listed(names)} never changed a move, so their worth was not measured"


def _extremes(rates: list[Claim]) -> tuple[Claim, Claim]:
    """By the cautious end of each interval, so that a handful of turns makes no extreme."""
    return (
        max(rates, key=lambda claim: float(claim.estimate.low)),
        min(rates, key=lambda claim: float(claim.estimate.high)),
    )
