"""What `romme rules` shows, as plain data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from romme_env import Rules, load_rules
from romme_env.core.files import read_toml
from romme_env.core.language import translated
from romme_env.core.options import OPTIONS, Topic
from romme_env.core.rules import RulesLike, spell, unmet_needs, why_idle
from romme_lab.rulebook.readings import READINGS

SOURCES = read_toml(Path(__file__).with_name("sources.toml"))
_LIMITS_ON_PLAYERS = ("min_players", "max_players")  # which are shown as one
TOPICS: dict[str, dict[str, Mapping[str, str]]] = {
    topic.value: {
        name: option.meanings
        for name, option in OPTIONS.items()
        if option.topic == topic and name not in _LIMITS_ON_PLAYERS
    }
    for topic in Topic
}
TOPICS[Topic.DEALING] = {"players": {"N": "A table has {} players."}, **TOPICS[Topic.DEALING]}
SENTENCES = {option: texts for topic in TOPICS.values() for option, texts in topic.items()}

# No source has a turn limit, and Pik Dame promises a bonus without naming its size.
_ALWAYS_OUR_CHOICE = {"turn_limit", "going_out_bonus"}


def list_presets() -> list[dict[str, Any]]:
    return [
        {"name": name}
        | source_of(name)
        | {"options": load_rules(name).model_dump(exclude_none=True)}
        for name in SOURCES
    ]


def explain(rules: RulesLike) -> dict[str, Any]:
    """Each option that has an effect, in a sentence, and the other choices that apply."""
    rules = load_rules(rules)
    settings, idle = settings_of(rules), {name for name in OPTIONS if unmet_needs(rules, name)}
    return {
        "preset": rules.preset,
        **source_of(rules.preset),
        "options": rules.model_dump(exclude_none=True),
        "changes": rules.overrides(),
        "idle": [
            reason
            for option in rules.overrides()
            if (reason := why_idle(rules, option, getattr(load_rules(rules.preset), option)))
        ],
        "sentences": [
            {"topic": topic, "option": option} | describe(rules, option)
            for topic, options in TOPICS.items()
            for option in options
            if settings[option] is not None and option not in idle
        ],
        "other_choices": [reading.text for reading in READINGS if reading.applies(rules)],
    }


def compare(first: RulesLike, second: RulesLike) -> list[dict[str, Any]]:
    """The options in which two rulesets differ."""
    first, second = load_rules(first), load_rules(second)
    return [
        {"option": option, "first": describe(first, option), "second": describe(second, option)}
        for option in SENTENCES
        if settings_of(first)[option] != settings_of(second)[option]
    ]


def describe(rules: Rules, option: str) -> dict[str, Any]:
    value, texts = settings_of(rules)[option], SENTENCES[option]
    is_changed = value != settings_of(load_rules(rules.preset))[option]
    is_choice = option in choices_of(rules.preset) and not is_changed and value is not None
    text = (
        None if value is None else translated(texts.get(spell(value)) or texts["N"]).format(value)
    )
    if text and option in OPTIONS and unmet_needs(rules, option):
        text = "It changes no game under these rules."
    return {"value": value, "text": text, "is_choice": is_choice, "is_changed": is_changed}


def settings_of(rules: Rules) -> dict[str, Any]:
    """The options, with the two limits on players as one."""
    options = rules.model_dump()
    limits = dict.fromkeys(map(options.pop, _LIMITS_ON_PLAYERS))
    return {"players": "–".join(map(str, limits))} | options


def title_of(preset: str) -> str:
    """Its name among players, as it would stand within a sentence."""
    return str(SOURCES[preset]["title"])


def heading_of(preset: str) -> str:
    """Its name among players, standing alone and in the present language."""
    return translated(title_of(preset).removeprefix("the "))


def source_of(preset: str) -> dict[str, Any]:
    entry = SOURCES.get(SOURCES[preset].get("base"), {}) | SOURCES[preset]
    return {key: entry.get(key) for key in ("source", "edition", "base")} | {
        "notes": list(entry.get("notes", []))
    }


def choices_of(preset: str) -> set[str]:
    """The options marked †."""
    choices = set(SOURCES[preset].get("choices", [])) | _ALWAYS_OUR_CHOICE
    if base := SOURCES[preset].get("base"):
        before, after = settings_of(load_rules(base)), settings_of(load_rules(preset))
        choices |= {option for option in choices_of(base) if before[option] == after[option]}
    return choices
