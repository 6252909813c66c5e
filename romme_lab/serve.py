"""`romme serve`: answers situations with a turn, one JSON object a line. See docs/serving.md."""

import json
from collections.abc import Iterator
from typing import IO, Any

from pydantic import BaseModel, ConfigDict

from agents.levels import LEVELS
from agents.lines import own_line
from agents.model.shipped import SHIPPED
from agents.outside import LONGEST_LINE, PROTOCOL_VERSION
from agents.spec import AnyPlayer, load_player
from romme_env import HABITS, InputError, Player
from romme_env.core.errors import one_of, validated
from romme_env.core.files import MEGABYTE, check_version, naming, parse_json
from romme_env.core.jobs import load_engine
from romme_env.game.situations import read_situation
from romme_env.players import BOTS
from romme_lab.common.narration import describe_line

# A request may come from anyone, so it names no file and no code.
SERVED_PLAYERS = (*BOTS, *SHIPPED, *LEVELS, *HABITS)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: int | str | None = None
    version: int = PROTOCOL_VERSION
    situation: dict[str, Any]
    player: str | None = None
    legal: Any = None  # what a tournament adds for outside bots
    best: Any = None


def serve(player: AnyPlayer, requests: IO[bytes], answers: IO[str]) -> None:
    """Until the requests end. A request that cannot be answered gets an error."""
    load_engine()  # so that no request waits for it
    players: dict[str | None, Player] = {None: load_player(player)}
    for line in _lines(requests):
        known = None
        try:
            if len(line) > LONGEST_LINE:
                raise InputError(f"the line is longer than {LONGEST_LINE // MEGABYTE} MB")
            data = parse_json(line)
            if isinstance(data, dict) and type(data.get("id")) in (int, str):
                known = data["id"]
            answer = _answer(data, players)
        except InputError as error:
            answer = {"error": str(error)}
        print(
            json.dumps({"id": known, "version": PROTOCOL_VERSION} | answer),
            file=answers,
            flush=True,
        )


def _answer(data: Any, players: dict[str | None, Player]) -> dict[str, Any]:
    if isinstance(data, dict):
        check_version(data.get("version", PROTOCOL_VERSION), PROTOCOL_VERSION)
    request = validated(_Request, data)
    if request.player is not None and request.player not in players:
        players[request.player] = load_player(one_of("player", request.player, SERVED_PLAYERS))
    with naming("situation"):
        situation = read_situation(request.situation)
    game = situation.samples(1, 0, None)[0][0] if situation.buried else situation.game
    return describe_line(game, own_line(game, players[request.player]))


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    """Of an overlong line only the start, which is still too long."""
    while line := file.readline(LONGEST_LINE + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(LONGEST_LINE)
        if not line.isspace() or len(line) > LONGEST_LINE:
            yield line
