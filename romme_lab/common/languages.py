"""English and German. The catalogue is read from its `.po` file, so that nothing is built."""

import io
from contextlib import AbstractContextManager
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.numbers import format_decimal

from romme_env.core.errors import one_of
from romme_env.core.language import tr, translating

LANGUAGES = ("en", "de")


def speaking(language: str) -> AbstractContextManager[None]:
    """Within it, `tr` gives this language."""
    return translating(_translations(one_of("language", language, LANGUAGES)))


def present_language() -> str:
    return tr("en")


@cache
def catalogue(language: str) -> Catalog:
    if language == "en":
        return Catalog()
    with Path(__file__).with_name(f"{language}.po").open("rb") as file:
        return pofile.read_po(file)


def court_letters() -> dict[str, str]:
    """Cards keep their plain names in all text, and get these letters when they are shown."""
    return {"J": tr("J"), "Q": tr("Q")}


def points(value: float, sign: str = "") -> str:
    return format_decimal(round(value, 1) + 0.0, f"{sign}0.0;−0.0", locale=present_language())


def points_within(value: float, interval: list[float], sign: str = "") -> str:
    low, high = (points(end, sign) for end in interval)
    return tr("{value} [{low}, {high}]", value=points(value, sign), low=low, high=high)


@cache
def _translations(language: str) -> NullTranslations:
    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalogue(language))
    compiled.seek(0)
    return GNUTranslations(compiled)
