"""Starting the server."""

import errno
import gc
import socket
import sys

import uvicorn

from polystack.agents.loading import load_agent
from polystack.errors import InputError
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.web import jobs
from polystack.web.app import create_app
from polystack.web.falling import Falling
from polystack.web.guards import MAX_MESSAGE_BYTES
from polystack.web.lobby import Lobby
from polystack.web.workers import in_background

USUAL_PORT = 8042


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. With no port asked for it takes the usual one, or any if that is busy."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
        # Connections inherit this. Without it, a key's answer waits up to 40 ms for the last frame's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise InputError(f"cannot listen on {host}: {getattr(error, 'strerror', error)}") from None
        if port is None:
            return listen(host, 0)
        raise InputError(f"port {port} is in use; choose another with --port") from None


def address_of(listener: socket.socket, host: str) -> str:
    """Where a browser on this computer finds the page."""
    name = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"


def prepare_engine(rules: Rules) -> None:
    """Compile or load every kernel that the event loop calls, so that it never waits for the compiler."""
    game = Game(rules, 0)
    spot = Falling(game.board, game.piece).spot
    game.board.copy()._place_log(jobs.log_line(rules, game.piece, spot.move, 0))
    game.play(spot.move)


def prepare_agents(rules: Rules) -> None:
    """Have the agents ready that people try first. The controllers `ctr2` to `ctr5` share their code."""
    agents = [load_agent(name, rules) for name in ("ctr2" if rules.clears else "greedy", "best", "ctr1")]
    for agent in agents:
        jobs.warm_up(agent)
    for agent in agents:
        jobs.explain(agent, Game(rules, 0), rules.letters[0])


def make_server(lobby: Lobby, host: str) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(lobby, host),
        ws="websockets-sansio",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        proxy_headers=False,
        limit_concurrency=512,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def run(lobby: Lobby, listener: socket.socket, host: str) -> None:
    """Serve until Ctrl-C. Call `prepare_engine` first."""
    sys.setswitchinterval(0.001)  # a thread that compiles holds the interpreter lock this long at each turn
    gc.freeze()  # or else each full collection walks all of Numba while keys wait
    in_background(lambda: prepare_agents(lobby.offer.rules))
    make_server(lobby, host).run([listener])
