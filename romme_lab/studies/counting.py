"""What a cell counts. Each function plays some deals, and gives arrays with a row for each."""

import numpy as np

from agents.evaluation.parallel import chunks
from agents.evaluation.tally import Samples
from romme_env import ENDINGS, Result, WithHabit, play_deals, rotations
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER, RANKS, SUITS
from romme_env.players.strategies import HabitCounter
from romme_env.sim.duplicate import GAMES_AT_ONCE, dealt_hands
from romme_lab.studies.cells import Cell

OUTCOMES = ("score", "margin", "win_rate")


def count_outcomes(cell: Cell, deals: range) -> Samples:
    """How the subject fared, and how the round went."""
    return outcomes_of(cell.play(deals), cell.is_subject(deals))


def count_every_seat(cell: Cell, deals: range) -> Samples:
    """The subject's mean outcomes over all seats of each deal, and the moves its habits changed."""
    table, subject = cell.table, cell.subject.build()
    counter = None
    if cell.subject.habit is not None and isinstance(subject, WithHabit):
        subject = counter = HabitCounter(subject, cell.subject.player.build())
    # Among its own copies, one game shows every seat.
    is_level = cell.subject == cell.opponents
    seatings = np.array(
        [[0] * table.places] if is_level else rotations([0] + [1] * (table.places - 1))
    )
    lineup, parts = [subject, cell.opponents.build()], []
    for some in chunks(deals, GAMES_AT_ONCE // len(seatings)):  # the counter needs one batch a call
        result = play_deals(
            lineup,
            seatings,
            some,
            table.rules,
            seed=cell.seed,
            episode=table.episode,
            stream=cell.stream,
        )
        outcomes = zip(
            OUTCOMES, (result.scores, result.margins, _shares_of_wins(result)), strict=True
        )
        parts.append({name: values[:, seatings == 0].mean(1) for name, values in outcomes})
        parts[-1]["games"] = np.full(len(some), len(seatings))
        if counter:
            changed = counter.take_counts(len(some) * len(seatings)).changed
            parts[-1]["changed"] = changed.reshape(len(some), len(seatings), -1).sum(1)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def outcomes_of(result: Result, own: Array) -> Samples:
    wins = _shares_of_wins(result)
    scores, has_opened = result.scores.astype(np.float64), result.opening_turn >= 0
    return {
        "score": scores[own],
        "margin": result.margins[own],
        "win_rate": wins[own],
        "squared_margin": result.margins[own] ** 2,
        "seat_margins": result.margins,
        "squared_seat_margins": (result.margins**2).mean(1),
        "seat_wins": wins,
        "rounds": result.rounds,
        "all_scores": scores.mean(1),
        "squared_scores": (scores**2).mean(1),
        "turns": result.turns,
        "opened": has_opened.mean(1),
        "opening_turns": ((result.opening_turn + 1) * has_opened).mean(1),
        "hand_romme_rate": result.hand_romme,
        "no_winner_rate": ~result.won.any(1),
        "turn_limit_rate": result.ending == ENDINGS.index("turn_limit"),
    }


def _shares_of_wins(result: Result) -> Array:
    return result.won / np.maximum(result.won.sum(-1, keepdims=True), 1)


def count_cards(cell: Cell, deals: range) -> Samples:
    """What a regression of each seat's outcomes on its dealt ranks needs."""
    result = cell.play(deals)
    outcomes = np.stack([result.scores, result.margins, result.won], -1)
    ranks = dealt_ranks(cell, deals)
    return {
        "ranks": ranks,
        "outcomes": outcomes,
        "ranks_by_ranks": np.einsum("dpr,dps->drs", ranks, ranks),
        "ranks_by_outcomes": np.einsum("dpr,dpo->dro", ranks, outcomes),
    }


def dealt_ranks(cell: Cell, deals: range) -> Array:
    """The cards by deal, seat and rank. Jokers come last."""
    table = cell.table
    hands = dealt_hands(deals, table.rules, table.players, seed=cell.seed, stream=cell.stream)
    naturals = hands[..., :JOKER].reshape(len(deals), -1, SUITS, RANKS).sum(2)
    return np.concatenate([naturals, hands[..., JOKER, None]], -1)
