"""This environment beside OpenSpiel's and RLCard's gin rummy."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import pyspiel
import rlcard
from open_spiel.python.observation import make_observation

from benchmarks.speed import workloads
from benchmarks.support.measuring import Rate, Workload, rate, side_by_side, total
from benchmarks.support.page import Figures, rounded

SECONDS, TRIES = 0.5, 5
CORES = (1, 2)


def open_spiel(seed: int) -> Iterator[tuple[int, int]]:
    game, choice = pyspiel.load_game("gin_rummy"), random.Random(seed).choice
    observation = make_observation(game)  # fills one array, where observation_tensor builds a list
    while True:
        state, decisions = game.new_initial_state(), 0
        while (player := state.current_player()) != pyspiel.PlayerId.TERMINAL:
            if player >= 0:
                observation.set_from(state, player)
                decisions += 1
            state.apply_action(choice(state.legal_actions()))
        yield decisions, 1


def rl_card(seed: int) -> Iterator[tuple[int, int]]:
    env, choice = rlcard.make("gin-rummy", {"seed": seed}), random.Random(seed).choice
    while True:
        state, decisions = env.reset()[0], 0
        while not env.is_over():
            state = env.step(choice(list(state["legal_actions"])))[0]
            decisions += 1
        yield decisions, 1


def simple_gin_bots(seed: int) -> Iterator[tuple[int, int]]:
    """The whole round runs in C++."""
    game = pyspiel.load_game("gin_rummy")
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in (0, 1)]
    for number in itertools.count(seed << 24):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, number)
        yield 0, 1


# The name, the workload, and for ours the peer.
ROWS: list[tuple[str, Workload, Workload | None]] = [
    ("OpenSpiel `gin_rummy`", open_spiel, None),
    ("RLCard `gin-rummy`", rl_card, None),
    *((f"**{name}**", workload, open_spiel) for name, workload in workloads.BATCHES.items()),
    ("**one `Game`**", workloads.one_game, open_spiel),
    ("OpenSpiel's simple gin bots", simple_gin_bots, None),
    ("**`greedy` against `greedy`**", workloads.greedy_rounds, simple_gin_bots),
]


def measure(scale: float) -> Figures:
    runs: dict[tuple[Workload, int], list[Rate]] = defaultdict(list)
    for cores in CORES:
        with side_by_side(cores) as call:
            # In turns, so that a slow spell of the machine does not fall on one row alone.
            for _, workload, _ in ROWS * TRIES:
                runs[workload, cores].append(total(call(rate, workload, SECONDS * scale)))
    return table({key: Rate(*map(median, zip(*found, strict=True))) for key, found in runs.items()})


def table(rates: dict[tuple[Workload, int], Rate]) -> Figures:
    rows = []
    for (name, workload, theirs), cores in itertools.product(ROWS, CORES):
        own, comparison = rates[workload, cores], ""
        if theirs:
            peer = rates[theirs, cores]
            factor = own.decisions / peer.decisions if own.decisions else own.rounds / peer.rounds
            comparison = f"{rounded(factor)}×"
        decisions = rounded(own.decisions) if own.decisions else ""
        rows.append([name, str(cores), decisions, rounded(own.rounds), comparison])
    headers = ["", "cores", "decisions/s", "rounds/s", "against OpenSpiel"]
    return Figures(headers, rows)
