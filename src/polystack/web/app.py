"""The routes: the page's files, its WebSocket, and replays in and out."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from polystack.arena.running.executors import in_background
from polystack.errors import PolystackError
from polystack.web.connection import serve_connection
from polystack.web.guards import HostCheck
from polystack.web.lobby import Lobby
from polystack.web.session import Session
from polystack.web.viewer import MAX_REPLAY_BYTES, LoadedReplay

_STATIC = Path(__file__).parent / "static"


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
            WebSocketRoute("/{path:path}", _turn_away),
            Route("/matches/{token}/boards/{board:int}", _download),
            Route("/matches/{token}/replay", _upload, methods=["POST"]),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(HostCheck, host=host)],
        exception_handlers={PolystackError: _explain, ClientDisconnect: _explain},
        lifespan=lifespan,
    )
    app.state.lobby, app.state.opening = lobby, set()
    return app


async def _turn_away(socket: WebSocket) -> None:
    await socket.close()


async def _explain(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)


def _session(request: Request) -> Session:
    lobby: Lobby = request.app.state.lobby
    if session := lobby.sessions.get(request.path_params["token"]):
        return session
    raise HTTPException(404, "the server no longer has this match")


async def _download(request: Request) -> Response:
    seat = _session(request).live_seat(request.path_params["board"])
    writing = in_background(partial(seat.recording.copy().to_replay, seat.game.copy(), seat.end))
    return Response(await asyncio.wrap_future(writing), media_type="application/json")


async def _upload(request: Request) -> Response:
    session, opening = _session(request), request.app.state.opening
    if session in opening:
        raise HTTPException(429, "another replay is still being opened")
    opening.add(session)
    try:
        replay = await asyncio.wrap_future(in_background(partial(LoadedReplay, await _body(request))))
    finally:
        opening.remove(session)
    _session(request).open_replay(replay)  # unless the tab has closed meanwhile
    return Response(status_code=204)


async def _body(request: Request) -> bytes:
    too_large = HTTPException(
        413, f"the page opens replays of up to {MAX_REPLAY_BYTES >> 20} MB; `polystack replay` takes any size"
    )
    if int(request.headers.get("content-length", 0)) > MAX_REPLAY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REPLAY_BYTES:
            raise too_large
    return bytes(body)
