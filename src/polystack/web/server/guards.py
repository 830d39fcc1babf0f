"""Who may talk to the server, and how much."""

import ipaddress
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

MAX_MESSAGE_BYTES = 8192
MESSAGES_A_SECOND = 150
MESSAGE_BURST = 600

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # scripts of two releases must never mix
}
# The frame in which a pupil's program runs states the rest of its policy itself, since the static site has no headers.
_SANDBOX_HEADERS = _HEADERS | {"Content-Security-Policy": "sandbox allow-scripts; frame-ancestors 'self'"}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class HostCheck:
    """Refuses a Host that another site could point at this server, and a WebSocket or an upload from another site."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._host = host.lower()

    def _knows(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name == self._host or (bool(_address(name)) and not is_loopback(self._host))

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        only_reads = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        return self._knows(host) and (only_reads or headers.get("origin") in (f"http://{host}", f"https://{host}"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SANDBOX_HEADERS if scope["path"] == "/sandbox.html" else _HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._admits(scope):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            text = "Open the page at the address that `polystack serve` printed."
            await PlainTextResponse(text, 403)(scope, receive, send_with_headers)


class RateLimit:
    """A token bucket for one connection's messages."""

    def __init__(self) -> None:
        self._left = float(MESSAGE_BURST)
        self._counted = time.monotonic()

    def spend(self, cost: int) -> bool:
        now = time.monotonic()
        self._left = min(MESSAGE_BURST, self._left + (now - self._counted) * MESSAGES_A_SECOND) - cost
        self._counted = now
        return self._left >= 0
