"""Verdicts on rules: how a ruleset plays, what a change to it does, and which change helps."""

from collections.abc import Iterator
from typing import NamedTuple

from romme_lab.reports.claims import Claim, Claims, grouped
from romme_lab.reports.judging import ASPECTS, baseline_of
from romme_lab.reports.metrics import of_topic
from romme_lab.reports.results import Judgement, Row
from romme_lab.reports.verdicts import as_sentence, compared, listed, name_of, place_of, verdict

# Above these shares of the rounds, play has degenerated.
DEGENERATE = {
    "hand_romme_rate": (0.8, "end in a Hand-Rommé"),
    "turn_limit_rate": (0.1, "run into the turn limit"),
    "no_winner_rate": (0.3, "have no winner"),
}
MOST_ASIDES = 3


class Wording(NamedTuple):
    title: str  # of its line in the table
    more: str  # these two in a cell of that
    less: str
    rises: str  # these two in a sentence, where {} is the change in per cent
    falls: str


WORDINGS = {
    "turns": Wording(
        "Length of a round",
        *("longer", "shorter"),
        *("rounds get about {} % longer", "rounds get about {} % shorter"),
    ),
    "match_rounds": Wording(
        "Length of a match",
        *("longer", "shorter"),
        *("matches have about {} % more rounds", "matches have about {} % fewer rounds"),
    ),
    "first_seat_edge": Wording(
        "First seat's edge",
        *("less fair", "fairer"),
        *("it matters more who begins", "it matters less who begins"),
    ),
    "evening_win_rate": Wording(
        "Better player wins an evening",
        *("more often", "less often"),
        *("the better player wins more evenings", "the better player wins fewer evenings"),
    ),
}
# How the game is played: the smallest change worth a mention, and the words for it.
_ASIDES = {
    "opening_turn": (0.3, "players open {size:.1f} turns {way}", ("later", "earlier")),
    "never_opened_rate": (
        0.02,
        "{after:.0%} of the players never open instead of {before:.0%}",
        (),
    ),
    **{
        name: (0.03, f"{{after:.0%}} of the rounds {words} instead of {{before:.0%}}", ())
        for name, (_, words) in DEGENERATE.items()
    },
}


def balance(claims: Claims) -> list[str]:
    """What was changed, what that does, how play differs, and whether the levels agree."""
    if not claims.answer.judgements:
        return verdict(_as_it_is(claims), caveats=[_degeneration(claims)])
    asides, degenerate = list(_asides(claims))[:MOST_ASIDES], _degeneration(claims)
    return [
        _what_changed(claims),
        " ".join(map(as_sentence, _headline(claims))),
        *([f"Also: {'; '.join(asides)}."] if asides else []),
        *map(as_sentence, filter(None, (_agreement(claims), degenerate))),
    ]


def suggestion(claims: Claims, helpful_sign: int) -> list[str]:
    """Which of the changes that were played again are confirmed."""
    signs = {claim.sign for claim in claims.differences(claims.answer.headline[0])}
    lead_in = "" if helpful_sign in signs else "no single change is confirmed to help"
    return compared(claims, lead_in, [_degeneration(claims)])


def row_of(claims: Claims, judgement: Judgement) -> Row:
    key = (judgement.setting, judgement.series), judgement.label
    return next(row for row in claims.rows if (row.place, row.label) == key)


def variants(claims: Claims) -> dict[tuple[str, str], list[Judgement]]:
    """By setting and label."""
    return grouped(claims.answer.judgements, lambda one: (one.setting, one.label))


def _what_changed(claims: Claims) -> str:
    rows = [row_of(claims, own[0]) for own in variants(claims).values()]
    changes = list(dict.fromkeys(" · ".join(row.changes) for row in rows))
    if not all(changes):
        return f"Each ruleset is compared with {listed([*{f'“{r.baseline}”': 0 for r in rows}])}."
    if len(changes) == 1:
        return f"You changed: {changes[0]}."
    return f"You tried, each by itself: {'; '.join(changes)}."


def _headline(claims: Claims) -> Iterator[str]:
    """The largest change in each metric and direction, and then the aspects without one."""
    judgements = claims.answer.judgements
    changed = [one for one in judgements if one.outcome == "changed"]
    for alike in grouped(changed, lambda one: (one.metric, one.direction)).values():
        strong = [one for one in alike if one.series == claims.rows[-1].series]
        largest = max(strong or alike, key=lambda one: abs(_difference(claims, one)))
        row, wording = row_of(claims, largest), WORDINGS[largest.metric]
        before = baseline_of(claims, row).figures[largest.metric].value or 1
        words = wording.rises if largest.direction > 0 else wording.falls
        yield _where(claims, row) + words.format(
            round(abs(100 * _difference(claims, largest) / before))
        )
    outcomes = {
        aspect: {one.outcome for one in judgements if one.aspect == aspect} for aspect in ASPECTS
    }
    if same := [one for one in ASPECTS if outcomes[one] == {"practically the same"}]:
        yield f"{listed(same)} {'stays' if len(same) == 1 else 'stay'} practically the same"
    if undecided := [
        one for one in ASPECTS if outcomes[one] & {"changed", "undecided"} == {"undecided"}
    ]:
        yield f"these deals do not decide whether {listed(undecided, 'or')} changes"


def _difference(claims: Claims, judgement: Judgement) -> float:
    return row_of(claims, judgement).differences[judgement.metric].value or 0


def _where(claims: Claims, row: Row) -> str:
    """As in "with no jokers, among casual players, ". What goes without saying is left out."""
    settings, labels = map(set, zip(*variants(claims), strict=True))
    parts = []
    if len(labels) > 1:
        parts.append(f"with {listed(row.changes)}" if row.changes else f"under “{row.label}”")
    if len(settings) > 1:
        parts.append(f"at “{row.setting}”")
    if row.series != claims.rows[-1].series:
        parts.append(f"among {row.level}")
    return "".join(f"{part}, " for part in parts)


def _asides(claims: Claims) -> Iterator[str]:
    """The clearest changes in how the game is played, under the variant that has the clearest."""

    def weight(claim: Claim) -> tuple[bool, float]:
        size = abs(claim.figure.value or 0) / _ASIDES[claim.metric][0]
        return claim.row.series == claims.rows[-1].series, size

    clear = [one for one in claims.differences(*_ASIDES) if one.sign and weight(one)[1] >= 1]
    clear.sort(key=weight, reverse=True)
    for number, claim in enumerate(one for one in clear if one.row is clear[0].row):
        _, words, ways = _ASIDES[claim.metric]
        rows = baseline_of(claims, claim.row), claim.row
        before, after = (row.figures[claim.metric].value or 0 for row in rows)
        way = ways[claim.sign < 0] if ways else ""
        text = words.format(before=before, after=after, size=abs(after - before), way=way)
        yield ("" if number else _where(claims, claim.row)) + text.replace("%", " %")


def _agreement(claims: Claims) -> str:
    """An outcome that is undecided at one level is no disagreement."""
    pairs = grouped(claims.answer.judgements, lambda one: (one.setting, one.label, one.metric))
    differing, are_alike = set[str](), True
    for weak, strong in (pair for pair in pairs.values() if len(pair) == 2):
        said = [(one.outcome, one.outcome == "changed" and one.direction) for one in (weak, strong)]
        are_alike &= said[0] == said[1]
        if said[0] != said[1] and "undecided" not in (weak.outcome, strong.outcome):
            differing.add(weak.aspect)
    both = listed(list(dict.fromkeys(row.level for row in claims.rows)))
    both = both.replace("casual players and", "casual and")
    if differing:
        return f"{both} differ on {listed([one for one in ASPECTS if one in differing])}"
    return f"{both} agree on all of this" if are_alike else f"{both} are not shown to differ"


def _of_the_stronger(claims: Claims, some: list[Claim]) -> list[Claim]:
    return [claim for claim in some if claim.row.series == claims.rows[-1].series]


def _as_it_is(claims: Claims) -> list[str]:
    """The largest effect of the seat, and an evening and a round among the stronger players."""

    def where(claim: Claim) -> str:
        return f"in {name_of(claims, claim.row.label)} {place_of(claims, claim.row)}"

    seats, fairness = claims.figures(*of_topic("seats")), "no seat is shown to have an advantage"
    for claim in (claims.ranked(_of_the_stronger(claims, seats)) or claims.ranked(seats))[:1]:
        seat = of_topic("seats").index(claim.metric) + 1
        fairness = (
            f"seat {seat} is {'ahead of' if claim.sign > 0 else 'behind'} the others "
            f"{where(claim)}: by about {claim.amount} a round"
        )
    evening, turns = (claims.figures(name)[-1] for name in ("evening_win_rate", "turns"))
    better, worse = evening.row.series, claims.rows[0].series
    return [
        fairness,
        f"at a table of “{worse}”, one “{better}” wins about {evening.amount}",
        f"a round lasts about {turns.amount} {where(turns)}",
    ]


def _degeneration(claims: Claims) -> str:
    found = [
        claim
        for claim in claims.figures(*DEGENERATE)
        if (claim.figure.value or 0) > DEGENERATE[claim.metric][0]
    ]
    if not found:
        return ""
    worst = max(found, key=lambda claim: claim.figure.value or 0)
    names = list(dict.fromkeys(name_of(claims, claim.row.label) for claim in found))
    return (
        f"play degenerates under {listed(names)}, where up to "
        f"{worst.brief} of the rounds {DEGENERATE[worst.metric][1]}"
    )
