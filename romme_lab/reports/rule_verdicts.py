"""Verdicts on rules: how a ruleset plays, what a change to it does, and which change helps."""

from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.metrics import of_topic
from romme_lab.reports.verdicts import compared, effect_of, listed, name_of, place_of, verdict

ASPECTS = {"fairness": "unfairness", "skill": "skill_edge", "length": "turns"}
# Above these shares of the rounds, play has degenerated.
DEGENERATE = {
    "hand_romme_rate": (0.8, "end in a Hand-Rommé"),
    "turn_limit_rate": (0.1, "run into the turn limit"),
    "no_winner_rate": (0.3, "have no winner"),
}


def balance(claims: Claims) -> list[str]:
    """The largest change in each of fairness, skill and length, or else how the rules play."""
    if not claims.differences(*ASPECTS.values()):
        return verdict(_as_it_is(claims), caveats=[_degeneration(claims)])
    effects, unchanged = [], []
    for aspect, metric in ASPECTS.items():
        changes = claims.differences(metric)
        found = claims.effects(_of_the_stronger(claims, changes)) or claims.effects(changes)
        if found:
            effects.append(found[0])
        elif changes:
            unchanged.append(aspect)
    order = claims.ranked(effect.largest for effect in effects)
    effects.sort(key=lambda effect: order.index(effect.largest))
    rest = f"no change is shown in {listed(unchanged, 'or')}" if unchanged else ""
    return verdict([*(effect_of(claims, one) for one in effects), rest, _degeneration(claims)])


def suggestion(claims: Claims, helpful_sign: int) -> list[str]:
    """Which of the changes that were played again are confirmed."""
    signs = {claim.sign for claim in claims.differences(claims.answer.headline[0])}
    lead_in = "" if helpful_sign in signs else "no single change is confirmed to help"
    return compared(claims, lead_in, [_degeneration(claims)])


def _of_the_stronger(claims: Claims, some: list[Claim]) -> list[Claim]:
    return [claim for claim in some if claim.row.series == claims.rows[-1].series]


def _as_it_is(claims: Claims) -> list[str]:
    """The largest effect of the seat and of skill, and the length among the stronger players."""

    def largest(*metrics: str) -> list[Claim]:
        figures = claims.figures(*metrics)
        return (claims.ranked(_of_the_stronger(claims, figures)) or claims.ranked(figures))[:1]

    def where(claim: Claim) -> str:
        return f"in {name_of(claims, claim.row.label)} {place_of(claims, claim.row)}"

    fairness = "no seat is shown to have an advantage"
    for claim in largest(*of_topic("seats")):
        seat = of_topic("seats").index(claim.metric) + 1
        fairness = (
            f"seat {seat} is {'ahead of' if claim.sign > 0 else 'behind'} the others "
            f"{where(claim)}: by about {claim.amount} a round"
        )
    skill = "neither level of skill is shown to be better"
    for claim in largest("skill_edge"):
        skill = (
            f"the {'stronger' if claim.sign > 0 else 'supposedly weaker'} player is above the "
            f"average 19 times in 20 after about {Claim(claim.row, 'rounds_to_lead', False).amount}"
        )
    turns = claims.figures("turns")[-1]
    return [fairness, skill, f"a round lasts about {turns.amount} {where(turns)}"]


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
