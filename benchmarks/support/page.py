"""Tables, and their places in the docs."""

import os
import platform
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from romme_env import InputError

DOCS = Path(__file__).parents[2] / "docs"


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    libraries: tuple[str, ...] = ()  # whose versions matter, besides our own
    note: str = ""
    names_machine: bool = True

    def markdown(self) -> str:
        lines = [self.headers, ["---"] * len(self.headers), *self.rows]
        names = ("romme-env", *self.libraries)
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in names)
        machine = (
            f"{_processor()}, {os.cpu_count()} cores; "
            f"Python {platform.python_version()}, {versions}."
        )
        grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        return "\n\n".join(filter(None, (grid, self.note, machine * self.names_machine)))


def write(page: Path, name: str, table: Table) -> None:
    """Replaces what stands between the part's two marks."""
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    before, _, rest = page.read_text("utf-8").partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise InputError(f"{page} lacks {start} and {end}")
    page.write_text(f"{before}{start}\n{table.markdown()}\n{end}{after}", "utf-8")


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
