"""The form for a new game: what it offers, and the game that a filled-in one asks for."""

import warnings
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents.levels import LEVELS
from romme_env import InputError, Rules, load_rules
from romme_env.core.cards import MAX_SEATS
from romme_env.core.errors import one_of, printable
from romme_env.core.files import read_json
from romme_env.core.language import tr, tr_later
from romme_env.core.rules import PRESETS, spell, unmet_needs
from romme_lab.common.narration import YOU
from romme_lab.rulebook.explain import SOURCES, heading_of
from romme_lab.table.party import Party

MOST_SAVED_GAMES, MOST_FILES_READ = 20, 200

HOUSE_RULES: dict[str, tuple[str, list[Any]]] = {
    "opening_points": (tr_later("Points to open"), [0, 30, 40, 51]),
    "hand_size": (tr_later("Cards dealt"), [10, 12, 13, 14]),
    "jokers": (tr_later("Jokers in the deck"), [0, 2, 4, 6]),
    "joker_limit": (tr_later("Jokers in a meld"), ["any", "half", "one"]),
    "wrap": (tr_later("K-A-2 is a run"), [True, False]),
    "knocking": (tr_later("Knocking"), ["never", "anyone", "opened"]),
    "hand_romme_doubles": (tr_later("A Hand-Rommé counts double"), [True, False]),
}
_VALUES = {
    "true": tr_later("yes"),
    "false": tr_later("no"),
    "any": tr_later("any number"),
    "half": tr_later("at most half"),
    "one": tr_later("only one"),
    "minority": tr_later("less than half"),
    "two_naturals": tr_later("beside two real cards"),
    "two_with_three": tr_later("one, or two beside three real cards"),
    "never": tr_later("no"),
    "anyone": tr_later("anyone may"),
    "opened": tr_later("after the opening"),
}
_LEVELS = (
    tr_later("Level 1: a beginner"),
    tr_later("Level 2: a casual player"),
    tr_later("Level 3: a regular"),
    tr_later("Level 4: a strong player"),
    tr_later("Level 5: the strongest"),
)


class NewGame(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    opponents: list[str] = Field(min_length=1, max_length=MAX_SEATS - 1)
    rules: str  # a preset, or empty for the rules of the present game
    options: dict[str, bool | int | str] = {}
    episode: Literal["round", "match"] = "round"

    def party(self, present: Rules) -> Party:
        for option in self.options:
            one_of("house rule", option, list(HOUSE_RULES))
        base = load_rules(one_of("preset", self.rules, PRESETS)) if self.rules else present
        opponents = [one_of("level", name, list(LEVELS)) for name in self.opponents]
        with warnings.catch_warnings(action="ignore"):  # of a house rule that another makes idle
            rules = load_rules(base, **self.options)
        return Party.new(opponents, rules, len(opponents) + 1, self.episode)


def choices(present: Rules, folder: Path, in_play: Path) -> dict[str, Any]:
    presets = [_ruleset(name, heading_of(name), load_rules(name)) for name in SOURCES]
    own = [_ruleset("", tr("As in this game"), present)] if present.overrides() else []
    return {
        "levels": [[name, tr(label)] for name, label in zip(LEVELS, _LEVELS, strict=True)],
        "rulesets": own + presets,
        "present": "" if own else present.preset,
        "saved": [game for game in saved_games(folder) if game["file"] != in_play.name],
    }


def saved_games(folder: Path) -> list[dict[str, str]]:
    """The person's own records in this folder, the newest first."""
    found, changed = list[dict[str, str]](), dict[Path, float]()
    for path in folder.glob("*.json"):
        with suppress(OSError):
            changed |= {path: path.stat().st_mtime} if path.is_file() else {}
    for path in sorted(changed, key=changed.__getitem__, reverse=True)[:MOST_FILES_READ]:
        with suppress(InputError, OSError, LookupError, TypeError, AttributeError, ValueError):
            record = read_json(path)
            opponents = list(record["players"])
            opponents.remove(YOU)
            label = tr(
                "{rules} against {opponents}, {time}",
                rules=heading_of(record.get("rounds", [record])[0]["rules"]),
                opponents=printable(", ".join(opponents)),
                time=datetime.fromtimestamp(changed[path]).isoformat(" ", "minutes"),
            )
            found.append({"file": path.name, "label": label})
        if len(found) == MOST_SAVED_GAMES:
            break
    return found


def _ruleset(name: str, title: str, rules: Rules) -> dict[str, Any]:
    house_rules = [
        {
            "option": option,
            "label": tr(label),
            "value": getattr(rules, option),
            "values": [
                [value, tr(_VALUES[spell(value)]) if spell(value) in _VALUES else str(value)]
                for value in sorted({*values, getattr(rules, option)})
                if _allows(rules, option, value)
            ],
        }
        for option, (label, values) in HOUSE_RULES.items()
        if not unmet_needs(rules, option)
    ]
    return {
        "name": name,
        "title": title,
        "opponents": list(range(rules.min_players - 1, rules.max_players)),
        "houseRules": [rule for rule in house_rules if len(rule["values"]) > 1],
    }


def _allows(rules: Rules, option: str, value: Any) -> bool:
    with warnings.catch_warnings(action="ignore"), suppress(InputError):
        return bool(load_rules(rules, **{option: value}))
    return False
