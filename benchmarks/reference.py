"""The parts of the docs that follow from the code: `python -m benchmarks.reference`."""

from pathlib import Path

from benchmarks.support.page import DOCS, grid, write
from romme_env import load_rules
from romme_env.core.options import OPTIONS, Below, Need, Setting, settings_in
from romme_env.core.rules import spell
from romme_env.players.strategies import CARD_FACTS, FACTS, MOVES
from romme_lab.rulebook.explain import SENTENCES, SOURCES, TOPICS, compare, describe, source_of
from romme_lab.rulebook.readings import READINGS


def refresh(docs: Path = DOCS) -> None:
    write(docs / "rules.md", "sources", _sources())
    write(docs / "rules.md", "presets", _presets())
    write(docs / "rules.md", "refused", _refused())
    write(docs / "rules.md", "options", _options())
    write(docs / "rules.md", "choices", _choices())
    of_cards = ", ".join(f"`{name}`" for name in FACTS if name in CARD_FACTS)
    others = ", ".join(f"`{name}`" for name in FACTS if name not in CARD_FACTS)
    write(docs / "strategies.md", "moves", _moves())
    write(docs / "strategies.md", "facts", others)
    write(docs / "strategies.md", "card-facts", of_cards)


def _moves() -> str:
    return grid(["move", "meaning"], ([f"`{name}`", text] for name, text in MOVES.items()))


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
    return grid(["preset", "source", "edition", "a variant of"], rows)


def _presets() -> str:
    names = [name for name in SOURCES if "base" not in SOURCES[name]]
    rows = ([f"`{option}`", *(_cell(name, option) for name in names)] for option in SENTENCES)
    shown = (row for row in rows if len(set(row[1:])) > 1 or "†" in row[1])
    table = grid(["option", *(f"`{name}`" for name in names)], shown)
    return f"{table}\n\nAll of them have the default of any other option."


def _refused() -> str:
    rows = (
        [_condition(Setting(name, (value,), False)), "; ".join(map(_condition, settings))]
        for name, option in OPTIONS.items()
        for value, settings in option.refuses.items()
    )
    return grid(["this", "makes no sense with any of"], rows)


def _options() -> str:
    sections = []
    for topic, options in TOPICS.items():
        rows = []
        for option, texts in options.items():
            name, needs = f"`{option}`", _needs(option)
            for value, text in texts.items():
                rows.append([name, _value(option, value), text.format("N"), needs])
                name = needs = ""
        table = grid(["option", "value", "meaning", "acts only with"], rows)
        sections.append(f"### {topic}\n\n{table}")
    return "\n\n".join(sections)


def _value(name: str, value: str) -> str:
    option = OPTIONS["max_players" if name == "players" else name]
    if option.within is None:
        return f"`{value}` (default)" if value == spell(option.default) else f"`{value}`"
    if value != "N":
        return f"`{value}`"
    least, most = option.within
    if option.default is None or name == "players":
        return f"`N` ({least} to {most:,})"
    return f"`N` ({least} to {most:,}, default {option.default})"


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
    if found["value"] is None:
        return ""
    return spell(found["value"]) + ("†" if found["is_choice"] else "")


if __name__ == "__main__":
    refresh()
