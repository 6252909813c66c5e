"""Every message that the sources mark for translation."""

from babel.messages.extract import extract_from_dir

from tests.support.paths import ROOT

METHODS = [("**.py", "python"), ("**.js", "javascript"), ("**.jinja", "jinja2")]


def marked_messages():
    keywords = {"tr": None, "tr_later": None}
    found = (
        message
        for package in ("romme_env", "romme_lab")
        for _, _, message, *_ in extract_from_dir(ROOT / package, METHODS, keywords=keywords)
    )
    return list(dict.fromkeys(found))
