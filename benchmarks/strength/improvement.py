"""What search and advice gain over the agent's own moves."""

import time

import numpy as np

from agents import load_player
from agents.lines import Line, own_line
from agents.search import Search
from agents.search.player import DEFAULT_PLAYOUTS
from agents.search.playouts import margins_after
from benchmarks.strength.playouts import TO_THE_END
from benchmarks.strength.worth import JUDGING_PLAYOUTS, mean_text
from benchmarks.support.measuring import in_processes
from benchmarks.support.page import Figures, rounded
from romme_env import Game, Player, action_id
from romme_env.game.sampling import with_stock_shuffled
from romme_lab.advice import advise

DEALS, ADVISED, PLAYOUTS = 400, 150, DEFAULT_PLAYOUTS
FIRST_DEAL = 1_000_000  # settings were chosen on lower ones


def true_gain(game: Game, new: Line, old: Line, agent: Player, seed: int) -> float:
    real = with_stock_shuffled(game, JUDGING_PLAYOUTS, seed)
    return float(np.subtract(*margins_after([new, old], real, agent, TO_THE_END).mean(1)))


def searched_round(agent: Player, deal: int, seat: int) -> list[float]:
    """The margin of search, its summed gains, its departures, its moves and their seconds."""
    game, search, gains, times = Game(seed=deal), Search(agent, PLAYOUTS), [], []
    while not game.is_over:
        seen = game.views(), game.action_mask()[None]
        action = usual = int(np.asarray(agent.act(*seen))[0])
        if game.to_move == seat and seen[1].sum() > 1:
            began = time.process_time()
            action = int(np.asarray(search.act(*seen))[0])
            times.append(time.process_time() - began)
        if action != usual:
            gains.append(true_gain(game, (action,), (usual,), agent, deal + len(times)))
        game.step(action)
    margin = game.scores()[seat] - game.scores()[1 - seat]
    return [margin, sum(gains), len(gains), len(times), sum(times)]


def searched_rounds(deals: int, seat: int) -> list[list[float]]:
    agent = load_player("pretrained")
    return [searched_round(agent, FIRST_DEAL + deal, seat) for deal in range(deals)]


def searching(scale: float) -> list[str]:
    deals = max(2, round(DEALS * scale))
    played = in_processes(searched_rounds, [(deals, seat) for seat in (0, 1)])
    margins, gains, departures, moves, seconds = np.mean(played, axis=0).T
    return [
        f"`search`, {PLAYOUTS} playouts",
        f"{2 * deals:,} rounds",
        *(rounded(one.sum() / moves.sum()) for one in (seconds, 100 * departures)),
        *(f"{mean_text(one)} a round" for one in (margins, gains)),
    ]


def advised_moves(deals: range) -> list[tuple[float, float, float]]:
    """For one move of each deal: the seconds, 100 for a departure, and its gain."""
    agent, found = load_player("pretrained"), []
    for deal in deals:
        game, choices = Game(seed=deal), []
        while not game.is_over:
            choices += [game.copy()] if game.action_mask().sum() > 1 else []
            game.step_with(agent)
        game, began = (
            choices[np.random.default_rng(deal).integers(len(choices))],
            time.process_time(),
        )
        best = advise(game, agent, seed=deal)["turns"][0]
        seconds, gain = time.process_time() - began, 0.0
        if not best["is_own_choice"]:
            line, own = (*map(action_id, best["actions"]),), own_line(game, agent)
            gain = true_gain(game, line, own, agent, deal)
        found.append((seconds, 100.0 * (not best["is_own_choice"]), gain))
    return found


def advising(scale: float) -> list[str]:
    deals = range(FIRST_DEAL, FIRST_DEAL + max(2, round(ADVISED * scale)))
    found = np.concatenate(in_processes(advised_moves, [(deals[::2],), (deals[1::2],)]))
    times, departures, gains = np.transpose(found)
    figures = (rounded(one.mean()) for one in (times, departures))
    return ["`advise`", f"{len(found)} moves", *figures, "", f"{mean_text(gains)} a move"]


def measure(scale: float) -> Figures:
    headers = ["", "sample", "seconds a move", "departures, %", "margin", "summed gains"]
    return Figures(headers, [searching(scale), advising(scale)], ("torch",))
