"""One WebSocket: requests in, and the newest picture out. A slow reader skips frames, so nothing piles up."""

import asyncio
import contextlib

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from polystack.errors import InputError
from polystack.files import parse_json
from polystack.web.server.compiling import await_referee
from polystack.web.server.guards import RateLimit
from polystack.web.server.lobby import Lobby
from polystack.web.session import messages
from polystack.web.session.messages import Message
from polystack.web.session.session import Session
from polystack.web.session.updates import updates

_HELLO_SECONDS = 10.0
# What a request counts for in the rate limit, where it may start a process.
_COSTS = {"start": 20, "control": 10, "review": 10, "play_on": 20, "open_game": 20, "bring_back": 20}
_CLOSED_FOR_GOOD = (status.WS_1000_NORMAL_CLOSURE, status.WS_1001_GOING_AWAY, status.WS_1009_MESSAGE_TOO_BIG)


class _BadMessage(Exception):
    """The browser sent what the page never does. The argument is the reason for closing."""


async def serve_connection(socket: WebSocket, lobby: Lobby) -> None:
    await socket.accept()
    try:
        async with asyncio.timeout(_HELLO_SECONDS):
            hello = await _receive(socket)
        await await_referee(hello.get("setup"), lobby.offer.rules)
        await _serve_session(socket, lobby, hello)
    except (_BadMessage, TimeoutError) as error:
        await _close(socket, status.WS_1008_POLICY_VIOLATION, str(error))
    except WebSocketDisconnect:
        pass


async def _serve_session(socket: WebSocket, lobby: Lobby, hello: Message) -> None:
    evicted = asyncio.Event()
    session = lobby.enter(hello.get("resume"), hello.get("setup", {}), evicted)
    if not session:
        await _close(socket, status.WS_1013_TRY_AGAIN_LATER, "the server is full")
        return
    greeting = messages.hello(lobby.offer, session.token, resumed=session.token == hello.get("resume"))
    parts = (_listen(socket, session, lobby), _show(socket, session, greeting), evicted.wait())
    tasks = [asyncio.create_task(part) for part in parts]
    for_good = False
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    except WebSocketDisconnect as disconnect:
        for_good = disconnect.code in _CLOSED_FOR_GOOD
    finally:
        for task in tasks:
            task.cancel()
        lobby.leave(session, evicted, for_good=for_good)


async def _close(socket: WebSocket, code: int, reason: str) -> None:
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.close(code, reason)


async def _receive(socket: WebSocket) -> Message:
    event = await socket.receive()
    if event["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(event["code"])
    with contextlib.suppress(InputError):
        if isinstance(request := parse_json(event.get("text") or ""), dict):
            return request
    raise _BadMessage("a message must be a JSON object")


async def _listen(socket: WebSocket, session: Session, lobby: Lobby) -> None:
    rate_limit = RateLimit()
    while True:
        request = await _receive(socket)
        if not rate_limit.spend(_COSTS.get(str(request.get("type")), 1)):
            raise _BadMessage("too many messages")
        if "setup" in request:
            await await_referee(request["setup"], lobby.offer.rules)
        session.handle(request)
        await asyncio.sleep(0)  # a queue of messages must not keep other matches waiting


async def _show(socket: WebSocket, session: Session, greeting: Message) -> None:
    """Send until the socket fails. It is for the listener to say how the connection ended."""
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_text(messages.to_text(greeting))
        async for message in updates(session):
            await socket.send_text(messages.to_text(message))
    await asyncio.Event().wait()
