"""Messages in the language of the person at the table. It is English unless somebody sets one."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations

_ENGLISH = NullTranslations()
_translations = ContextVar("translations", default=_ENGLISH)


def tr(message: str, /, **values: object) -> str:
    """The message in the present language, with its `{fields}` filled in."""
    return translated(message).format(**values)


def translated(message: str) -> str:
    return _translations.get().gettext(message)


def tr_later(message: str) -> str:
    """Marks a message of a table for the catalogue. Whoever shows it calls `tr`."""
    return message


@contextmanager
def translating(translations: NullTranslations) -> Iterator[None]:
    token = _translations.set(translations)
    try:
        yield
    finally:
        _translations.reset(token)
