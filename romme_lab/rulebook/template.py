"""A rules file to start from, with every option explained."""

import json
import textwrap
from collections.abc import Iterator

from romme_env import Rules
from romme_env.core.options import OPTIONS, Topic
from romme_env.core.rules import FILE_VERSION, unmet_needs

WIDTH = 96


def template(rules: Rules) -> str:
    lines = [
        "# House rules. To change an option, remove the # before its name and set its value.",
        f"version = {FILE_VERSION}",
        f'extends = "{rules.preset}"',
    ]
    for topic in Topic:
        lines += ["", f"## {topic.value}"]
        for name in (name for name, option in OPTIONS.items() if option.topic == topic):
            lines += ["", *_explained(rules, name), _setting(rules, name)]
    return "\n".join(lines) + "\n"


def _explained(rules: Rules, name: str) -> Iterator[str]:
    option = OPTIONS[name]
    for value, meaning in option.meanings.items():
        if value == "N" and option.within:
            value = "N, from {} to {}".format(*option.within)
        text = f"{json.dumps(value) if option.choices else value}: {meaning.format('N')}"
        yield textwrap.fill(text, WIDTH, initial_indent="#   ", subsequent_indent="#     ")
    if unmet_needs(rules, name):
        yield "#   Alone, it changes no game under these rules."


def _setting(rules: Rules, name: str) -> str:
    value = getattr(rules, name)
    if value is None:  # it is unset, and this is only an example
        return f"# {name} = {OPTIONS[name].unit}"
    return f"{'' if name in rules.overrides() else '# '}{name} = {json.dumps(value)}"
