"""Tables, and their places in the docs."""

import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from agents import ranks
from romme_env import InputError

LIBRARIES = ("numba", "torch", "open-spiel", "rlcard", "rummikub-solver", "sb3-contrib")
DOCS = Path(__file__).parents[2] / "docs"


@dataclass(frozen=True)
class Figures:
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    picture: str = ""  # as SVG

    def markdown(self) -> str:
        return "\n\n".join(filter(None, (grid(self.headers, self.rows), self.note)))


def machine() -> str:
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    return f"{_processor()}, {ranks.cores()} cores; Python {platform.python_version()}, {versions}."


def grid(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headers, ["---"] * len(headers), *rows])


def write(page: Path, name: str, content: Figures | str) -> None:
    """Replaces what stands between the part's two marks."""
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    before, _, rest = page.read_text("utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise InputError(f"{page} lacks {start} and {end}")
    text = content if isinstance(content, str) else content.markdown()
    page.write_text(f"{before}{start}\n{text}\n{end}{after}", "utf-8")


def rounded(value: float) -> str:
    """Three digits, which is more than a second run would repeat."""
    near = float(f"{value:.3g}")
    return f"{near:,.0f}" if near >= 100 else f"{near:g}"


def _processor() -> str:
    path = Path("/proc/cpuinfo")
    text = path.read_text("utf-8") if path.exists() else ""
    fields = dict(re.findall(r"(?m)^(model name|cpu family|model)\s*: (.*)$", text))
    if len(fields) < 3:
        return platform.processor() or platform.machine()
    # A virtual machine often hides the part number.
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"
