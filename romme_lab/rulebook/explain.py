"""What `romme rules` shows, as plain data."""

from pathlib import Path
from typing import Any

from romme_env import Rules, load_rules
from romme_env.core.files import read_toml
from romme_env.core.rules import RulesLike, spell
from romme_lab.rulebook.readings import READINGS

SOURCES = read_toml(Path(__file__).with_name("sources.toml"))
TOPICS = read_toml(Path(__file__).with_name("sentences.toml"))
SENTENCES = {option: texts for topic in TOPICS.values() for option, texts in topic.items()}

# No source has a turn limit, and Pik Dame promises a bonus without naming its size.
_ALWAYS_OUR_CHOICE = {"turn_limit", "going_out_bonus"}
_SWAP_OPTIONS = {"swap_from", "set_swap", "freed_joker"}
_OPENING_POINT_OPTIONS = {
    "opening_melds",
    "opening_pickup_counts",
    "low_ace_points",
    "hand_romme_waives_opening",
}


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
    settings, idle = settings_of(rules), _without_effect(rules)
    return {
        "preset": rules.preset,
        **source_of(rules.preset),
        "options": rules.model_dump(exclude_none=True),
        "changes": rules.overrides(),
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
    text = None if value is None else (texts.get(spell(value)) or texts["N"].format(value))
    return {"value": value, "text": text, "is_choice": is_choice, "is_changed": is_changed}


def settings_of(rules: Rules) -> dict[str, Any]:
    """The options, with the two limits on players as one."""
    options = rules.model_dump()
    limits = dict.fromkeys([options.pop("min_players"), options.pop("max_players")])
    return {"players": "–".join(map(str, limits))} | options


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


def _without_effect(rules: Rules) -> set[str]:
    idle = {"joker_penalty"} if rules.scoring == "melded" else {"going_out_bonus"}
    if rules.scoring in ("drov", "dskv", "melded"):
        idle.add("hand_romme_doubles")
    if rules.table != "fixed":
        idle |= _SWAP_OPTIONS
    if not rules.opening_points:
        idle |= _OPENING_POINT_OPTIONS
    if rules.pickup == "none":
        idle |= {"last_card_pickup", "rediscard", "opening_pickup_counts"}
    if rules.final_discard == "none":
        idle.add("joker_discard")
    return idle
