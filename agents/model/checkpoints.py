"""Weights on disk: safetensors, with what they were trained on in the header."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from agents.model import migrations
from agents.model.network import INPUTS, Network
from agents.model.own_network import AnyNetwork, NetworkClass, OwnNetwork, name_of_network
from romme_env import OBSERVATION_VERSION, InputError
from romme_env.core.files import check_version, naming, write_whole

# Changes with the network's layers or the header. New inputs need no new version.
FILE_VERSION = 2
_HEADER = "romme-env"


def save(path: Path, tensors: dict[str, Tensor], header: dict[str, Any]) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise FloatingPointError("the weights are not finite")
    versions = {"version": FILE_VERSION, "observation_version": OBSERVATION_VERSION}
    # A user's network may tie its weights, which safetensors refuses.
    tensors = {key: tensor.cpu().contiguous().clone() for key, tensor in tensors.items()}
    write_whole(
        path,
        safetensors.torch.save(
            tensors, {_HEADER: json.dumps(versions | header | {"inputs": INPUTS})}
        ),
    )


@contextmanager
def reading(path: Path) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """The tensors, for today's network, and the header.

    Whatever the block finds missing is blamed on the file.
    """
    with blamed_on(path):
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            # Copies, since Windows would not replace a file that is still mapped.
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
        check_version(header["version"], FILE_VERSION)
        if header["observation_version"] != OBSERVATION_VERSION:
            raise InputError(
                f"trained on observation version {header['observation_version']}, "
                f"but this romme-env has version {OBSERVATION_VERSION}"
            )
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError("the weights are not finite")
        yield migrations.current(tensors, header), header


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except (SafetensorError, LookupError, TypeError, RuntimeError):
            raise InputError("damaged, or no agent that `romme train` saved") from None


def network_of(
    weights: dict[str, Tensor], stored: str | None, named: NetworkClass | None
) -> AnyNetwork:
    """`stored` is the name of a user's class in the header, and `named` is what they gave now."""
    check_named(stored, named)
    blocks = sum(key.endswith("inner.bias") for key in weights)
    network = OwnNetwork(named) if named else Network(len(weights["cards.weight"]), blocks)
    with fitting(named):
        network.load_state_dict(weights)
    return network


def check_named(stored: str | None, named: NetworkClass | None) -> None:
    if stored and not named:
        raise InputError(
            f"its network is the class {stored}, and a checkpoint never runs code by itself; "
            "name the class again, as network=file.py:Class"
        )
    if named and not stored:
        raise InputError(f"it holds the built-in network, and not {name_of_network(named)}")


@contextmanager
def fitting(named: NetworkClass | None) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, KeyError) as error:
        if not named:
            raise
        reason = " ".join(str(error).split())
        raise InputError(f"its weights do not fit {name_of_network(named)}: {reason}") from None
