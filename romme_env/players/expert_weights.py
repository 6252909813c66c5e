"""The expert's tuned weights, between their file and the record that compiled code reads."""

import json
from functools import cache
from pathlib import Path

from romme_env.core.files import read_json, write_whole
from romme_env.engine.bots.strategy import Weights
from romme_env.engine.compiler.record import Array

FILE = Path(__file__).with_name("expert_weights.json")


@cache
def tuned_weights(preset: str) -> Array:
    weights = Weights.zeros()
    for name, value in read_json(FILE)[preset].items():
        weights[name] = value
    return weights


def save_weights(preset: str, weights: Array) -> None:
    tuned = read_json(FILE) | {
        preset: {name: weights[name][0].round(3).tolist() for name in Weights.dtype.names or ()}
    }
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in sorted(tuned.items()))
    write_whole(FILE, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    tuned_weights.cache_clear()
