"""The table over HTTP, for this machine's browser alone. No path or parameter names a file."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from agents.spec import load_player
from romme_env import InputError
from romme_env.core.errors import validated, whole_number
from romme_env.core.files import naming, parse_json
from romme_env.core.language import tr
from romme_lab.common.languages import speaking
from romme_lab.common.terminal import rules_title
from romme_lab.pages.rendering import POLICY, render_page
from romme_lab.playing.party import Party
from romme_lab.web.reviews import Reviews
from romme_lab.web.table import Click, Table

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


def server_for(
    party: Party, adviser: str, language: str, keep: Callable[[], None]
) -> uvicorn.Server:
    """Those who move before the person have moved when this returns."""
    app = _Site(party, adviser, language, keep).app
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none"))


class _Site:
    def __init__(self, party: Party, adviser: str, language: str, keep: Callable[[], None]) -> None:
        self._language, self._reviews = language, Reviews(adviser, language)
        # One thread, so that clicks never overlap and the engine's scratch space is made once.
        self._thread = ThreadPoolExecutor(1)
        self._table = self._thread.submit(
            self._spoken, lambda: Table(party, load_player(adviser), keep)
        ).result()
        self.app = Starlette(
            routes=[
                Route("/", self._page),
                Route("/state", self._state),
                Route("/click", self._click, methods=["POST"]),
                Route("/review", self._review, methods=["POST"]),
            ],
            middleware=[
                Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]),
                Middleware(BaseHTTPMiddleware, dispatch=_own_origin_only),
            ],
            exception_handlers={InputError: lambda _, error: _refused(str(error), 400)},
            lifespan=self._lifespan,
            max_body_size=LARGEST_REQUEST,
        )

    async def _page(self, request: Request) -> Response:
        party, policy = self._table.party, f"{POLICY}; connect-src 'self'"
        rules = party.played.rules
        title = rules_title({"rules": rules.preset, "options": rules.overrides()})
        with speaking(self._language):
            page = render_page("web/page.html.jinja", policy, names=party.labels, title=title)
        return HTMLResponse(page)

    async def _state(self, request: Request) -> Response:
        state = self._table.state
        is_known = request.query_params.get("unless") == state["version"]
        return JSONResponse(None if is_known else state)

    async def _click(self, request: Request) -> Response:
        click = validated(Click, parse_json(await request.body()))
        return JSONResponse(await self._at_table(lambda: self._table.click(click)))

    async def _review(self, request: Request) -> Response:
        return JSONResponse(await self._at_table(self._report_review))

    def _report_review(self) -> dict[str, Any]:
        table, party = self._table, self._table.party
        if not table.game.is_over or table.seat is None:
            return {"refusal": tr("A round that you played is reviewed when it is over.")}
        if not self._reviews.has_begun(table.round + 1):
            self._reviews.begin(party.record(), table.round + 1, party.you, party.is_match)
        return self._reviews.report()

    async def _at_table(self, work: Callable[[], Answer]) -> Answer:
        return await asyncio.wrap_future(self._thread.submit(self._spoken, work))

    def _spoken(self, work: Callable[[], Answer]) -> Answer:
        with speaking(self._language):
            return work()

    @asynccontextmanager
    async def _lifespan(self, app: Starlette) -> AsyncIterator[None]:
        yield
        self._thread.shutdown()
        self._reviews.close()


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
