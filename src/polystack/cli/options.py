"""The options that commands share."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.errors import InputError, quoted

if TYPE_CHECKING:
    from polystack.game.rules import Rules

MAX_WORKERS = 1024
MAX_GAMES = 1_000_000

AGENT_HELP = "A built-in name, a model or weights file, module:callable, file.py:callable, or cmd:COMMAND."

AgentOption = Annotated[str, typer.Option("--agent", metavar="AGENT", help=AGENT_HELP)]
RulesOption = Annotated[str, typer.Option("--rules", metavar="tower|farady|classic", help="The rule set.")]
WidthOption = Annotated[int | None, typer.Option("--width", help="Columns, from 3 to 32.")]
WidthsOption = Annotated[
    list[str] | None,
    typer.Option("--width", "--widths", metavar="WIDTHS", help="Columns, from 3 to 32, or several: 5,10,15-20."),
]
HeightOption = Annotated[int | None, typer.Option("--height", help="Rows, from 4 to 60. The tower has no height.")]
PiecesOption = Annotated[
    str | None, typer.Option("--pieces", metavar="LETTERS|FILE", help="Letters out of ojlszit, or a piece file.")
]
SeedOption = Annotated[int | None, typer.Option("--seed", help="The first game's seed. By default a fresh one.")]
MaxPiecesOption = Annotated[
    int | None, typer.Option("--max-pieces", help="End a game after this many pieces. The tower's default is 1,000.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, max=MAX_WORKERS, help="Cores to use. By default all of them.")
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


def make_rules(
    name: str, width: int | None, height: int | None, pieces: str | None, max_pieces: int | None = None
) -> "Rules":
    from polystack.game.rules import Rules

    return Rules(name, width=width, height=height, pieces=pieces, max_pieces=max_pieces)


def parse_widths(texts: list[str] | None) -> list[int] | list[None]:
    if not texts:
        return [None]
    widths: list[int] = []
    for part in ",".join(texts).split(","):
        if not (span := re.fullmatch(r"\s*([0-9]{1,4})(?:-([0-9]{1,4}))?\s*", part)):
            raise InputError(
                f"width must be a whole number from 3 to 32, or a list like 5,10,15-20, not {quoted(part)}"
            )
        low, high = sorted(int(end or span[1]) for end in span.groups())
        widths += range(low, high + 1)
    return list(dict.fromkeys(widths))


def make_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked. A fresh one is announced, so that the run can be repeated."""
    from polystack.game.game import choose_seed

    chosen = choose_seed(seed, games)
    if seed is None:
        typer.echo(f"seed {chosen}", err=True)
    return chosen


def count_workers(workers: int | None) -> int:
    if workers is not None:
        return workers
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
