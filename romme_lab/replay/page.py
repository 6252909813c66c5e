"""One HTML file that needs nothing else: no server, font or picture."""

from typing import Any

from romme_env.core.errors import whole_number
from romme_lab.common.languages import speaking
from romme_lab.common.terminal import rules_title
from romme_lab.pages.rendering import render_page
from romme_lab.replay.steps import keep_to, read_game
from romme_lab.review.report import review_in_words


def replay_page(
    record: dict[str, Any],
    seat: int | None = None,
    *,
    review: dict[str, Any] | None = None,
    language: str = "en",
) -> str:
    """Makes the page of a record.

    Args:
        record: A round or a match, as `record()` gives it.
        seat: The page then holds only what this player knew. By default all hands are open.
        review: What `review(record)` gave, to show beside the moves.
        language: "en" or "de".

    Returns:
        The HTML.

    Raises:
        InputError: The record does not replay, or has no such seat.
    """
    with speaking(language):
        game = read_game(record)
        game["review"] = review and review_in_words(review, bool(game["sheet"]["goal"]))
        if seat is not None:
            seat = whole_number("seat", seat, 0, len(game["players"]) - 1)
            keep_to(game, seat)
        return render_page(
            "replay/page.html.jinja",
            game=game,
            names=game["players"],
            title=rules_title(game),
            seat=seat,
        )
