"""The agents that come with the package. Nothing here imports torch."""

from pathlib import Path

SHIPPED = {
    name: Path(__file__).with_name(f"{name}.safetensors")
    for name in ("pretrained", "pretrained-v1")
}
