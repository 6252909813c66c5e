"""`romme advise` for the seat in the browser."""

from typing import Any

from romme_env import Game, Player
from romme_env.core.language import tr
from romme_lab.advice import advise
from romme_lab.common.languages import points, points_within

SAMPLES = 120
SHOWN = 3


def hint(game: Game, adviser: Player) -> dict[str, Any]:
    """The best turns, and the adviser's own choice wherever it ranks."""
    advice = advise(game, adviser, samples=SAMPLES)
    turns = [
        {"words": turn["steps"], "actions": turn["actions"], "reason": _reason(turn, rank)}
        for rank, turn in enumerate(advice["turns"])
        if rank < SHOWN or turn["is_own_choice"]
    ]
    method = tr(
        "Points against the mean of the others, from {samples} deals of the cards that you cannot "
        "see, with 95 % intervals. † is {adviser}'s own choice.",
        samples=SAMPLES,
        adviser=advice["player"],
    )
    return {"turns": turns, "method": method}


def _reason(turn: dict[str, Any], rank: int) -> str:
    behind = points_within(turn["behind"], turn["behind_ci"])
    if turn["goes_out"]:
        words = tr("goes out, worth {points}", points=points(turn["value"], "+"))
    elif not rank:
        words = tr("worth {points}", points=points_within(turn["value"], turn["value_ci"], "+"))
    elif turn["behind_ci"][0] > 0:
        words = tr("{points} worse", points=behind)
    else:
        words = tr("about as good: {points} worse", points=behind)
    return words + " †" * turn["is_own_choice"]
