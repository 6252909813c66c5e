"""The figures of a turn in words, for the terminal and the pages alike."""

from typing import Any

from romme_env.core.language import tr
from romme_lab.common.languages import points, points_within


def standing_in_words(turn: dict[str, Any], is_first: bool) -> str:
    """How the turn compares with the first one."""
    if is_first:
        return tr("Best, but a close call") if turn["is_close"] else tr("Best")
    return tr("About as good") if turn["is_close"] else cost_in_words(turn["behind"])


def cost_in_words(loss: float) -> str:
    count = max(round(loss), 1)
    return (
        tr("About 1 point worse") if count == 1 else tr("About {count} points worse", count=count)
    )


def figures_in_words(turn: dict[str, Any], is_first: bool) -> str:
    worth = tr("worth {points}", points=points_within(turn["value"], turn["value_ci"], "+"))
    if is_first:
        return worth
    return tr(
        "worth {points}, behind the first by {behind}",
        points=points(turn["value"], "+"),
        behind=points_within(turn["behind"], turn["behind_ci"]),
    )


def method_in_words(adviser: str, samples: int) -> str:
    return tr(
        "Points against the mean of the others, with 95 % intervals, from {samples} deals of the "
        "cards that you cannot see. The own move of {adviser} comes first unless another is "
        "clearly better. An out is an unseen card that would join a meld.",
        samples=samples,
        adviser=adviser,
    )
