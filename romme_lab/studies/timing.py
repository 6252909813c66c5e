"""Rules of thumb: a small decision tree for when to lay, fitted to a player's own choices."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from agents.evaluation.tally import Samples
from romme_env import FEATURE_NAMES, Player, Views
from romme_env.core.actions import DISCARD, PLAY, PLAY_BEST
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER
from romme_env.core.views import packed_features
from romme_env.players import name_of
from romme_lab.studies.cells import Cell
from romme_lab.studies.counting import outcomes_of

MOST_LEAVES, SMALLEST_LEAF = 6, 0.02  # of the choices
UNBOUNDED = 10_000
# A rare choice can be the dear one, so a tree is fitted for each of these weights of laying.
WEIGHTS = (1, 2, 3, 5, 8)
# What a person at the table sees, from the features that hold it.
SIGHTS: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "cards from going out": ("distance.nearness", lambda x: -3 * x),
    "points in your hand": ("hand.kept_points", lambda x: 50 * (x + 1)),
    "cards in the shortest other hand": ("end.shortest_hand", lambda x: 7 * (x + 1)),
    "opponents who have opened": ("end.any_opened", lambda x: x),
    "cards left after laying": ("best.few_left", lambda x: 3 / x.clip(1e-3) - 1),
    "jokers in your hand": ("hand.jokers", lambda x: x),
    "turns behind you": ("counters.own_turns", lambda x: 20 * x),
}
_fitting = threading.Lock()


class Leaves(NamedTuple):
    """A tree as boxes. Those that it does not need hold nothing."""

    least: Array  # by leaf and sight
    most: Array
    lays: Array  # by leaf

    def decide(self, sights: Array) -> Array:
        is_inside = (self.least <= sights[:, None]) & (sights[:, None] <= self.most)
        return is_inside.all(axis=2) @ self.lays > 0

    def conditions(self, lays: bool) -> list[str]:
        """One for each leaf with this answer."""
        return [
            " and ".join(filter(None, map(_condition, SIGHTS, least, most))) or "always"
            for least, most, answer in zip(*self, strict=True)
            if (least <= most).all() and bool(answer) == lays
        ]


class Timed:
    """Plays as the player does, but the leaves decide the choice. Without any, it notes its own."""

    def __init__(self, player: Player, choice: str, leaves: Leaves | None = None) -> None:
        self._player, self._choice, self._leaves = player, choice, leaves
        self.name, self.notes = name_of(player), [np.zeros((0, len(SIGHTS) + 1))]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._player, name)  # its habit and its `reset`

    def act(self, views: Views, masks: Array) -> Any:
        is_joker = self._choice == "joker"
        ways_to_lay = [PLAY + JOKER, PLAY_BEST] if is_joker else list(range(PLAY, DISCARD))
        (rows,) = np.nonzero(
            masks[:, PLAY + JOKER if is_joker else PLAY_BEST] & masks[:, DISCARD:].any(axis=1)
        )
        seen = dict(
            zip(
                FEATURE_NAMES["summary"],
                packed_features(views.select(rows), masks[rows]).summaries.T,
                strict=True,
            )
        )
        has_choice = (
            seen["counters.opened[0]"] > 0
            if is_joker
            else (seen["best.opens"] > 0) & (seen["hand.has_marks"] == 0)
        )
        has_choice &= seen["best.goes_out"] == 0
        sights = np.rint([read(seen[name]) for name, read in SIGHTS.values()]).T[has_choice]
        rows = rows[has_choice]
        if self._leaves is not None:
            lays, masks = self._leaves.decide(sights), masks.copy()
            masks[rows[lays], DISCARD:] = 0
            masks[rows[~lays, None], ways_to_lay] = 0
        answers = self._player.act(views, masks)
        actions = np.array(
            [answers[row] if np.isscalar(answers[row]) else -1 for row in rows], np.int64
        )
        laid = np.isin(actions, ways_to_lay)
        self.notes.append(np.column_stack([sights, laid])[laid | (actions >= DISCARD)])
        return answers


def count_with_rule(cell: Cell, deals: range) -> Samples:
    """The cell's `detail` is the choice, and the deals to fit it on."""
    with _fitting:
        leaves = _fitted(cell)
    subject = Timed(cell.subject.player.build(), cell.detail[0], leaves)
    # The tree goes with each deal, so that a stored cell still has it.
    tree = {name: np.repeat(one[None], len(deals), 0) for name, one in leaves._asdict().items()}
    return outcomes_of(cell.play(deals, subject), cell.is_subject(deals)) | tree


def fit(sights: Array, laid: Array, weight: float = 1) -> Leaves:
    from sklearn.tree import DecisionTreeClassifier  # it takes a second

    least, most = np.full((2, MOST_LEAVES, len(SIGHTS)), UNBOUNDED) * [[[1]], [[-1]]]
    lays = np.zeros(MOST_LEAVES)
    if not len(laid):  # the choice never came up
        least[0], most[0], lays[0] = -UNBOUNDED, UNBOUNDED, 1
        return Leaves(least, most, lays)
    model = DecisionTreeClassifier(
        max_leaf_nodes=MOST_LEAVES, min_samples_leaf=SMALLEST_LEAF, random_state=0
    )
    tree = model.fit(sights, laid, np.where(laid, weight, 1)).tree_

    def boxes(node: int, low: Array, high: Array) -> list[tuple[Array, Array, float]]:
        """A branch whose leaves all agree is one box."""
        if tree.children_left[node] < 0:
            return [(low, high, model.classes_[tree.value[node].argmax()])]
        is_split, limit = np.arange(len(SIGHTS)) == tree.feature[node], int(tree.threshold[node])
        found = boxes(tree.children_left[node], low, np.where(is_split, limit, high))
        found += boxes(tree.children_right[node], np.where(is_split, limit + 1, low), high)
        return found if len({answer for *_, answer in found}) > 1 else [(low, high, found[0][2])]

    everything = np.full(len(SIGHTS), UNBOUNDED)
    for leaf, box in enumerate(boxes(0, -everything, everything)):
        least[leaf], most[leaf], lays[leaf] = box
    return Leaves(least, most, lays)


@lru_cache(maxsize=64)
def _fitted(cell: Cell) -> Leaves:
    """Of the trees that fit the player's choices, the one that plays best on further deals."""
    (choice, deals), player = cell.detail, cell.subject.player.build()
    tuning, watched = replace(cell, stream="tuning"), Timed(player, choice)
    tuning.play(range(deals), watched)
    notes = np.concatenate(watched.notes)
    trees = [fit(notes[:, :-1], notes[:, -1], weight) for weight in WEIGHTS]

    def margin(leaves: Leaves) -> float:
        further = range(deals, 2 * deals)
        result = tuning.play(further, Timed(player, choice, leaves))
        return result.margins[cell.is_subject(further)].mean()

    return max({tuple(one.conditions(True)): one for one in trees}.values(), key=margin)


def _condition(sight: str, least: float, most: float) -> str:
    if least == -UNBOUNDED and most == UNBOUNDED:
        return ""
    if sight == "opponents who have opened":
        return "an opponent has opened" if least > 0 else "no opponent has opened"
    if most == 0:
        return f"no {sight}"
    if (least if most == UNBOUNDED else most) == 1:
        sight = sight.replace("s ", " ", 1)
    if least == -UNBOUNDED or most == UNBOUNDED:
        return (
            f"at most {most:.0f} {sight}" if most < UNBOUNDED else f"at least {least:.0f} {sight}"
        )
    return f"{least:.0f}{f' to {most:.0f}' * int(most > least)} {sight}"
