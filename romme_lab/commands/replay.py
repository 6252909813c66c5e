"""`romme replay`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def replay(
    record: Annotated[
        Path, Argument(metavar="RECORD", help="From `romme play` or `romme tournament --records`.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where the page goes.", show_default="RECORD with .html"),
    ] = None,
    seat: Annotated[
        int | None, Option(help="Begin with this player's view.", show_default="all hands open")
    ] = None,
) -> None:
    """Turn a record into one HTML page, to step through in a browser."""
    from romme_env import InputError
    from romme_env.core.files import naming, read_json
    from romme_lab.common.output import save_text
    from romme_lab.replay.page import replay_page

    with naming(record):
        page = replay_page(read_json(record), seat)
    out = out or record.with_suffix(".html")
    if out.resolve() == record.resolve():
        raise InputError(f"{out}: the page would replace its record; choose another --out")
    save_text(out, page)
    print(f"Open {out} in a browser.")
