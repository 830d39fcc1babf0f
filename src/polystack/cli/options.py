"""The options that commands share."""

from pathlib import Path
from typing import Annotated

import typer

MAX_GAMES = 1_000_000

AGENT_HELP = "A built-in name, a model or weights file, module:callable, file.py:callable, or cmd:COMMAND."

AgentOption = Annotated[str, typer.Option("--agent", metavar="AGENT", help=AGENT_HELP)]
SeedOption = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="The first game's seed. By default a fresh one.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Cores to use. By default all of them.")
]
RecordOption = Annotated[
    Path | None,
    typer.Option("--record", metavar="FILE", help="Save a replay. Of several games, each gets FILE-SEED.json."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

LIMITS = "Limits"  # a heading in the help
StartupTimeOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="Added to the first move's time.", rich_help_panel=LIMITS)
]
MoveTimeOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="For each move, by the wall clock.", rich_help_panel=LIMITS)
]
MemoryOption = Annotated[int, typer.Option(metavar="MB", help="For a player and its children.", rich_help_panel=LIMITS)]


def make_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked. A fresh one is announced, so that the run can be repeated."""
    from polystack.game.game import choose_seed

    chosen = choose_seed(seed, games)
    if seed is None:
        typer.echo(f"seed {chosen}", err=True)
    return chosen
