"""`romme replay`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from romme_lab.commands.options import LanguageOption, RecordArgument
from romme_lab.common.terminal import progress_bar


def replay(
    record: RecordArgument,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where the page goes.", show_default="RECORD with .html"),
    ] = None,
    seat: Annotated[
        int | None, Option(help="Show only what this player knew.", show_default="all hands open")
    ] = None,
    review: Annotated[
        bool | None,
        Option(
            help="Add what `romme review` finds. It takes some seconds for each round.",
            show_default="for a round, not for a match",
        ),
    ] = None,
    lang: LanguageOption = "en",
) -> None:
    """Turn a record into one HTML page, to step through in a browser."""
    from romme_env import InputError
    from romme_env.core.files import naming, read_json
    from romme_env.core.language import tr
    from romme_env.game.records import is_match_record
    from romme_lab.common.languages import speaking
    from romme_lab.common.output import save_text
    from romme_lab.replay.page import replay_page
    from romme_lab.review.reviewing import ALL_TURNS
    from romme_lab.review.reviewing import review as find

    out = out or record.with_suffix(".html")
    if out.resolve() == record.resolve():
        raise InputError(f"{out}: the page would replace its record; choose another --out")
    with speaking(lang):
        with naming(record):
            data = read_json(record)
            page = replay_page(data, seat, language=lang)
        save_text(out, page)  # so that Ctrl-C costs only the review
        if review or (review is None and not is_match_record(data)):
            with naming(record), progress_bar(tr("Review")) as progress:
                found = find(data, seat=seat, turns=ALL_TURNS, progress=progress)
            save_text(out, replay_page(data, seat, review=found, language=lang))
        print(tr("Open {page} in a browser.", page=out))
