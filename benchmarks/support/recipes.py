"""Code from the docs, so that what is measured is what a reader copies."""

from typing import Any

from benchmarks.support.page import DOCS


def recipe(page: str, name: str) -> Any:
    """The function or class of that name, from the one block that defines it."""
    blocks = (DOCS / page).read_text("utf-8").split("```python")
    block = next(one for one in blocks if f"def {name}(" in one or f"class {name}:" in one)
    names: dict[str, Any] = {}
    exec(block.partition("```")[0], names)
    return names[name]
