"""A ruleset: one checked, frozen object, made from a preset or a file and any overrides."""

import os
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from romme_env.core.errors import InputError, explain, quoted, unknown, whole_number
from romme_env.core.files import check_version, naming, read_toml
from romme_env.engine.cards import JOKER, MAX_CARDS, MAX_JOKERS, MAX_SEATS, PACKS
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import CHOICES, Options

FILE_VERSION = 1
DEFAULT_PRESET = "classic"
_PRESET_FOLDER = Path(__file__).parent / "rulesets"
PRESETS = tuple(sorted(path.stem for path in _PRESET_FOLDER.glob("*.toml")))
_PLAIN_LETTERS = str.maketrans({"ä": "ae", "é": "e", "_": "-", " ": "-"})


class Rules(BaseModel):
    """Every option of a game of Rommé; docs/rules.md explains them. Made by `load_rules`."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    preset: str = Field(exclude=True)  # the preset that these rules started from
    min_players: int = Field(ge=2, le=MAX_SEATS)
    max_players: int = Field(ge=2, le=MAX_SEATS)
    dealer_sits_out: bool
    jokers: int = Field(ge=0, le=MAX_JOKERS)
    hand_size: int = Field(ge=1, le=MAX_CARDS)
    start: Literal["upcard", "extra_card", "dealer_extra_card", "draw"]
    first_round_melds: bool
    opening_points: int = Field(ge=0, le=1000)
    opening_melds: Literal["sum", "single"]
    opening_jokers: Literal["count", "zero", "forbidden"]
    opening_pickup_counts: bool
    opening_lay_offs_count: bool
    low_ace_points: int = Field(ge=0, le=11)
    wrap: bool
    set_twins: bool
    joker_limit: Literal["any", "two_naturals", "half", "minority", "one", "two_with_three"]
    adjacent_jokers: bool
    set_joker: Literal["open", "declared"]
    lay_off_on: Literal["any", "own"]
    lay_off_from: Literal["opening_turn", "next_turn"]
    swap_from: Literal["after_opening", "while_opening", "any_time"]
    set_swap: Literal["any", "four_cards"]
    freed_joker: Literal["keep", "replay", "new_meld"]
    joker_discard: Literal["any", "last_card"]
    pickup: Literal["free", "use", "to_open", "none", "whole_pile"]
    last_card_pickup: Literal["allowed", "never", "not_to_go_out"]
    rediscard: bool
    knocking: Literal["never", "anyone", "opened"]
    final_discard: Literal["required", "optional", "none"]
    table: Literal["fixed", "rearrange", "rob"]
    tax_above: int = Field(ge=0, le=MAX_CARDS)
    empty_stock: Literal["end", "shuffle", "turn_over", "pickup_or_end"]
    hand_romme_waives_opening: bool
    hand_romme_doubles: bool
    super_romme: bool
    scoring: Literal["penalty", "winner_takes", "ass_anlegen", "drov", "dskv", "melded"]
    joker_penalty: int = Field(ge=0, le=1000)
    going_out_bonus: int = Field(ge=0, le=1000)
    turn_limit: int = Field(ge=1, le=100_000)
    match_rounds: int | None = Field(default=None, ge=1, le=10_000)
    match_target: int | None = Field(default=None, ge=1, le=1_000_000)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        no_discards = self.final_discard == "none"
        whole_pile = self.pickup == "whole_pile"
        melded = self.scoring == "melded"
        free_table = self.table != "fixed"
        lay_offs_count = self.opening_lay_offs_count
        conflicts = {
            ("min_players", "max_players"): self.min_players > self.max_players,
            ("knocking", "final_discard"): no_discards and self.knocking != "never",
            ("pickup", "final_discard"): no_discards and self.pickup != "none",
            ("start", "final_discard"): no_discards and self.start == "upcard",
            ("start", "dealer_sits_out"): self.dealer_sits_out
            and self.start == "dealer_extra_card",
            ("pickup", "knocking"): whole_pile and self.knocking != "never",
            ("pickup", "opening_points"): whole_pile and self.opening_points > 0,
            ("scoring", "lay_off_on"): melded and self.lay_off_on != "own",
            ("scoring", "table"): melded and free_table,
            ("lay_off_on", "table"): free_table and self.lay_off_on == "own",
            ("opening_lay_offs_count", "lay_off_from"): lay_offs_count
            and self.lay_off_from == "next_turn",
            ("opening_lay_offs_count", "opening_melds"): lay_offs_count
            and self.opening_melds == "single",
            ("opening_lay_offs_count", "table"): lay_offs_count and free_table,
            ("match_rounds", "match_target"): (self.match_rounds is None)
            == (self.match_target is None),
        }
        for names, conflict in conflicts.items():
            if conflict:
                first, second = (f"{name} = {spell(getattr(self, name))}" for name in names)
                raise InputError(f"{first} makes no sense with {second}")
        self.seats(self.min_players)
        return self

    def seats(self, players: int | None = None) -> int:
        """How many of so many players take part in a round. The default is the fewest allowed."""
        players = self.min_players if players is None else players
        what = f"players under {self.preset}"
        players = whole_number(what, players, self.min_players, self.max_players)
        seats = playing(self, players)
        check_deal(self, seats)
        return seats

    def overrides(self) -> dict[str, Any]:
        """The options that differ from the preset."""
        base = load_rules(self.preset).model_dump()
        return {
            name: value
            for name, value in self.model_dump(exclude_none=True).items()
            if value != base[name]
        }


RulesLike: TypeAlias = str | os.PathLike[str] | Rules


def load_rules(rules: RulesLike = DEFAULT_PRESET, /, **overrides: Any) -> Rules:
    """The rules of a preset's name or a TOML file, with any options overridden."""
    if not isinstance(rules, Rules | str | os.PathLike):
        raise InputError(f"rules must be a preset's name or a file, not {quoted(rules)}")
    if not isinstance(rules, Rules):
        rules = _load(os.fspath(rules))
    return _override(rules, overrides) if overrides else rules


def load_preset(name: object) -> Rules:
    typed = unicodedata.normalize("NFC", name) if isinstance(name, str) else ""
    plain = typed.strip().lower().translate(_PLAIN_LETTERS)
    if plain not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return _preset(plain)


def playing(rules: Rules, players: int) -> int:
    return players - 1 if rules.dealer_sits_out and players >= 4 else players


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
def engine_options(rules: Rules) -> Array:
    options = Options.zeros()
    for name in Options.dtype.names or ():
        value = getattr(rules, name)
        options[name] = CHOICES[name][value.upper()] if name in CHOICES else value or 0
    return options


def _load(name: str) -> Rules:
    try:
        return load_preset(name)
    except InputError:
        is_path = name.lower().endswith(".toml") or os.path.dirname(name) or os.path.isfile(name)
        if not is_path:
            raise
    with naming(name):
        options = read_toml(name)
        check_version(options.pop("version", FILE_VERSION), FILE_VERSION)
        if "extends" not in options:
            raise InputError('a rules file names the preset that it changes: extends = "classic"')
        return _override(load_preset(options.pop("extends")), options)


@cache
def _preset(name: str) -> Rules:
    options = read_toml(_PRESET_FOLDER / f"{name}.toml")
    if "extends" not in options:
        return Rules(preset=name, **options)
    return _override(_preset(options.pop("extends")), options).model_copy(update={"preset": name})


def _override(base: Rules, overrides: dict[str, Any]) -> Rules:
    options = base.model_dump()
    if overrides.get("match_rounds") or overrides.get("match_target"):
        options |= {"match_rounds": None, "match_target": None}
    for name, value in overrides.items():
        if name not in options:
            raise unknown("option", name, options)
        # Sweeps often come from NumPy, whose scalars strict checking would refuse.
        options[name] = value.item() if isinstance(value, np.generic) else value
    try:
        return Rules(preset=base.preset, **options)
    except ValidationError as error:
        raise explain(error, Rules, "option") from None
