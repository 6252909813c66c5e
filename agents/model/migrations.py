"""Stored weights, and their optimizer's moments, as today's network needs them."""

from pathlib import Path
from typing import Any

from torch import Tensor

from agents.model.network import BELIEFS, INPUTS, READERS
from romme_env import InputError
from romme_env.core.errors import quoted
from romme_env.core.files import read_json

# Version 1 named neither its inputs nor the parameters of its moments. This file does.
_VERSION_1 = Path(__file__).with_name("version_1.json")


def current(tensors: dict[str, Tensor], header: dict[str, Any]) -> dict[str, Tensor]:
    """A key ends in its layer and parameter, such as `snapshots.0.cards.weight`."""
    if header["config"].get("network"):
        # Its layers have no names that we know, so its inputs must lie where they did.
        if any(header["inputs"][part] != list(INPUTS[part]) for part in INPUTS if part != "rules"):
            raise InputError("its own network read the features of another romme-env")
        return tensors
    if header["version"] == 1:
        described = read_json(_VERSION_1)
        tensors, header = _from_version_1(tensors, **described), described
    for key, tensor in tensors.items():
        layer, parameter = key.split(".")[-2:]
        if layer in READERS and parameter == "weight" and tensor.ndim:
            tensors[key] = _by_name(
                tensor, header["inputs"][READERS[layer]], INPUTS[READERS[layer]]
            )
    return tensors


def _by_name(stored: Tensor, known: list[str], wanted: tuple[str, ...]) -> Tensor:
    """An input that the checkpoint never knew gets zeros, and so changes no move."""
    if newer := set(known) - set(wanted):
        raise InputError(f"it reads the input {quoted(min(newer))} of a newer romme-env")
    columns = stored.new_zeros(len(stored), len(wanted))
    columns[:, [wanted.index(name) for name in known]] = stored
    return columns


def _from_version_1(
    tensors: dict[str, Tensor], inputs: dict[str, list[str]], parameters: list[str]
) -> dict[str, Tensor]:
    """The last columns of its summary read the rules, and of its critic the privileged inputs.

    It had no FiLM and no belief, for which zeros stand.
    """
    migrated: dict[str, Tensor] = {}
    for key, tensor in tensors.items():
        if key.startswith("optimizer."):
            _, index, moment = key.split(".")
            key = f"optimizer.{moment}.{parameters[int(index)]}"
        *owner, layer, parameter = key.split(".")
        parts = {"cards" if layer == "card" else layer: tensor}
        if parameter == "weight" and (
            last := {"summary": "rules", "critic": "privileged"}.get(layer)
        ):
            width = len(inputs[last])
            parts = {layer: tensor, last: tensor.clone()}  # as the count of steps stays
            if tensor.ndim:
                parts = {layer: tensor[:, :-width].contiguous(), last: tensor[:, -width:]}
        migrated |= {".".join([*owner, name, parameter]): part for name, part in parts.items()}
        if (layer, parameter) == ("context", "bias") and "optimizer" not in owner:
            shapes = {
                "film.weight": (2 * len(tensor), len(inputs["rules"])),
                "belief_head.weight": (BELIEFS, len(tensor)),
                "belief_head.bias": (BELIEFS,),
            }
            migrated |= {
                ".".join([*owner, name]): tensor.new_zeros(shapes[name]) for name in shapes
            }
    return migrated
