"""`polystack serve`: the two-board page."""

import logging
import os
import threading
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.agents.external.processes.limits import DEFAULT_LIMITS
from polystack.cli import options
from polystack.cli.rule_options import RuleOptions, takes_rules

if TYPE_CHECKING:
    from polystack.course.racing import Racers


@takes_rules(
    None,
    helps={"rules": "The rule set. By default farady; versus for a tbp: bot; tower, or its course's, for a folder."},
)
def serve(
    *,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="FOLDER", help="A class's submissions, or a round of a course, to choose agents from."),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", metavar="AGENT", help=f"Put an agent on a board; may be repeated. {options.AGENT_HELP}"
        ),
    ] = None,
    rules: RuleOptions,
    seed: options.SeedOption = None,
    host: Annotated[
        str,
        typer.Option(
            "--host", metavar="ADDRESS", help="The address to listen on. 0.0.0.0 lets in anyone on your network."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option("--port", min=0, max=65535, metavar="N", help="By default 8042, or any free one if that is busy."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    memory: options.MemoryOption = DEFAULT_LIMITS.memory_mb,
    think: options.ThinkOption = None,
    sandbox: options.SandboxOption = None,
) -> None:
    """Open the two-board page: play yourself, or watch any two agents on the same pieces."""
    from polystack.agents.sources.lookup import source_of
    from polystack.game.game import choose_seed
    from polystack.web.boards.roster import Roster
    from polystack.web.server import startup
    from polystack.web.server.guards import is_loopback
    from polystack.web.server.lobby import Lobby
    from polystack.web.server.threads import ThreadWorker
    from polystack.web.session.setups import Offer

    agents, racers = _with_racers(agents or [], folder)
    if racers:
        chosen = racers.rules_with(rules.name, rules.settings)
    else:
        usual = "farady" if all("farady" in source_of(name).plays for name in agents) else "versus"
        chosen = replace(rules, name=usual if rules.name is None else rules.name).rules()
    memory_mb = options.make_limits(memory=memory).memory_mb
    roster = Roster(agents, chosen, ThreadWorker, memory_mb, think, sandbox, racers.sources if racers else {})
    offer = Offer(chosen, roster, None if seed is None else choose_seed(seed))
    with startup.listen(host, port) as listener:
        if not is_loopback(host):
            logging.getLogger("polystack").warning("anyone who can reach this computer can use the page and its agents")
        address = startup.address_of(listener, host)
        typer.echo(address)
        typer.echo("The page is at the address above. Ctrl-C stops it.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        startup.run(Lobby(offer), listener, host)


def _with_racers(agents: list[str], folder: Path | None) -> "tuple[list[str], Racers | None]":
    """A class's folder may be given as an agent too."""
    if folder is None and not any(map(os.path.isdir, agents)):
        return agents, None
    from polystack.course.racing import is_a_class_folder, racers_in

    folder = folder or next(filter(is_a_class_folder, map(Path, filter(os.path.isdir, agents))), None)
    if folder is None:
        return agents, None
    return [name for name in agents if Path(name) != folder], racers_in(folder)
