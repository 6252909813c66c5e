"""The expert's tuned weights, between their file and one vector of numbers."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.files import read_json, write_whole
from romme_env.engine.bots.strategy import Weights

FILE = Path(__file__).with_name("expert_weights.json")
_FIELDS = Weights.dtype.names or ()
# For each entry of a vector. A judgement has one entry for each signal.
WEIGHT_NAMES = tuple(name for name in _FIELDS for _ in np.ndindex(Weights.dtype[name].shape))


@cache
def tuned_weights(preset: str) -> Array:
    weights = Weights.zeros()
    for name, value in read_json(FILE)[preset].items():
        weights[name] = value
    return weights.view(np.float64)


def save_weights(preset: str, weights: Array) -> None:
    (fields,) = weights.round(3).view(Weights.dtype)
    tuned = read_json(FILE) | {preset: {name: fields[name].tolist() for name in _FIELDS}}
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in sorted(tuned.items()))
    write_whole(FILE, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    tuned_weights.cache_clear()
