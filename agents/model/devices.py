"""Arrays on their way to the device that a network runs on."""

import torch
from torch import Tensor

from romme_env.core.arrays import Array


def on_device(array: Array, device: torch.device | str) -> Tensor:
    tensor = torch.from_numpy(array)
    if torch.device(device).type != "cuda":
        return tensor.to(device)
    # A copy from pageable memory waits for the GPU, and so for every other worker's turn on it.
    return tensor.pin_memory().to(device, non_blocking=True)
