"""A ruleset's balance, in the words of a rules committee."""

from typing import Any

from romme_lab.reports.metrics import in_words, listed, number

Result = dict[str, Any]

# Above these shares of the rounds, play has degenerated.
DEGENERATE = {
    "hand_romme_rate": (0.8, "end in a Hand-Rommé"),
    "turn_limit_rate": (0.1, "run into the turn limit"),
    "no_winner_rate": (0.3, "have no winner"),
}
CHANGES = {
    "unfairness": ("less fair", "fairer", "fairness"),
    "skill_edge": ("more a game of skill", "more a game of luck", "skill"),
    "turns": ("longer", "shorter", "length"),
}


def judgement(result: Result, baseline: Result | None) -> list[str]:
    """A headline, and then its grounds."""
    where = f"{result['label']} ({result['setting']}, played by {result['series']})"
    degenerates = degeneration(result)
    if baseline is None:
        return [f"{where}. {_fairness(result)} {_skill(result)} {_length(result)} {degenerates}"]
    return [
        f"{where} {headline(result)}. {degenerates}",
        f"Fairness: {_change(result, baseline, 'unfairness', 'unfairness')} {_fairness(result)}",
        f"Skill: {_change(result, baseline, 'skill_edge', 'the edge of skill')} {_skill(result)}",
        f"Length: {_change(result, baseline, 'turns', 'a round')} "
        + _change(result, baseline, "hand_romme_rate", "The share of Hand-Rommés"),
    ]


def headline(result: Result) -> str:
    signs = {name: direction(result["differences"].get(name)) for name in CHANGES}
    shown = listed([CHANGES[name][sign < 0] for name, sign in signs.items() if sign])
    unshown = " or ".join(CHANGES[name][2] for name, sign in signs.items() if not sign)
    if not shown:
        return f"shows no change in {unshown} against {result['baseline']}"
    return f"is {shown} than {result['baseline']}" + f", with no change shown in {unshown}" * bool(
        unshown
    )


def direction(entry: Result | None) -> int:
    """By its own 95 % interval, since these few measures were chosen beforehand."""
    low, high = entry["ci"] if entry else (None, None)
    return 0 if low is None or high is None else (low > 0) - (high < 0)


def degeneration(result: Result) -> str:
    figures = result["figures"]
    found = [
        f"{in_words(name, figures[name])} of the rounds {words}"
        for name, (most, words) in DEGENERATE.items()
        if name in figures and figures[name]["value"] > most
    ]
    return f"Play degenerates: {listed(found)}." if found else "Play does not degenerate."


def plainly(name: str, entry: Result, is_difference: bool = False) -> str:
    return in_words(name, {"value": entry["value"], "ci": entry["ci"]}, is_difference)


def _change(result: Result, baseline: Result, name: str, subject: str) -> str:
    if name not in result["differences"]:
        return ""
    before, after = (number(name, one["figures"][name]["value"]) for one in (baseline, result))
    change = plainly(name, result["differences"][name], True)
    return f"{subject} goes from {before} to {after}, by {change}."


def _fairness(result: Result) -> str:
    figures, seats = result["figures"], range(1, result["seats"] + 1)
    margins = [
        f"seat {seat} {plainly('margin', figures[f'seat_{seat}_margin'], True)}" for seat in seats
    ]
    text = f"A round's margin is for {listed(margins)}."
    wins = [figures[f"seat_{seat}_win_rate"]["value"] for seat in seats]
    best = max(seats, key=lambda seat: figures[f"seat_{seat}_margin"]["value"])
    most = figures[f"seat_{wins.index(max(wins)) + 1}_win_rate"]
    if most["ci"][0] > figures[f"seat_{best}_win_rate"]["ci"][1]:
        text += f" Margin and wins disagree: seat {wins.index(max(wins)) + 1} wins most often."
    edges = {name: one for name, one in figures.items() if name.endswith("match_edge")}
    shown = [f"seat {name[5]} {plainly(name, one)}" for name, one in edges.items() if one["sign"]]
    if shown:
        return f"{text} Over a match, wins still differ from an even share: {listed(shown)}."
    if edges:
        name, widest = max(
            ((name, abs(end)) for name, one in edges.items() for end in one["ci"]),
            key=lambda pair: pair[1],
        )
        bound = f"{number(name, widest)[1:]} percentage points"
        text += f" Over a match no seat's edge is shown, and none is above {bound}."
    return text


def _skill(result: Result) -> str:
    figures = result["figures"]
    if not (sign := direction(figures.get("skill_edge"))):
        return "Neither level of skill is shown to be better."
    who = "stronger" if sign > 0 else "supposedly weaker"
    rounds = in_words("rounds_to_lead", figures["rounds_to_lead"])
    return f"The {who} player leads 19 times in 20 after {rounds}."


def _length(result: Result) -> str:
    figures = result["figures"]
    return (
        f"A round lasts {in_words('turns', figures['turns'])}, and "
        f"{in_words('hand_romme_rate', figures['hand_romme_rate'])} end in a Hand-Rommé."
    )
