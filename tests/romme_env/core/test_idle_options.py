"""A change of an option either alters some game, or is warned of."""

import warnings
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest

from romme_env import PRESETS, Game, Match, load_rules, play_deals
from romme_env.core.options import OPTIONS
from romme_env.core.random_rules import changed
from romme_env.core.rules import why_idle

# Random players notice any change in a mask. The others reach openings, endings and empty stocks.
PLAYERS = [
    "random",
    "greedy",
    "greedy:wait_for_hand_romme=true,give_up=0",
    "greedy:open_after=999,give_up=0",
]
DEALS = (2, 16, 128, 1024)
# What play hardly ever reaches: a Hand-Rommé of very few points, and the stock's last card.
LOW_HAND = "2H 2S 2D 2C 2S 2D 2C AH 2H 3H 3S 3D 3C"
WANTS_AN_EIGHT = "8H 8D 10S JS QS KS 5D 6C"


@cache
def games(rules, player, deals):
    is_slow = rules.table == "rob" or rules.final_discard == "none"
    rules = changed(rules, match_rounds=2, turn_limit=40 if is_slow and player == "random" else 130)
    size = min(4, rules.max_players)
    lineup = [player, "random"] if player == PLAYERS[2] and deals > 2 else [player, player]
    result = play_deals(lineup, [[0] * (size - 1) + [1]], deals, rules, episode="match")
    fields = asdict(result)
    del fields["hand_points"]  # they are counted also where no score uses them
    return b"".join(np.ascontiguousarray(one).tobytes() for one in fields.values())


def rare_moments(rules):
    hands = [LOW_HAND, *[WANTS_AN_EIGHT, "9D", "9C"][: rules.min_players - 1]]
    position = {"rules": rules.preset, "options": rules.overrides(), "hands": hands, "turn": 8}
    low = Game.from_position(position | {"stock": "8S"})
    last, *rest = low.position()["stock"].split()
    dry = Game.from_position(position | {"stock": last, "pile": " ".join(rest)})
    for game in (low, dry):
        game.step("draw")
    if rules.final_discard != "none":
        dry.step("discard 8S")
    return low.legal_actions(), dry.legal_actions()


def alters_a_game(rules, other, deals=DEALS):
    return rare_moments(rules) != rare_moments(other) or any(
        games(rules, one, count) != games(other, one, count) for count in deals for one in PLAYERS
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_every_change_alters_a_game_or_is_warned_of(preset):
    rules, wrong = load_rules(preset), []
    for name, option in OPTIONS.items():
        for value in dict.fromkeys(option.usual):
            if (other := changed(rules, **{name: value})) != rules:
                is_warned = why_idle(other, name, getattr(rules, name)) is not None
                if alters_a_game(rules, other, DEALS[:1] if is_warned else DEALS) == is_warned:
                    wrong.append((name, value, is_warned))
    games.cache_clear()
    assert not wrong


@pytest.mark.parametrize(
    ("preset", "option", "value", "cause"),
    [
        ("classic", "going_out_bonus", 30, "scoring = penalty"),
        ("pik-dame", "joker_penalty", 50, "scoring = melded"),
        ("pik-dame", "hand_romme_doubles", True, "scoring = melded"),
    ],
)
def test_whoever_sets_an_idle_option_is_told_both_names(
    preset, option, value, cause, romme, tmp_path
):
    setting = f"{option} = {str(value).lower()}"
    with pytest.warns(UserWarning, match=f"{setting} changes no game, because {cause}"):
        rules = load_rules(preset, **{option: value})
    (tmp_path / "ours.toml").write_text(f'extends = "{preset}"\n{setting}')
    assert f"changes no game, because {cause}" in " ".join(romme("rules ours.toml").out.split())
    sweep = f"study balance --rules {preset} --sweep {option}={str(value).lower()}"
    assert f"{option} cannot be swept" in romme(sweep, status=1).err
    with warnings.catch_warnings(action="error"):
        assert Game.from_record(Game(rules).record()).rules == rules
        assert Match.from_record(Match(rules).record()).rules == rules
