"""What a player gains by arranging the table itself, where others leave that to the planner."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from agents.search.ranking import rank
from benchmarks.strength.tables import regroupings
from benchmarks.strength.worth import mean_text, true_gain
from benchmarks.support.page import Figures
from romme_env import CARD_NAMES, Bot, Game, IllegalAction, play_out
from romme_env.core.actions import DISCARD, END, NO_ACTION
from romme_env.core.arrays import Array
from romme_env.core.result import margins as margins_of

CASES = (("classic", 2), ("drov", 3), ("one-joker", 2))
PLAYER = "counter"  # it lays cards at once, and so has far more choices than the expert
ROUNDS = 300
PLAYOUTS = 1500
MOST_CANDIDATES = 12


def other_endings(before: Game, action: int, planned: Game) -> list[Game]:
    """The game after the same marks and discard, with each other table that the rules allow."""
    discard, endings = None if action == END else CARD_NAMES[action - DISCARD], []
    for table in sorted(regroupings(before.rules, before.view().table, planned.view().table)):
        with suppress(IllegalAction):
            ending = before.copy()
            ending.play_turn(table, discard)
            endings.append(ending)
    return endings


def play_round(rules: str, players: int, number: int) -> tuple[float, int, int, int]:
    """The picker's gain, and its turns that laid cards, that had a choice, and that used it."""
    game, bot, seat = Game(rules, players, seed=number), Bot(PLAYER), number % players
    generator, gain, layings, choices, changes = np.random.default_rng(number), 0.0, 0, 0, 0
    while not game.is_over:
        action, before = int(bot.act(game.views(), game.action_mask()[None])[0]), game.copy()
        game.step(action)
        if before.to_move != seat or action < DISCARD or game.is_over or not before.view().played:
            continue
        others = other_endings(before, action, game)
        layings, choices = layings + 1, choices + bool(others)
        endings = [game, *(others[i] for i in generator.permutation(len(others))[:MOST_CANDIDATES])]
        if best := _pick(endings, seat, bot, int(generator.integers(2**62))):
            gain += true_gain((endings[best], NO_ACTION), (game, NO_ACTION), seat, bot, generator)
            game, changes = endings[best], changes + 1
    return gain, layings, choices, changes


def _pick(endings: list[Game], seat: int, bot: Bot, seed: int) -> int:
    generator = np.random.default_rng(seed)

    def margins(chosen: Sequence[int], count: int) -> Array:
        seed = int(generator.integers(2**62))
        found = [play_out(endings[at].view(seat).samples(count, seed), bot) for at in chosen]
        return margins_of(np.array(found))[..., seat]

    return rank(margins, range(len(endings)), PLAYOUTS).lines[0]


def measure(scale: float) -> Figures:
    rows, rounds = [], max(2, round(ROUNDS * scale))
    for rules, players in CASES:
        played = [play_round(rules, players, number) for number in range(rounds)]
        gains, *counts = zip(*played, strict=True)
        cells = [f"{number:,}" for number in (players, rounds, *map(sum, counts))]
        rows.append([f"`{rules}`", *cells, mean_text(gains, "+.2f")])
    headers = ["rules", "players", "rounds", "layings", "with a choice", "changed"]
    return Figures([*headers, "gain a round"], rows)
