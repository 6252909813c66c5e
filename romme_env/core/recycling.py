"""Memory for a batch's observations. Fresh pages would cost as much as the rest of a step."""

import weakref
from collections import deque
from typing import Any

import numpy as np

from romme_env.core.observations import ObservationKind
from romme_env.engine.compiler.record import Array

SPARES_KEPT = 2


class ObservationPool:
    """Memory is used again only once its array, and every view of that, is gone."""

    def __init__(self, count: int, kind: ObservationKind) -> None:
        self._count, self._kind = count, kind
        self._spares: deque[bytearray] = deque(maxlen=SPARES_KEPT)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._count, self._kind)

    def blank(self) -> Array:
        count, kind = self._count, self._kind
        memory = self._spares.pop() if self._spares else bytearray(count * kind.nbytes)
        # Over anything but another array, this array is the one that its views keep alive.
        observations = np.ndarray((count, kind.size), kind.dtype, memory)
        weakref.finalize(observations, self._spares.append, memory)
        return observations
