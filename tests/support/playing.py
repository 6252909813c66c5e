"""Seeded whole games."""

import random
from functools import partial

import numpy as np

from romme_env import PRESETS, Bot, Game, expand, load_rules
from romme_env.core import rounds
from romme_env.core.observations import COMPACT, PLAIN
from romme_env.core.random_rules import changed
from romme_env.players import BOTS
from tests.support.random_cases import random_rules, table_sizes

PARAMETERS = (
    "",
    "open_after=4",
    "hold_jokers=6",
    "hold_lay_offs=5",
    "hold_melds=5",
    "wait_for_hand_romme=true,give_up=1",
    "shed_after=2",
    "hold_melds=100,hold_jokers=100,give_up=0",
)
ROSTER = [
    Bot("counter:watch=false"),
    *(Bot(f"{name}:{listed}") for name in BOTS if name != "random" for listed in PARAMETERS),
]
RANDOM = Bot("random")
TABLES = [(name, players) for name in PRESETS for players in table_sizes(load_rules(name))]


def mixed_game(seed, turn_limit=40):
    """A game under random options. Large hands make the stock run out early."""
    rng = random.Random(seed)
    rules = changed(random_rules(rng), turn_limit=turn_limit)
    players = rng.choice(table_sizes(rules))
    if rng.random() < 0.4:
        players = rules.max_players
        rules = changed(rules, hand_size=min(16, 92 // players))
    return Game(rules, players, seed)


def steps(game, seed):
    """Plays the game with random players and bots, and yields it before and after every step."""
    rng = random.Random(seed)
    share = rng.choice((0, 0.5, 1))
    lineup = [RANDOM if rng.random() < share else rng.choice(ROSTER) for _ in range(game.seats)]
    yield game
    while not game.is_over:
        # Now and then a bot has to go on from marks that are not its own.
        game.step_with(RANDOM if rng.random() < 0.05 else lineup[game.to_move])
        yield game


def played(game, seed):
    for _ in steps(game, seed):
        pass
    return game


def appearance(game, seat):
    """All that reaches a seat, but for its history."""
    plain, compact = (
        rounds.observe(game.rules, game._state, rounds.FIRST, np.array([seat]), kind)
        for kind in (PLAIN, COMPACT)
    )
    seen = (one.tobytes() for one in (plain, compact, expand(compact, "features")))
    return *seen, game.action_mask(seat).tobytes(), game.render(seat)


def appearances(game):
    """Without the compact bytes, which also note the suit that a set's open joker was laid as."""
    return [(plain, *rest) for plain, _, *rest in map(partial(appearance, game), range(game.seats))]
