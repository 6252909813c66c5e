"""Determinization: whole games that fit a seat's view."""

from typing import TypeVar

import numpy as np

from romme_env.core import rounds
from romme_env.core.arrays import Array
from romme_env.core.errors import InputError, whole_number
from romme_env.core.memory import check_memory
from romme_env.core.views import View
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.state import EVENTS_KEPT, Round
from romme_env.game import beliefs
from romme_env.game.logged_round import LoggedRound
from romme_env.players import BelievingPlayer, PlayerLike, as_player

AnyGame = TypeVar("AnyGame", bound=LoggedRound)

MOST_SAMPLES = 1_000_000
MOST_TRIES = 100_000
FEWEST_TO_WEIGH = 32
_LARGE = 10_000  # samples, from which on the free memory is asked


def sample_rounds(
    view: View, count: int, seed: int | None, player: PlayerLike | None
) -> tuple[Array, Array]:
    count = whole_number("the number of samples", count, 1, MOST_SAMPLES)
    if count > _LARGE:
        check_memory(4 * count * Round.dtype.itemsize, f"{count:,} samples")
    if view.phase == "over":
        raise InputError("the round is over, so there is nothing to sample")
    generator = np.random.default_rng(rounds.checked_seed(seed))
    model = None if player is None else as_player(player)
    weighs = view.to_move == 0 and isinstance(model, BelievingPlayer) and model.has_beliefs
    states = _uniform(view, max(count, FEWEST_TO_WEIGH) if weighs else count, generator)
    origins = np.arange(count)
    if model is not None and beliefs.can_exchange(view):
        beliefs.play_imagined_turns(view, states, model, generator)
        if weighs:
            assert isinstance(model, BelievingPlayer)
            states, origins = beliefs.drawn_by_belief(view, states, model, generator)
    return states[:count], origins[:count]


def with_stock_shuffled(game: AnyGame, count: int, seed: int) -> list[AnyGame]:
    """Copies that keep the real hands. They judge a move, and no player may see them."""
    generator, copies = np.random.default_rng(seed), [game.copy() for _ in range(count)]
    for copy in copies:
        copy._state["key"] = generator.integers(rounds.LARGEST_SEED)
        if not copy._state["stock_is_known"][0]:
            generator.shuffle(copy._state["stock"][0, : copy._state["stock_size"][0]])
    return copies


def _uniform(view: View, count: int, generator: np.random.Generator) -> Array:
    rules, record = view.rules, np.ndarray(1, view._record.dtype, bytearray(view._record.tobytes()))
    states = rounds.new_rounds(rules, int(view._record["seats"]), count)
    keys = generator.integers(rounds.LARGEST_SEED, size=count)
    calls.determinize(workspace(rules), record, np.zeros(count, np.int64), keys, states)
    for index in range(count):
        state = states[index : index + 1]
        # A pickup with a duty shows that the hand can meet it, and most hands cannot.
        for _ in range(MOST_TRIES):
            rounds.step_first(rules, state)
            if view.to_move == 0 or state["mask"].any():
                break
            key = generator.integers(rounds.LARGEST_SEED, size=1)
            calls.determinize(workspace(rules), record, rounds.FIRST, key, state)
        else:
            raise InputError(f"none of {MOST_TRIES} hands could have made the last pickup")
    events = view._events
    places = np.arange(len(events))[-EVENTS_KEPT:]
    ring = states["events"].view(np.int32)  # NumPy would copy field by field
    ring[:, places % EVENTS_KEPT], states["event_count"] = (
        events.view(np.int32)[places],
        len(events),
    )
    return states
