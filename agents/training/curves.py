"""A run's curves, for TensorBoard and as CSV."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from torch.utils.tensorboard import SummaryWriter

from romme_env.core.files import write_whole

CSV_FILE = "curves.csv"
Plot: TypeAlias = Callable[[int, dict[str, float]], None]


@contextmanager
def plotting(folder: Path, steps: int) -> Iterator[Plot]:
    """Drops what a killed run plotted after the checkpoint at these steps."""
    path, kept = folder / CSV_FILE, io.StringIO()
    lines = path.read_text("utf-8", "replace").splitlines() if steps and path.exists() else []
    rows = [row for row in csv.reader(lines) if len(row) == 3 and row[0].isdecimal()]
    csv.writer(kept).writerows(
        [("steps", "metric", "value"), *(row for row in rows if int(row[0]) <= steps)]
    )
    write_whole(path, kept.getvalue().encode())
    with (
        SummaryWriter(
            folder.absolute(), purge_step=steps + 1 if steps else 0, flush_secs=5
        ) as events,
        path.open("a", encoding="utf-8", newline="") as file,
    ):

        def plot(steps: int, metrics: dict[str, float]) -> None:
            for tag, value in metrics.items():
                events.add_scalar(tag, value, steps)
            csv.writer(file).writerows((steps, tag, float(metrics[tag])) for tag in metrics)
            file.flush()

        yield plot


def nowhere(steps: int, metrics: dict[str, float]) -> None:
    """The `Plot` of all ranks but the first."""
