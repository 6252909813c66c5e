"""Every message that the sources mark for translation, and the sentences of the rules."""

from babel.messages.extract import extract_from_dir

from romme_lab.rulebook.explain import SENTENCES, SOURCES, TOPICS, heading_of
from tests.support.paths import ROOT

METHODS = [("**.py", "python"), ("**.js", "javascript"), ("**.jinja", "jinja2")]


def marked_messages():
    keywords = {"tr": None, "tr_later": None}
    found = (
        message
        for package in ("romme_env", "romme_lab")
        for _, _, message, *_ in extract_from_dir(ROOT / package, METHODS, keywords=keywords)
    )
    rules = [text for texts in SENTENCES.values() for text in texts.values()]
    return list(dict.fromkeys([*found, *TOPICS, *rules, *map(heading_of, SOURCES)]))
