"""Memory for a batch's observations. Fresh pages would cost as much as the rest of a step."""

import weakref
from collections import deque
from typing import Any

import numpy as np

from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.plain import OBSERVATION_SIZE, Observation

SPARES_KEPT = 2


class ObservationPool:
    """Memory is used again only once its array, and every view of that, is gone."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._spares: deque[bytearray] = deque(maxlen=SPARES_KEPT)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._count,)

    def blank(self) -> tuple[Array, Array]:
        """As `blank_observations` gives them."""
        size = self._count * Observation.dtype.itemsize
        memory = self._spares.pop() if self._spares else bytearray(size)
        # Over anything but another array, this array is the one that its views keep alive.
        observations = np.ndarray((self._count, OBSERVATION_SIZE), np.float32, memory)
        weakref.finalize(observations, self._spares.append, memory)
        return observations, np.ndarray(self._count, Observation.dtype, observations)
