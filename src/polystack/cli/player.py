"""`polystack player`."""

import gc
import os
import sys
from typing import Annotated

import typer

from polystack.cli.options import AgentOption, HeightOption, PiecesOption, WidthOption
from polystack.cli.terminal import private_stdout


def player(
    agent: AgentOption = "best",
    rules: Annotated[
        str | None,
        typer.Option(
            metavar="tower|farady|classic", help="The rule set. By default the tower, unless `start` gives a height."
        ),
    ] = None,
    width: WidthOption = None,
    height: HeightOption = None,
    pieces: PiecesOption = None,
    seed: Annotated[int | None, typer.Option(help="For an agent that moves at random.")] = None,
) -> None:
    """Be the contest's player: answer each `item` line on standard input with a `pos` line."""
    gc.disable()  # the imports make many objects and no garbage
    try:
        from polystack.arena.player import Seat, answer_lines
    finally:
        gc.freeze()
        gc.enable()

    with private_stdout() as output:
        for line in answer_lines(Seat(agent, rules, width, height, pieces, seed), sys.stdin.buffer):
            os.write(output, f"{line}\n".encode())
