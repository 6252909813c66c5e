"""`romme serve`"""

import sys
from contextlib import redirect_stdout, suppress
from typing import Annotated

from typer import Option


def serve(
    player: Annotated[
        str, Option(help="Who answers, unless a request names a shipped player.")
    ] = "pretrained",
) -> None:
    """Answer situations with a turn, for other programs: JSON lines on stdin and stdout.

    A request looks like this: `{"id": 1, "situation": {"hand": "7h 8h 9h 2s", "opened": true}}`
    """
    from romme_lab.serve import serve as answer

    answers = sys.stdout
    with redirect_stdout(sys.stderr), suppress(BrokenPipeError):  # a user's bot may print
        answer(player, sys.stdin.buffer, answers)
