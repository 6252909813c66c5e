"""Counts how often a player lets a chance go, by looking over its shoulder."""

from typing import Any

import numpy as np

from agents.evaluation.tally import Samples
from romme_env import InputError, Player, Turn, View, Views, observation_field
from romme_env.core import actions
from romme_env.core.actions import checked_action
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER, MAX_SEATS
from romme_env.core.notation import meld_cards, read_meld
from romme_env.players import name_of
from romme_lab.studies.cells import Cell

# Where each bin starts. Turns are the subject's own, from 1.
TURN_BINS = (1, 3, 5, 7, 10)
HAND_BINS = (1, 4, 7, 11)


def count_behaviour(cell: Cell, deals: range) -> Samples:
    """The subject's chances to open and to play a joker, and those that it let go.

    The columns are all turns, then the bins of turns, then those of the shortest other hand.
    """
    watched = _Watched(cell.subject.player.build())
    opened_in = cell.play(deals, cell.subject.bind(watched)).opening_turn[cell.is_subject(deals)]
    game, turn, shortest, may_open, may_play_joker, keeps_joker = watched.turns().T
    has_opened = (opened_in[game] >= 0) & (opened_in[game] <= turn)
    declines = may_open * ~has_opened
    counts = {
        "declined_opening_rate_chances": declines + may_open * (opened_in[game] == turn),
        "declined_opening_rate": declines,
        "kept_joker_rate_chances": may_play_joker * has_opened,
        "kept_joker_rate": keeps_joker * has_opened,
    }
    columns = (
        0,
        np.digitize(turn + 1, TURN_BINS),
        np.digitize(shortest, HAND_BINS) + len(TURN_BINS),
    )
    samples = {name: np.zeros((len(deals), 1 + len(TURN_BINS + HAND_BINS))) for name in counts}
    for name, values in counts.items():
        for column in columns:
            np.add.at(samples[name], (game, column), values)
    return samples


class _Watched:
    """Plays as the player does, and notes each decision after a draw."""

    def __init__(self, player: Player) -> None:
        self._player, self.name = player, name_of(player)
        self._notes = [np.zeros((0, 6), np.int64)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._player, name)  # its habit and its `reset`

    def act(self, views: Views, masks: Array) -> Any:
        def field(name: str) -> Array:
            return observation_field(views.observations, name)

        sizes = np.where(field("present"), np.rint(field("hand_sizes") * 13), np.inf)
        may_open = masks[:, actions.PLAY : actions.TAKE].any(1)
        if views.rules.swap_from == "any_time":  # then a legal mark may be a mere swap
            may_open &= field("melded_opens") > 0
        may_play_joker = masks[:, actions.PLAY + JOKER] > 0
        is_marking = masks[:, actions.PLAY :].any(1)
        about = views.slots // MAX_SEATS, np.rint(field("own_turns") * 20), sizes[:, 1:].min(1)

        answers = self._player.act(views, masks)
        goes_on = field("owes_first_meld") > 0  # `end` then only closes that meld
        keeps_joker = may_play_joker & ~goes_on & _ends_with_joker(views, answers)
        notes = np.stack([*about, may_open, may_play_joker, keeps_joker], 1)
        self._notes.append(notes[is_marking].astype(np.int64))
        return answers

    def turns(self) -> Array:
        """A row for each turn. A flag is set if it was at any of the turn's decisions."""
        notes = np.concatenate(self._notes)
        turns, which = np.unique(notes[:, :2], axis=0, return_inverse=True)
        merged = np.zeros((len(turns), notes.shape[1]), np.int64)
        np.maximum.at(merged, which.ravel(), notes)
        return merged


def _ends_with_joker(views: Views, answers: Any) -> Array:
    """Whether each answer ends the turn without playing a further joker."""
    if isinstance(answers, np.ndarray) and answers.dtype.kind in "iu":
        return answers >= actions.DISCARD
    return np.array([_keeps(view, answer) for view, answer in zip(views, answers, strict=False)])


def _keeps(view: View, answer: Any) -> bool:
    try:
        if not isinstance(answer, Turn):
            return checked_action(answer) >= actions.DISCARD
        laid = [card for meld in answer.table for card in meld_cards(read_meld(meld, view.rules))]
    except (InputError, TypeError):
        return False  # the driver reports it
    return laid.count(JOKER) <= "".join(view.table).count("*")
