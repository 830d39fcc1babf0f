"""`polystack serve`: the two-board page."""

import logging
import threading
import webbrowser
from typing import Annotated

import typer

from polystack.cli import options

_SLOW_START_SECONDS = 1.5


def serve(
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", metavar="AGENT", help=f"Put an agent on a board; may be repeated. {options.AGENT_HELP}"
        ),
    ] = None,
    rules: options.RulesOption = "farady",
    width: options.WidthOption = None,
    height: options.HeightOption = None,
    pieces: options.PiecesOption = None,
    seed: options.SeedOption = None,
    max_pieces: options.MaxPiecesOption = None,
    host: Annotated[
        str, typer.Option("--host", help="The address to listen on. 0.0.0.0 lets in anyone on your network.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option("--port", min=0, max=65535, help="By default 8042, or any free one if that is busy.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Open the two-board page: play yourself, or watch any two agents on the same pieces."""
    from polystack.game.game import choose_seed
    from polystack.web import server
    from polystack.web.guards import is_loopback
    from polystack.web.lobby import Lobby
    from polystack.web.roster import Roster
    from polystack.web.setups import Offer

    chosen = options.make_rules(rules, width, height, pieces, max_pieces)
    offer = Offer(chosen, Roster(agents or [], chosen), None if seed is None else choose_seed(seed))
    with server.listen(host, port) as listener:
        notice = threading.Timer(_SLOW_START_SECONDS, typer.echo, ["Compiling the engine…"], {"err": True})
        notice.daemon = True
        notice.start()
        server.prepare_engine(chosen)
        notice.cancel()
        if not is_loopback(host):
            logging.getLogger("polystack").warning("anyone who can reach this computer can use the page and its agents")
        address = server.address_of(listener, host)
        typer.echo(address)
        typer.echo("The page is at the address above. Ctrl-C stops it.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run(Lobby(offer), listener, host)
