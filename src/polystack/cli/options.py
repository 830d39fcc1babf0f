"""The options that commands share."""

import locale
from pathlib import Path
from typing import Annotated, Any

import typer

from polystack.agents.external.processes.limits import DEFAULT_THINK_SECONDS, Limits

MAX_GAMES = 1_000_000

AGENT_HELP = (
    "A built-in name, a model or weights file, a source file or zip, module:callable, file.py:callable, "
    "cmd:COMMAND or tbp:COMMAND."
)

AgentOption = Annotated[str, typer.Option("--agent", metavar="AGENT", help=AGENT_HELP)]
OpponentOption = Annotated[
    str | None, typer.Option("--opponent", metavar="AGENT", help="The other player in versus. By default best.")
]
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
RetryFaultsOption = Annotated[
    bool, typer.Option("--retry-faults", help="Play again the stored games that ended in a fault.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

LIMITS = "Limits"  # a heading in the help
StartupTimeOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Added to the first move's time.", rich_help_panel=LIMITS)
]
MoveTimeOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="CPU time for each move.", rich_help_panel=LIMITS)
]
GameTimeOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="CPU time for a whole game.", rich_help_panel=LIMITS)
]
ThinkOption = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help=f"How long a tbp: bot is left to think before each move. By default {DEFAULT_THINK_SECONDS:g}.",
        rich_help_panel=LIMITS,
    ),
]
MemoryOption = Annotated[
    int | None, typer.Option(metavar="MB", help="For a player and its children.", rich_help_panel=LIMITS)
]
SandboxOption = Annotated[
    bool | None,
    typer.Option(
        "--sandbox/--no-sandbox",
        help="Isolate every program, or none: no network, and only its own files. By default, those from a folder, "
        "a zip or an entrants file.",
        rich_help_panel=LIMITS,
    ),
]


def make_limits(
    startup: float | None = None,
    move: float | None = None,
    game: float | None = None,
    memory: int | None = None,
    sandbox: bool | None = None,
    output: int | None = None,
    think: float | None = None,
) -> Limits:
    """None stands for a limit's default."""
    given: dict[str, Any] = {
        "startup_seconds": startup,
        "move_seconds": move,
        "game_seconds": game,
        "memory_mb": memory,
        "output_bytes": output,
        "think_seconds": think,
    }
    return Limits(**{name: value for name, value in given.items() if value is not None}, sandbox=sandbox)


def uses_decimal_comma() -> bool:
    usual = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "")
        return locale.localeconv()["decimal_point"] == ","
    except locale.Error:  # the environment names settings that are not installed
        return False
    finally:
        locale.setlocale(locale.LC_NUMERIC, usual)


def make_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked. A fresh one is announced, so that the run can be repeated."""
    from polystack.game.game import choose_seed

    chosen = choose_seed(seed, games)
    if seed is None:
        typer.echo(f"seed {chosen}", err=True)
    return chosen
