"""The generated parts of docs/rules.md: `python -m romme_lab.rulebook.page docs/rules.md`."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from romme_env import load_rules
from romme_env.core.options import OPTIONS, Below, Need, Setting, settings_in
from romme_env.core.rules import spell
from romme_lab.rulebook.explain import SENTENCES, SOURCES, TOPICS, compare, describe, source_of
from romme_lab.rulebook.readings import READINGS


def refreshed(page: str) -> str:
    """Rewrites what stands between each `<!-- generated: NAME -->` and `<!-- end -->`."""
    parts = {
        "sources": _sources,
        "presets": _presets,
        "refused": _refused,
        "options": _options,
        "choices": _choices,
    }
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{parts[found[2]]()}\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def _sources() -> str:
    rows = []
    for name in SOURCES:
        entry, changes = source_of(name), ""
        if entry["base"]:
            listed = compare(entry["base"], name)
            changes = f"`{entry['base']}` with " + ", ".join(
                f"`{change['option']}` = {_cell(name, change['option'])}" for change in listed
            )
        rows.append([f"`{name}`", entry["source"], entry["edition"] or "", changes])
    return _table(["preset", "source", "edition", "a variant of"], rows)


def _presets() -> str:
    names = [name for name in SOURCES if "base" not in SOURCES[name]]
    rows = ([f"`{option}`", *(_cell(name, option) for name in names)] for option in SENTENCES)
    return _table(["option", *(f"`{name}`" for name in names)], rows)


def _refused() -> str:
    rows = (
        [_condition(Setting(name, (value,), False)), "; ".join(map(_condition, settings))]
        for name, option in OPTIONS.items()
        for value, settings in option.refuses.items()
    )
    return _table(["this", "makes no sense with any of"], rows)


def _options() -> str:
    sections = []
    for topic, options in TOPICS.items():
        rows = []
        for option, texts in options.items():
            name, needs = f"`{option}`", _needs(option)
            for value, text in texts.items():
                rows.append([name, _value(option, value), text.format("N"), needs])
                name = needs = ""
        table = _table(["option", "value", "meaning", "acts only with"], rows)
        sections.append(f"### {topic}\n\n{table}")
    return "\n\n".join(sections)


def _value(name: str, value: str) -> str:
    option = OPTIONS["max_players" if name == "players" else name]
    if option.within is None:
        return f"`{value}`" + " (default)" * (value == spell(option.default))
    if value != "N":
        return f"`{value}`"
    has_default = option.default is not None and name != "players"
    least, most = option.within
    return f"`N` ({least} to {most:,}{f', default {option.default}' * has_default})"


def _needs(name: str) -> str:
    return "; ".join(map(_condition, OPTIONS[name].needs if name in OPTIONS else ()))


def _condition(need: Need) -> str:
    return " or ".join(
        f"`{one.option}` < `{one.other}`"
        if isinstance(one, Below)
        else f"`{one.option}` {'≠' if one.is_negated else '='} {', '.join(map(spell, one.values))}"
        for one in settings_in(need)
    )


def _choices() -> str:
    return "\n".join(f"- {reading.text}" for reading in READINGS)


def _cell(preset: str, option: str) -> str:
    found = describe(load_rules(preset), option)
    return "" if found["value"] is None else spell(found["value"]) + "†" * found["is_choice"]


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headers, ["---"] * len(headers), *rows])


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
