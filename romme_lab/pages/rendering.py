"""Pages as one HTML text each, which needs nothing else: no script, font or picture."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from romme_env import Rules
from romme_env.core.language import tr
from romme_lab.common.languages import catalogue, court_letters, present_language

_LAB = Path(__file__).parent.parent
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"


def render_page(template: str, policy: str = POLICY, **values: Any) -> str:
    """In the present language. A template is named by its path in this package."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_LAB), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    language = present_language()
    texts = {message.id: message.string for message in catalogue(language) if message.id}
    return pages.get_template(template).render(
        tr=tr,
        source=lambda name: Markup((_LAB / name).read_text("utf-8")),
        policy=policy,
        language=language,
        wording={"texts": texts, "courts": court_letters()},
        **values,
    )


def pile_of(rules: Rules) -> dict[str, bool]:
    """How a page shows the pile."""
    return {
        "hasPile": rules.final_discard != "none",
        "showsWholePile": rules.pickup == "whole_pile",
    }
