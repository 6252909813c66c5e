"""Tournaments and odds in the form of a study's result, so that they get the same report."""

from typing import Any

from romme_env import InputError, load_rules
from romme_env.core.errors import validated
from romme_env.core.rules import with_options
from romme_lab.common.terminal import entrant_label, rules_title
from romme_lab.reports.claims import GAMES, Claim, Claims, in_words
from romme_lab.reports.results import Answer, Figure, Report, Row
from romme_lab.reports.verdicts import verdict

Data = dict[str, Any]

# A tournament's names for its players' metrics.
_KEYS = {"score": "mean_score", "margin": "margin", "win_rate": "win_rate", "rating": "rating"}


def as_report(result: Data) -> Report:
    """From what `--json` prints for a study, a tournament or odds."""
    match result.get("format"):
        case "romme-study":
            pass
        case "romme-tournament":
            answers = [_tournament(result)] if result.get("pairs") else []
            result = result | {"title": "Tournament", "questions": answers}
            result["unit"] = GAMES[result["episode"]]
        case "romme-odds":
            answers = [_odds(result)] if result.get("table") else []
            result = result | {"title": "Odds", "questions": answers}
            result |= {"games": result["hands"], "unit": "hands"}
        case _:
            raise InputError("a report needs the result of a study, a tournament or odds")
    return validated(Report, result)


def _tournament(result: Data) -> Answer:
    about = {key: result[key] for key in ("rules", "options", "seats", "episode", "deals")}
    about["setting"] = f"{rules_title(result)}, {result['seats']} seats"
    players = [
        Row(
            **about,
            label=entrant_label(one["name"], one["copies"]),
            runs=len(one.get("runs", [one])),
            figures={name: _figure(one, key) for name, key in _KEYS.items() if key in one},
        )
        for one in result["players"]
    ]
    names, leads = [one["name"] for one in result["players"]], {}
    for pair in result["pairs"]:
        lead = _figure(pair, "lead")
        lead.joint_ci = pair.get("lead_joint_ci")
        lead.sign = 0 if pair["better"] is None else 1 if pair["better"] == pair["first"] else -1
        row = Row(
            **about,
            label=f"{names[pair['first']]} over {names[pair['second']]}",
            figures={"lead": lead, "ahead_rate": _figure(pair, "ahead_rate")},
        )
        leads[pair["first"], pair["second"]] = Claim(row, "lead", False)
    nobody = in_words("no_winner_rate", _figure(result, "no_winner_rate"))
    notes = [f"{GAMES[result['episode']].capitalize()} without a winner: {nobody}."]
    if not result.get("precision_reached", True):
        notes.append(f"A precision of ±{result['precision']:g} was not reached.")
    return Answer(
        name="tournament",
        kind="tournament",
        title=f"Who plays best under {about['setting']}?",
        note=" ".join(notes),
        headline=["lead"],
        verdict="\n".join(_winner(names, players, leads)),
        summary=[pair["verdict"] for pair in result["pairs"]],
        comparisons=len(leads),
        results=players + [lead.row for lead in leads.values()],
    )


def _winner(names: list[str], players: list[Row], leads: dict[tuple[int, int], Claim]) -> list[str]:
    """The winner is the one who is shown to outscore every other."""

    def beats(own: int, other: int) -> bool:
        return leads[own, other].sign > 0 if own < other else leads[other, own].sign < 0

    def lead(own: int, other: int) -> Claim:
        return leads[min(own, other), max(own, other)]

    def standing(own: int) -> tuple[int, float]:
        beaten = sum(beats(own, other) for other in range(len(names)) if other != own)
        return beaten, players[own].figures["margin"].value or 0

    best, *others = sorted(range(len(names)), key=standing, reverse=True)
    name = f"“{names[best]}”"
    beaten = [other for other in others if beats(best, other)]
    beaten.sort(key=lambda other: -abs(lead(best, other).figure.value or 0))
    gaps = " and ".join(
        f"“{names[other]}” by about {lead(best, other).amount}"
        for other in dict.fromkeys(beaten[:1] + beaten[-1:])  # the widest and the narrowest
    )
    if rivals := [other for other in others if other not in beaten]:
        first = f"no winner is established: {name} is not shown to outscore “{names[rivals[0]]}”"
        clauses = [first, f"it does outscore {gaps}" if beaten else ""]
    else:
        everyone = "all others, among them " if len(beaten) > 2 else ""
        clauses = [f"{name} wins the tournament: it outscores {everyone}{gaps}"]
    wins = Claim(players[best], "win_rate", False)
    for metric, does in (("win_rate", "wins more {games}"), ("score", "has a better own score")):
        own = Claim(players[best], metric, False)
        if ahead := [one for one in others if Claim(players[one], metric, False).exceeds(own)]:
            clauses.append(f"the measures disagree: “{names[ahead[0]]}” {own.worded(does)}")
            break
    return verdict(clauses, [f"{name} has about {wins.amount}"])


def _odds(result: Data) -> Answer:
    rules, rows = with_options(load_rules(result["rules"]), result["options"]), []
    for one in result["table"]:
        jokers, draws = one["jokers_dealt"], one["draws"]
        rows.append(
            Row(
                setting=f"after {_counted(draws, 'draw')}" if draws else "at the deal",
                label="any hand" if jokers is None else f"{_counted(jokers, 'joker')} dealt",
                deals=one["hands"],
                rules=result["rules"],
                options=result["options"],
                figures={"opening_rate": _figure(one, "rate")},
            )
        )
    deck = f"{rules_title(result)}, with {_counted(rules.jokers, 'joker')} in the deck"
    title = f"How many hands hold an opening under {deck}?"
    answer = Answer(name="odds", kind="odds", title=title, results=rows)
    first, *later = (one for one in Claims(answer).all if one.row.label == "any hand")
    opening = f"hands of {rules.hand_size} cards hold an opening of {rules.opening_points} points"
    clauses = [f"at the deal, about {first.amount} of all {opening}"]
    clauses += [f"{claim.row.setting}, about {claim.amount} do" for claim in later[-1:]]
    answer.verdict = "\n".join(verdict(clauses))
    return answer


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def _figure(data: Data, key: str) -> Figure:
    return Figure(value=data[key], ci=data[f"{key}_ci"])
