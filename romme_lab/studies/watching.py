"""Counts how often a player lets a chance go, by looking over its shoulder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.evaluation.tally import Samples
from romme_env import InputError, Player, Result, Turn, View, Views
from romme_env.core import actions
from romme_env.core.actions import checked_action
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER, MAX_SEATS
from romme_env.core.notation import meld_cards, read_table
from romme_env.players import StatefulPlayer, ask, name_of
from romme_env.players.strategies import Facts
from romme_lab.studies.cells import Cell

RATES = {"opening": "declined_opening_rate", "joker": "kept_joker_rate"}
# Where each bin starts. Turns are the subject's own, from 1.
TURN_BINS = (1, 3, 5, 7, 10)
HAND_BINS = (1, 4, 7, 11)
_ALWAYS_NOTED = ("turn", "shortest_hand", "opened", "can_open")


class Turns(NamedTuple):
    """The subject's turns in which it could lay something, by game and in their order."""

    result: Result
    games: Array
    facts: dict[str, Array]
    hands: Array  # as text
    chances: dict[str, Array]  # to open, and once opened to play a joker
    declined: dict[str, Array]


def watch(cell: Cell, deals: range, facts: Sequence[str] = ()) -> Turns:
    """Plays the deals, which must fit one batch, and notes these facts beside the usual ones."""
    watched = _Watched(cell.subject.build(), [*dict.fromkeys([*_ALWAYS_NOTED, *facts])])
    result = cell.play(deals, watched)
    notes = {name: np.concatenate(parts) for name, parts in watched.notes.items()}
    keys = np.column_stack([notes["game"], notes["turn"]])
    _, firsts, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    seen = {name: values[firsts] for name, values in notes.items()}
    may_play_joker, keeps_joker = (
        np.bincount(which.ravel(), notes[name], len(firsts)) > 0
        for name in ("may_play_joker", "keeps_joker")
    )
    opened_in = result.opening_turn[cell.is_subject(deals)][seen["game"]] + 1
    has_opened = (opened_in > 0) & (opened_in <= seen["turn"])
    return Turns(
        result,
        seen["game"],
        {name: seen[name] for name in watched.names},
        seen["hand"],
        {"opening": seen["can_open"], "joker": may_play_joker & has_opened},
        {"opening": seen["can_open"] & ~has_opened, "joker": keeps_joker & has_opened},
    )


def count_behaviour(cell: Cell, deals: range) -> Samples:
    """The subject's chances to open and to play a joker, and those that it let go.

    The columns are all turns, then the bins of turns, then those of the shortest other hand.
    """
    turns = watch(cell, deals)
    counts = {name: turns.declined[choice] for choice, name in RATES.items()}
    counts |= {f"{name}_chances": turns.chances[choice] for choice, name in RATES.items()}
    columns = (
        np.zeros_like(turns.games),
        np.digitize(turns.facts["turn"], TURN_BINS),
        np.digitize(turns.facts["shortest_hand"], HAND_BINS) + len(TURN_BINS),
    )
    samples = {name: np.zeros((len(deals), 1 + len(TURN_BINS + HAND_BINS))) for name in counts}
    for name, values in counts.items():
        for column in columns:
            np.add.at(samples[name], (turns.games, column), values)
    return samples


class _Watched:
    """Plays as the player does, and notes each decision at which it could lay a card."""

    def __init__(self, player: Player, names: list[str]) -> None:
        self._player, self.name, self.names = player, name_of(player), names
        self.notes: dict[str, list[Array]] = {}

    def reset(self, slots: Array) -> None:
        if isinstance(self._player, StatefulPlayer):
            self._player.reset(slots)

    def act(self, views: Views, masks: Array) -> Any:
        (rows,) = np.nonzero(masks[:, actions.PLAY : actions.TAKE].any(axis=1))
        seen, may_play_joker = views.select(rows), masks[rows, actions.PLAY + JOKER] > 0
        answers = ask(self._player, views, masks, np.zeros(len(views), bool))
        # `end` may only close the first meld of a whole pile.
        goes_on = np.array([view.owes_first_meld for view in seen], bool)
        facts = Facts.of(seen)
        noted = {name: facts[name] for name in self.names} | {
            "game": seen.slots // MAX_SEATS,
            "hand": np.array([" ".join(view.hand) for view in seen], object),
            "may_play_joker": may_play_joker,
            "keeps_joker": may_play_joker & ~goes_on & _ends_with_joker(views, answers)[rows],
        }
        for name, values in noted.items():
            self.notes.setdefault(name, []).append(values)
        return answers


def _ends_with_joker(views: Views, answers: Any) -> Array:
    """Whether each answer ends the turn without playing a further joker."""
    if isinstance(answers, np.ndarray) and answers.dtype.kind in "iu":
        return answers >= actions.DISCARD
    return np.array([_keeps(view, answer) for view, answer in zip(views, answers, strict=False)])


def _keeps(view: View, answer: Any) -> bool:
    try:
        if not isinstance(answer, Turn):
            return checked_action(answer) >= actions.DISCARD
        laid = [card for meld in read_table(answer.table, view.rules) for card in meld_cards(meld)]
    except InputError:
        return False  # the driver reports it
    return laid.count(JOKER) <= "".join(view.table).count("*")
