"""A review in words, for the terminal and the pages alike."""

from typing import Any

from romme_env.core.language import tr
from romme_lab.advice.wording import cost_in_words
from romme_lab.common.languages import points, points_within
from romme_lab.common.narration import turn_title


def review_in_words(result: dict[str, Any], is_match: bool) -> dict[str, Any]:
    return {
        "turns": [_turn(turn, is_match) for turn in result["turns"]],
        "none": tr("No turn is shown to have lost points."),
        "columns": [tr("margin"), tr("luck of the cards"), tr("own play"), tr("others' play")],
        "results": [_result(one) for one in result["results"]],
        "method": tr(
            "Points, with 95 % intervals. The margin is a score less the mean of the others'. "
            "Each turn is judged from what its player knew, by playing on as {adviser} would. "
            "Luck is what the mistakes found do not explain.",
            adviser=result["adviser"],
        ),
    }


def _turn(turn: dict[str, Any], is_match: bool) -> dict[str, Any]:
    kept = ("round", "turn", "phase", "seat", "player", "name", "hand", "table", "played", "better")
    return {key: turn[key] for key in kept} | {
        "title": turn_title(turn["round"] - 1 if is_match else None, turn["turn"]),
        "top": turn["pile"][-1:] if turn["phase"] != "play" else [],
        "verdict": tr("Missed going out")
        if turn["better_goes_out"]
        else cost_in_words(turn["loss"]),
        # Reviews that were stored before there were reasons have none.
        **{key: turn.get(key, []) for key in ("reasons", "played_reasons")},
        "loss": tr("cost {points} points", points=points_within(turn["loss"], turn["loss_ci"])),
    }


def _result(result: dict[str, Any]) -> dict[str, Any]:
    parts = [
        points_within(result[part], result[f"{part}_ci"], "+")
        if len(set(result[f"{part}_ci"])) > 1
        else points(result[part], "+")
        for part in ("luck", "own_play", "others_play")
    ]
    figures = [points(result["margin"], "+"), *parts]
    return {key: result[key] for key in ("round", "player", "name")} | {"figures": figures}
