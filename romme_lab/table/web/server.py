"""The table over HTTP, for this machine's browser alone.

A request can name no file but a saved game that the server has listed.
"""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import uvicorn
from pydantic import BaseModel, ConfigDict
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from romme_env import InputError
from romme_env.core.errors import Model, validated, whole_number
from romme_env.core.files import naming, parse_json
from romme_env.core.language import tr
from romme_lab.common.languages import speaking
from romme_lab.pages.rendering import POLICY, render_page
from romme_lab.rulebook.explain import explain, heading_of
from romme_lab.table.saving import SavedGame
from romme_lab.table.web.lobby import NewGame
from romme_lab.table.web.room import Room
from romme_lab.table.web.table import Click

HOST = "127.0.0.1"
LARGEST_REQUEST = 4096
_HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'none'"}

Answer = TypeVar("Answer")


def listen(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        with naming(f"port {port}"):
            return socket.create_server((HOST, whole_number("port", port, 0, 65535)))
    except InputError as error:
        raise InputError(f"{error}; choose another --port, or 0 for any that is free") from None


@contextmanager
def serving(
    listening: socket.socket, game: SavedGame, adviser: str, language: str
) -> Iterator[Room]:
    """Serves within the block, from a thread, where Uvicorn leaves the signals to the caller."""
    # One thread for the game, so that clicks never overlap and the engine's scratch space is one.
    with ThreadPoolExecutor(1) as table_thread:
        room = table_thread.submit(Room, game, adviser, language).result()
        app = _Site(room, table_thread).app
        config = uvicorn.Config(
            app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=5
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listening]])
        thread.start()
        try:
            yield room
        finally:
            server.should_exit = True
            thread.join()
            room.reviews.close()


class _Request(BaseModel):
    """For the requests that have one key each."""

    model_config = ConfigDict(extra="forbid", strict=True)

    round: int = 0
    file: str = ""
    language: str = ""


class _Site:
    def __init__(self, room: Room, table_thread: ThreadPoolExecutor) -> None:
        self._room, self._thread = room, table_thread
        self.app = Starlette(
            routes=[
                Route("/", self._page),
                Route("/state", self._state),
                self._post("/click", Click, lambda click: room.state(room.table.click(click))),
                self._post("/review", _Request, lambda asked: room.review(asked.round)),
                self._post("/choices", _Request, lambda _: room.choices()),
                self._post("/new", NewGame, room.begin),
                self._post("/resume", _Request, lambda asked: room.resume(asked.file)),
                self._post("/language", _Request, lambda asked: room.speak(asked.language)),
            ],
            middleware=[
                Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
                Middleware(BaseHTTPMiddleware, dispatch=_own_origin_only),
            ],
            exception_handlers={InputError: lambda _, error: _refused(str(error), 400)},
            max_body_size=LARGEST_REQUEST,
        )

    def _post(self, path: str, model: type[Model], work: Callable[[Model], Any]) -> Route:
        async def answer(request: Request) -> Response:
            asked = validated(model, parse_json(await request.body()))
            return JSONResponse(await self._at_table(lambda: work(asked)) or {})

        return Route(path, answer, methods=["POST"])

    async def _page(self, request: Request) -> Response:
        return HTMLResponse(await self._at_table(self._render))

    async def _state(self, request: Request) -> Response:
        state = await self._at_table(lambda: self._room.state(self._room.table.state))
        is_known = request.query_params.get("unless") == state["version"]
        return JSONResponse(None if is_known else state)

    def _render(self) -> str:
        party = self._room.game.party
        rules = party.played.rules
        title = heading_of(rules.preset)
        return render_page(
            "table/web/page.html.jinja",
            f"{POLICY}; connect-src 'self'",
            names=party.labels,
            title=tr("{rules}, with house rules", rules=title) if rules.overrides() else title,
            sentences=explain(rules)["sentences"],
            page=self._room.page,
        )

    async def _at_table(self, work: Callable[[], Answer]) -> Answer:
        def spoken() -> Answer:
            with speaking(self._room.language):
                return work()

        return await asyncio.wrap_future(self._thread.submit(spoken))


async def _own_origin_only(request: Request, answer: RequestResponseEndpoint) -> Response:
    own = f"http://{request.headers['host']}"
    site = request.headers.get("sec-fetch-site", "none")
    if request.headers.get("origin", own) != own or site not in ("none", "same-origin"):
        return _refused("only the table's own page may ask; enter its address by hand", 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _refused(reason: str, status: int) -> Response:
    return JSONResponse({"refusal": reason}, status)
