"""One HTML file that needs nothing else: no server, font or picture."""

from pathlib import Path
from typing import Any

import jinja2

from romme_env.core.errors import whole_number
from romme_lab.common.terminal import rules_title
from romme_lab.replay.steps import read_game

_FOLDER = Path(__file__).parent


def replay_page(record: dict[str, Any], seat: int | None = None) -> str:
    """The page opens on this player's view, or with all hands open."""
    game = read_game(record)
    if seat is not None:
        seat = whole_number("seat", seat, 0, len(game["players"]) - 1)
    template, style, script = (
        (_FOLDER / name).read_text("utf-8") for name in ("page.html.jinja", "page.css", "page.js")
    )
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.from_string(template).render(
        game=game, title=rules_title(game), seat=seat, style=style, script=script
    )
