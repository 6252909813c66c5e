"""What ranks send each other: a line of JSON, and then the arrays that it mentions.

Unlike a pickle, such a message cannot make its reader run code.
"""

import io
import json
from typing import IO, Any

import numpy as np
import safetensors.torch
from torch import Tensor

from romme_env import InputError

# Callers tell these apart. Any other error arrives as a RuntimeError.
_ERRORS = {
    kind.__name__: kind for kind in (InputError, FloatingPointError, ConnectionError, OSError)
}


def encode(value: object) -> bytes:
    """Takes None, numbers, text, arrays and tensors, in lists, tuples and dicts with text keys."""
    arrays = io.BytesIO()
    return f"{json.dumps(_outline(value, arrays))}\n".encode() + arrays.getvalue()


def decode(message: bytes) -> Any:
    """Tuples come back as lists, and tensors on the CPU."""
    stream = io.BytesIO(message)
    return _filled(json.loads(stream.readline()), stream)


def _outline(value: object, arrays: IO[bytes]) -> list[Any]:
    match value:
        case np.ndarray() | np.generic():
            np.save(arrays, value, allow_pickle=False)
            return ["array" if isinstance(value, np.ndarray) else "scalar"]
        case Tensor():  # NumPy lacks some of torch's types
            content = safetensors.torch.save({"": value.detach().cpu().contiguous()})
            return ["tensor", arrays.write(content)]
        case None | int() | float() | str():
            return ["plain", value]
        case list() | tuple():
            return ["list", [_outline(one, arrays) for one in value]]
        case dict() if all(isinstance(key, str) for key in value):
            return ["dict", {key: _outline(one, arrays) for key, one in value.items()}]
        case Exception():
            kinds = (name for name, kind in _ERRORS.items() if isinstance(value, kind))
            return ["error", next(kinds, None), str(value) or repr(value)]
    raise TypeError(f"ranks exchange only plain data, and not {value!r:.100}")


def _filled(outline: list[Any], arrays: IO[bytes]) -> Any:
    match outline:
        case ["array"]:
            return np.load(arrays, allow_pickle=False)
        case ["scalar"]:
            return np.load(arrays, allow_pickle=False)[()]
        case ["tensor", size]:
            return safetensors.torch.load(arrays.read(size))[""]
        case ["plain", value]:
            return value
        case ["list", items]:
            return [_filled(one, arrays) for one in items]
        case ["dict", entries]:
            return {key: _filled(one, arrays) for key, one in entries.items()}
        case ["error", kind, text]:
            return _ERRORS.get(kind, RuntimeError)(text)
    raise ConnectionError("another rank's message cannot be read")
