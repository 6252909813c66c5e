"""Code from the docs, so that what is measured is what a reader copies."""

import re
from typing import Any

from benchmarks.support.page import DOCS


def recipe(page: str, name: str) -> Any:
    """What the name stands for, in the one block that defines it."""
    blocks = (DOCS / page).read_text("utf-8").split("```python")
    block = next(one for one in blocks if re.search(rf"(?m)^(def |class )?{name}\b", one))
    names: dict[str, Any] = {}
    exec(block.partition("```")[0], names)
    return names[name]
