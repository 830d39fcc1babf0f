"""The routes: the page's files, its WebSocket, files in and out, and the Python that runs in the browser."""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocketClose

from polystack.arena.running.executors import in_background
from polystack.errors import InputError, PolystackError
from polystack.web.server.connection import serve_connection
from polystack.web.server.guards import HostCheck
from polystack.web.server.lobby import Lobby
from polystack.web.session.session import Session
from polystack.web.session.transfers import check_upload_size, download_job, read_upload
from polystack.web.site.engine import python_for_the_browser

_STATIC = Path(__file__).parents[1] / "static"
_STATUSES: dict[str | None, int] = {"match_is_gone": 404, "too_large": 413, "still_opening": 429}  # or else 400


def create_app(lobby: Lobby, host: str) -> Starlette:
    """`host` is the name or address on which the server listens."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        lobby.close()

    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)  # Windows takes these from its registry, where they are often wrong
    app = Starlette(
        routes=[
            WebSocketRoute("/ws", partial(serve_connection, lobby=lobby)),
            WebSocketRoute("/{path:path}", WebSocketClose()),
            Route("/matches/{token}/{name:path}", _download),
            Route("/matches/{token}/{name:path}", _upload, methods=["POST"]),
            Route("/engine/{name}", _python_file),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(HostCheck, host=host)],
        exception_handlers={PolystackError: _explain, ClientDisconnect: _explain},
        lifespan=lifespan,
    )
    app.state.lobby = lobby
    app.state.opening = set()
    return app


async def _explain(_: Request, error: Exception) -> Response:
    """The page words the error itself, from the header."""
    code, values = (error.code, error.values) if isinstance(error, PolystackError) else (None, {})
    headers = {"Polystack-Error": json.dumps({"code": code, "values": values})}
    return PlainTextResponse(str(error), _STATUSES.get(code, 400), headers)


def _session(request: Request) -> Session:
    lobby: Lobby = request.app.state.lobby
    if session := lobby.sessions.get(request.path_params["token"]):
        return session
    raise InputError("the server no longer has this match", code="match_is_gone")


async def _download(request: Request) -> Response:
    writing = in_background(download_job(_session(request), request.path_params["name"]))
    return Response(await asyncio.wrap_future(writing), media_type="application/octet-stream")


async def _upload(request: Request) -> Response:
    session = _session(request)
    opening = request.app.state.opening
    if session in opening:
        raise InputError("another file is still being opened", code="still_opening")
    opening.add(session)
    session.handle({"type": "pause", "paused": True})
    try:
        reading = in_background(partial(read_upload, request.path_params["name"], await _body(request)))
        give = await asyncio.wrap_future(reading)
    finally:
        opening.remove(session)
    give(_session(request))  # this fails if the tab has closed meanwhile
    return Response(status_code=204)


async def _body(request: Request) -> bytes:
    check_upload_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_upload_size(len(body))
    return bytes(body)


async def _python_file(request: Request) -> Response:
    """A pupil's Python entry runs in the browser. The first request fetches Python for that, unless it is in the cache."""
    files = await asyncio.wrap_future(in_background(python_for_the_browser))
    data = files.get(request.path_params["name"])
    return Response(data, 404 if data is None else 200, media_type="application/octet-stream")
