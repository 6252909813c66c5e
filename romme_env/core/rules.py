"""A ruleset: one checked, frozen object, made from a preset or a file and any overrides."""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)

from romme_env.core.errors import InputError, quoted, unknown, validated, whole_number
from romme_env.core.files import check_version, naming, read_toml
from romme_env.engine.cards import JOKER, PACKS
from romme_env.engine.compiler.record import Array
from romme_env.engine.declaring import Below, Need, Option, settings_in
from romme_env.engine.observe.rule_inputs import BEYOND_PLAIN
from romme_env.engine.options import OPTIONS, Options

FILE_VERSION = 1
DEFAULT_PRESET = "classic"
_PRESET_FOLDER = Path(__file__).parent / "rulesets"
PRESETS = tuple(sorted(path.stem for path in _PRESET_FOLDER.glob("*.toml")))
_MATCH_ENDS = ("match_rounds", "match_target")  # giving only one clears the other
_PLAIN_LETTERS = str.maketrans({"ä": "ae", "é": "e", "_": "-", " ": "-"})


def _field(option: Option) -> tuple[Any, Any]:
    if option.choices:
        return Literal[tuple(option.choices)], option.default
    if option.within is None:
        return bool, option.default
    least, most = option.within
    return int | None if option.default is None else int, Field(option.default, ge=least, le=most)


if TYPE_CHECKING:

    class _Options(BaseModel):
        def __getattr__(self, option: str) -> Any: ...

else:
    _Options = create_model("_Options", **{name: _field(one) for name, one in OPTIONS.items()})


class Rules(_Options):
    """Every option of a game of Rommé; docs/rules.md explains them. Made by `load_rules`."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    preset: str = Field(exclude=True)  # the preset that these rules started from

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        conflicts = [
            " makes no sense with ".join(f"{name} = {spell(getattr(self, name))}" for name in pair)
            for pair in _conflicts(self)
        ]
        if conflicts:
            raise InputError("; ".join(conflicts))
        self.seats(self.min_players)
        return self

    def seats(self, players: int | None = None) -> int:
        """How many of so many `players` take part in a round. The default is the fewest allowed.

        Raises `InputError` if the rules do not allow so many.
        """
        players = self.min_players if players is None else players
        what = f"players under {self.preset}"
        players = whole_number(what, players, self.min_players, self.max_players)
        seats = playing(self, players)
        check_deal(self, seats)
        return seats

    def overrides(self) -> dict[str, Any]:
        """What `load_rules` needs to make these rules of their preset."""
        base = load_rules(self.preset)
        changed = {name for name in OPTIONS if getattr(self, name) != getattr(base, name)}
        if changed.intersection(_MATCH_ENDS):
            changed.update(_MATCH_ENDS)
        return self.model_dump(include=changed, exclude_none=True)


RulesLike: TypeAlias = str | os.PathLike[str] | Rules


def load_rules(rules: RulesLike = DEFAULT_PRESET, /, **overrides: Any) -> Rules:
    """Reads `rules`, a preset's name or a TOML file, and changes the options in `overrides`.

    >>> load_rules("drov", jokers=4)

    Raises `InputError` for an unknown name, a value out of range, or options that conflict.
    """
    if not isinstance(rules, Rules | str | os.PathLike):
        raise InputError(f"rules must be a preset's name or a file, not {quoted(rules)}")
    base, written = (rules, {}) if isinstance(rules, Rules) else _load(os.fspath(rules))
    if not overrides and not written:
        return base
    with naming(rules) if written else nullcontext():
        loaded = with_options(base, written)
    loaded = with_options(loaded, overrides)
    for option in [option for option in OPTIONS if option in written or option in overrides]:
        if reason := why_idle(loaded, option, getattr(base, option)):
            warnings.warn(reason, stacklevel=2)
    return loaded


def load_preset(name: object) -> Rules:
    typed = unicodedata.normalize("NFC", name) if isinstance(name, str) else ""
    plain = typed.strip().lower().translate(_PLAIN_LETTERS)
    if plain not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return _preset(plain)


def stored_options(rules: Rules) -> dict[str, Any]:
    """Without house rules that neither these rules nor their preset use, so files stay alike."""
    preset = load_preset(rules.preset)
    unused = {
        name
        for name in OPTIONS.keys() & BEYOND_PLAIN
        if getattr(rules, name) == OPTIONS[name].default == getattr(preset, name)
    }
    return rules.model_dump(exclude=unused)


def playing(rules: Rules, players: int) -> int:
    return players - 1 if rules.dealer_sits_out and players >= 4 else players


def right_of_dealer(rules: Rules, players: int) -> int:
    """Seat 0 begins. The dealer has that seat, or else is the last player, with a seat or not."""
    return players - 1 if rules.start == "dealer_extra_card" else players - 2


def table_sizes(rules: Rules) -> dict[int, int]:
    """For each number of seats that a round can have, the fewest players who make it."""
    counts = range(rules.max_players, rules.min_players - 1, -1)
    return {playing(rules, players): players for players in counts}


def full_deck(rules: Rules) -> Array:
    """The copies of each card."""
    return np.array([PACKS] * JOKER + [rules.jokers])


def deck_size(rules: Rules) -> int:
    return int(full_deck(rules).sum())


def check_deal(rules: Rules, seats: int) -> None:
    if seats * rules.hand_size + (rules.start != "draw") >= deck_size(rules):
        raise InputError(
            f"hand_size = {rules.hand_size} with {seats} players and "
            f"jokers = {rules.jokers} leaves no stock"
        )


def spell(value: object) -> str:
    """An option's value as rules files write it, without quotes."""
    return str(value).lower()


@lru_cache(maxsize=256)
def engine_values(rules: Rules) -> Any:
    """The options for engine functions that run as Python, where narrow numbers would overflow."""
    values: dict[str, Any] = {name: getattr(rules, name) or 0 for name in OPTIONS}
    choices = {name: one.choices[values[name]] for name, one in OPTIONS.items() if one.choices}
    return SimpleNamespace(**values | choices)


@lru_cache(maxsize=256)
def engine_options(rules: Rules) -> Array:
    options = Options.zeros()
    for name, value in vars(engine_values(rules)).items():
        options[name] = value
    return options


def unmet_needs(rules: Rules, option: str) -> list[Need]:
    """Why the option changes no game under these rules. Empty if it can act."""
    return [need for need in OPTIONS[option].needs if not need.holds(rules)]


def why_idle(rules: Rules, option: str, instead_of: Any) -> str | None:
    """Why the option's value gives the same games as the other one would. None if it need not."""
    value = getattr(rules, option)
    if value == instead_of:
        return None
    causes = unmet_needs(rules, option)[:1]
    for values, conditions in OPTIONS[option].alike if not causes else ():
        if value in values and instead_of in values and all(one.holds(rules) for one in conditions):
            causes = [*conditions]
    names = [
        name
        for setting in chain.from_iterable(map(settings_in, causes))
        for name in (setting if isinstance(setting, Below) else setting[:1])
        if name != option
    ]
    because = ", ".join(f"{name} = {spell(getattr(rules, name))}" for name in dict.fromkeys(names))
    return f"{option} = {spell(value)} changes no game, because {because}" if causes else None


def _conflicts(rules: Rules) -> Iterator[tuple[str, str]]:
    if rules.min_players > rules.max_players:
        yield "min_players", "max_players"
    for name, option in OPTIONS.items():
        for setting in option.refuses.get(getattr(rules, name), ()):
            if setting.holds(rules):
                yield name, setting.option
    if rules.match_rounds is None and rules.match_target is None:
        yield _MATCH_ENDS


def _load(name: str) -> tuple[Rules, dict[str, Any]]:
    """The preset, and what a file changes in it."""
    try:
        return load_preset(name), {}
    except InputError:
        is_path = name.lower().endswith(".toml") or os.path.dirname(name) or os.path.isfile(name)
        if not is_path:
            raise
    with naming(name):
        options = read_toml(name)
        check_version(options.pop("version", FILE_VERSION), FILE_VERSION)
        if "extends" not in options:
            raise InputError('a rules file names the preset that it changes: extends = "classic"')
        if "players" in options:
            options = _limits_on_players(options.pop("players")) | options
        return load_preset(options.pop("extends")), options


def _limits_on_players(players: Any) -> dict[str, Any]:
    """As `romme rules` prints them: one number, or a range."""
    found = re.fullmatch(r"(\d)(?: *[-–] *(\d))?", str(players).strip())
    if not found:
        raise InputError(f'players = {quoted(players)}: write a number, or a range such as "2-4"')
    return {"min_players": int(found[1]), "max_players": int(found[2] or found[1])}


@cache
def _preset(name: str) -> Rules:
    options = read_toml(_PRESET_FOLDER / f"{name}.toml")
    if "extends" not in options:
        return Rules(preset=name, **options)
    return with_options(_preset(options.pop("extends")), options).model_copy(
        update={"preset": name}
    )


def with_options(base: Rules, overrides: dict[str, Any]) -> Rules:
    """Without a warning about idle ones: for options that no person has just set."""
    if not overrides:
        return base
    options = base.model_dump()
    if any(map(overrides.get, _MATCH_ENDS)):
        options |= dict.fromkeys(_MATCH_ENDS)
    for name, value in overrides.items():
        if name not in options:
            raise _unknown_option(name, value)
        options[name] = value
    return validated(Rules, options | {"preset": base.preset}, "option")


def _unknown_option(name: str, value: Any) -> InputError:
    """The nearest name is sought among the options that would take the value."""
    fitting = []
    for option, field in _Options.model_fields.items():
        with suppress(ValidationError):
            kind: Any = Annotated[field.annotation, field]
            TypeAdapter(kind).validate_python(value, strict=True)
            fitting.append(option)
    meant = re.sub("(?<=_)(costs?|values?)$", "penalty", name.lower())
    if nearest := get_close_matches(meant, fitting, n=1):
        return InputError(f"unknown option {quoted(name)}; did you mean {nearest[0]!r}?")
    return unknown("option", name, OPTIONS)
