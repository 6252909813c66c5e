"""Seeded properties: what is written reads back, and damaged input is only ever refused.

`python -m tests.romme_env.core.test_parsers 5000` tries many more seeds.
"""

import copy
import json
import random
import sys

import pytest

from romme_env import CARD_NAMES, PRESETS, Game, InputError, Match, action_id, load_rules
from romme_env.core.cards import SUIT_NAMES, SUIT_SYMBOLS
from romme_env.core.notation import read_cards, read_meld, write_meld
from romme_env.game.game import is_start_of_turn
from romme_env.game.match import replay_either
from romme_env.game.records import read_record
from romme_env.game.situations import read_situation
from romme_lab.replay.steps import read_game
from tests.support.paths import SAMPLES
from tests.support.playing import RANDOM, mixed_game, steps

SEEDS = 150
GERMAN_SUITS = ("Kreuz", "Pik", "Herz", "Karo")
GERMAN_RANKS = {"A": "Ass", "J": "Bube", "Q": "Dame", "K": "König"}
SCRAPS = [
    *CARD_NAMES[::5],
    *("*", "*7H", "*K", "**", "0", "1", "10", "11", "♥", "♠\ufe0f", "Herz", "Dame", "of", "joker"),
    *("🃏", "-", ",", "ß", "İ", "²", "\0", "\ud800", "", " ", "\r\n", "\ufeff"),
    *("end", "take", "discard ", "play "),
]
ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 5, 7, 127, 128, 256, 2**31, 2**63, -(2**63), 10**400),
    *(0.5, float("nan"), float("inf"), "", "*", "7H " * 200, "draw", "play-best", "end", "\n"),
    *([], [[]], [None], [""] * 7, {}, {"": 1}, {"jokers": 0}, {"tax_above": 1}, *PRESETS[::3]),
]


def kept(*parts):
    return json.loads(SAMPLES.joinpath(*parts).read_text("utf-8"))


def spelt(card, rng):
    if card == "*":
        return rng.choice(["*", "joker", "🃏"])
    rank, suit = card[:-1], SUIT_NAMES.index(card[-1])
    symbol, german = SUIT_SYMBOLS[suit], f"{GERMAN_SUITS[suit]} {GERMAN_RANKS.get(rank, rank)}"
    text = rng.choice([card, symbol + rank, rank + symbol, german, german.replace(" ", "-")])
    return rng.choice([str.lower, str.upper, str])(text)


def places_in(data):
    """Each container with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


def damaged(data, rng):
    data = copy.deepcopy(data)
    for _ in range(rng.choice([1, 1, 2])):
        places = list(places_in(data))
        outermost = [place for place in places if place[0] is data]
        holder, key = rng.choice(rng.choice([places, outermost]))
        other, other_key = rng.choice(places)
        value, kind = holder[key], rng.random()
        if kind < 0.15:
            del holder[key]
        elif kind < 0.3:
            holder[key] = copy.deepcopy(other[other_key])
        elif kind < 0.7 and isinstance(value, str):
            words = value.split() or [""]
            words[rng.randrange(len(words))] = rng.choice(rng.choice([SCRAPS, CARD_NAMES, [""]]))
            holder[key] = " ".join(words)
        elif kind < 0.7 and isinstance(value, list) and value:
            value.insert(rng.randrange(len(value)), copy.deepcopy(rng.choice(value)))
        elif kind < 0.7 and isinstance(value, int):
            holder[key] = not value if isinstance(value, bool) else value + rng.choice([-1, 1])
        else:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return data


def accepted(read, *arguments):
    """None for a refusal, which must be one short line."""
    try:
        return read(*arguments)
    except InputError as refusal:
        assert len(str(refusal)) < 800 and "\n" not in str(refusal)
        return None


def play_on(played):
    game = played.game if isinstance(played, Match) else played
    for _ in range(12):
        if not game.is_over:
            game.observation()
            game.step_with(RANDOM)


def try_text(rng):
    cards = rng.choices(CARD_NAMES, k=rng.randint(0, 8))
    text = rng.choice([" ", ", ", ";", "\t"]).join(spelt(card, rng) for card in cards)
    assert [CARD_NAMES[card] for card in read_cards(text)] == cards, text
    noise = rng.choice(["", " "]).join(rng.choices(SCRAPS, k=rng.randint(0, 4)))
    rules = load_rules(rng.choice(PRESETS))
    accepted(action_id, noise)
    if meld := accepted(read_meld, noise, rules):
        assert read_meld(write_meld(meld, rules), rules) == meld
    return accepted(read_cards, noise) is not None


def try_position(rng):
    for game in steps(mixed_game(rng.randrange(10**6), rng.randint(1, 8)), 0):
        if is_start_of_turn(game._state):
            position = game.position()
    assert Game.from_position(position).position() == position
    if game := accepted(Game.from_position, damaged(position, rng)):
        game.is_over or game.resample(seed=0)
        play_on(game)
    return game is not None


def try_situation(rng):
    if situation := accepted(read_situation, damaged(kept("situation-v1.json"), rng)):
        play_on(situation.game)
    return situation is not None


def try_record(rng):
    *_, game = steps(mixed_game(rng.randrange(10**6), rng.randint(1, 6)), 0)
    record = damaged(rng.choice([game.record(), game.record(), kept("match-v1.json")]), rng)
    accepted(read_game, record)
    if played := accepted(lambda: replay_either(read_record(record))):
        play_on(played)
    return played is not None


TRIALS = [try_text, try_position, try_situation, try_record]


@pytest.mark.parametrize("trial", TRIALS)
def test_damaged_input_is_refused_in_one_line_or_can_be_played(trial):
    outcomes = [trial(random.Random(seed)) for seed in range(SEEDS)]
    assert 0 < sum(outcomes) < SEEDS


if __name__ == "__main__":
    for trial in TRIALS:
        count = 0
        for seed in range(SEEDS, SEEDS + int(sys.argv[1])):
            try:
                count += trial(random.Random(seed))
            except Exception as error:
                print(f"{trial.__name__}, seed {seed}: {error!r:.200}")
        print(f"{trial.__name__}: {count} of {sys.argv[1]} accepted")
