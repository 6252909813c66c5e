"""The agents that come with the package. Nothing here imports torch."""

from pathlib import Path

_FIRST = Path(__file__).with_name("pretrained-v1.safetensors")
SHIPPED = {"pretrained": _FIRST, "pretrained-v1": _FIRST}
