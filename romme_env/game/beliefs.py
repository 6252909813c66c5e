"""Belief sampling: making determinized hands look like hands that somebody has played with.

A random hand is further from going out than one that has seen ten draws, and may hold cards that
its owner would have laid long ago. So each opponent plays some imagined turns against the stock.
An agent's learned belief then corrects how near to going out those hands are, and their jokers.
"""

from itertools import product
from typing import Any

import numpy as np

from romme_env.core import rounds
from romme_env.core.features import hidden_hands
from romme_env.core.history import SeenEvents
from romme_env.core.rules import Rules
from romme_env.core.views import View, Views
from romme_env.engine.actions import DISCARD, END, PLAY, TAKE
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array, taken
from romme_env.engine.state import Phase
from romme_env.players import BelievingPlayer, Player, ask

MOST_TURNS = 10
RAKINGS, LEAST_CHANCE = 2, 1e-4


def can_exchange(view: View) -> bool:
    """A stock that was made of the pile holds only old discards."""
    record = view._record
    return bool(view.stock_size and not (record["stock_is_known"] or record["stock_is_recycled"]))


def play_imagined_turns(
    view: View, samples: Array, player: Player, generator: np.random.Generator
) -> None:
    """Exchanges hidden cards in determinizations of this view. What it knows stays as it is."""
    seats, size, everyone = len(view.hand_sizes), view.stock_size, np.arange(len(samples))
    games = rounds.as_lone_rounds(rounds.copy_rounds(samples))
    games["event_count"] = 0
    hands, stock = samples["hands"], samples["stock"][:, :size]
    # The engine has readied the hand on turn for its moves, so that one stays uniform.
    for seat in sorted(set(range(seats)) - {view.seat, int(samples["on_turn"][0])}):
        known = samples["known"][0, view.seat, seat]
        stock[:] = generator.permuted(stock, axis=1)
        for turn in range(min(view.turn // seats, MOST_TURNS)):
            drawn = stock[:, turn % size]
            hands[everyone, seat, drawn] += 1
            _put_to_move(view.rules, games, seat, hands[:, seat])
            drawn[:] = _given_back(view, games, player, drawn, hands[:, seat] > known, generator)
            hands[everyone, seat, drawn] -= 1
    stock[:] = generator.permuted(stock, axis=1)
    samples["melded_is_current"] = 0


def drawn_by_belief(
    view: View, samples: Array, agent: BelievingPlayer, generator: np.random.Generator
) -> tuple[Array, Array]:
    """As many again, drawn so that their hands are spread as the agent believes them to be.

    Some hands are drawn twice, so it also gives the sample that each was made from.
    """
    everyone, seats = np.arange(len(samples)), np.full(len(samples), view.seat)
    views = rounds.look(view.rules, samples, everyone, seats)
    classes = hidden_hands(views, samples, everyone).belief_classes()
    own = Views(view.rules, views[:1], seats[:1], view._seen.select([view._row]), view._sampler)
    believed, weights = agent.beliefs(own, samples["mask"][:1]), np.ones(len(samples))
    # Raking: each marginal is fitted in turn, as they depend on each other.
    for _, (kind, opponent) in product(range(RAKINGS), np.ndindex(classes.shape[1:])):
        found, wanted = classes[:, kind, opponent], believed[kind][0, :, opponent]
        shares = np.bincount(found, weights, len(wanted)) / weights.sum()
        weights *= (wanted[found] + LEAST_CHANCE) / shares[found]
    # Systematic resampling, which adds the least noise.
    marks = (everyone + generator.random()) / len(samples) * weights.sum()
    chosen = weights.cumsum().searchsorted(marks).clip(0, len(samples) - 1)
    chosen = generator.permutation(chosen)
    drawn = taken(samples, chosen)
    stock = drawn["stock"][:, : view.stock_size]
    stock[:], drawn["key"] = generator.permuted(stock, axis=1), samples["key"]
    return drawn, chosen


def _put_to_move(rules: Rules, games: Array, seat: int, hands: Array) -> None:
    """As if the seat had just drawn. The engine readies a mover only at the start of a turn."""
    games["hands"][:, seat], games["on_turn"], games["melded_is_current"] = hands, seat, 0
    games["pile_size"], pile_size = 0, games["pile_size"].copy()  # spares the search for a pickup
    games["phase"] = Phase.BETWEEN_TURNS
    rounds.step_all(rules, games)
    games["phase"], games["pile_size"] = Phase.PLAY, pile_size
    rounds.step_all(rules, games)


def _given_back(
    view: View,
    games: Array,
    player: Player,
    drawn: Array,
    is_hidden: Array,
    generator: np.random.Generator,
) -> Array:
    """The player's discard. One who would lay cards cannot have held them, and gives one back."""
    everyone, masks = np.arange(len(drawn)), games["mask"].copy()
    seats = games["to_move"].astype(np.int64)
    records, seen = (
        rounds.look(view.rules, games, everyone, seats),
        SeenEvents.of(games, everyone, seats),
    )
    views = Views(view.rules, records, everyone * MAX_SEATS + seats, seen, view._sampler)
    answers: Any = ask(player, views, masks.copy(), np.ones(len(drawn), bool))
    if not isinstance(answers, np.ndarray):
        answers = np.array([one if isinstance(one, int | np.integer) else PLAY for one in answers])
    wishes = np.zeros(is_hidden.shape)
    lays = answers < DISCARD
    wishes[lays] = masks[lays, PLAY:TAKE] * (1 + generator.random(wishes[lays].shape))
    wishes[everyone, drawn] = np.where(wishes[everyone, drawn], 2, 0.5)
    discards = np.flatnonzero(~lays & (answers < END))
    wishes[discards, answers[discards] - DISCARD] = 2
    return (wishes * is_hidden).argmax(axis=1)
