"""The best move on a free table, beside rummikub-solver on the same positions."""

import random
import statistics
import time
from functools import cache
from typing import Any

from rummikub_solver import RuleSet

from benchmarks.speed.crowding import crowded_position
from benchmarks.support.measuring import side_by_side, wait_for_the_others
from benchmarks.support.page import Figures, rounded
from romme_env import CARD_NAMES, Game, action_id, load_rules
from romme_env.core.cards import JOKER, RANKS

POSITIONS = 25
# As near as the two games come. Without aces, it does not matter that ours may be high.
JOKERS = 2
RULES = load_rules("raeuber", jokers=JOKERS, joker_limit="any")


def ours(position: dict[str, Any]) -> tuple[float, int]:
    """The seconds from the draw to the rebuilt table, masks included, and the cards laid."""
    game, best = Game.from_position(position), action_id("play-best")
    began = time.perf_counter()
    game.step("draw")
    if best in game.legal_actions():
        game.step(best)
    game.step(game.legal_actions()[-1])
    seconds = time.perf_counter() - began
    return seconds, len(" ".join(game.view().table).split()) - len(_on_table(position))


def theirs(position: dict[str, Any]) -> tuple[float, int]:
    state = _rummikub().new_game()
    state.initial = False
    state.add_table(*map(_tile, _on_table(position)))
    state.add_rack(*map(_tile, [*position["hands"][0].split(), position["stock"]]))
    began = time.perf_counter()
    solution = _rummikub().solve(state)
    return time.perf_counter() - began, len(solution.tiles) if solution else 0


def solve_all(solver: Any, count: int, seed: int) -> list[tuple[float, int]]:
    generator = random.Random(seed)
    first, *positions = (crowded_position(RULES, generator, aces=False) for _ in range(count + 1))
    solver(first)
    wait_for_the_others()
    return [solver(position) for position in positions]


def measure(scale: float) -> Figures:
    rows, count = [], max(1, round(POSITIONS * scale))
    for cores in (1, 2):
        with side_by_side(cores) as call:
            own, peer = (
                [one for solved in call(solve_all, solver, count) for one in solved]
                for solver in (ours, theirs)
            )
        rows.append(row(cores, own, peer))
    headers = ["cores", "positions", "ours, ms", "rummikub-solver, ms", "factor"]
    return Figures([*headers, "ours lays more / fewer cards"], rows)


def row(cores: int, own: list[tuple[float, int]], peer: list[tuple[float, int]]) -> list[str]:
    own_time, peer_time = (statistics.mean(seconds for seconds, _ in one) for one in (own, peer))
    surplus = [mine[1] - other[1] for mine, other in zip(own, peer, strict=True)]
    factor = peer_time / own_time
    return [
        *(str(cores), str(len(own)), rounded(1000 * own_time), rounded(1000 * peer_time)),
        f"{rounded(factor)}×",
        f"{sum(cards > 0 for cards in surplus)} / {sum(cards < 0 for cards in surplus)}",
    ]


@cache
def _rummikub() -> RuleSet:
    return RuleSet(numbers=RANKS - 1, jokers=JOKERS)


def _on_table(position: dict[str, Any]) -> list[str]:
    return [name for meld in position["table"] for name in meld["cards"].split()]


def _tile(name: str) -> int:
    suit, rank = divmod(JOKER if name.startswith("*") else CARD_NAMES.index(name), RANKS)
    return suit * (RANKS - 1) + max(rank, 1)
