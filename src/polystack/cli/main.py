"""The `polystack` command."""

import logging
import sys

import typer

from polystack.errors import InputError, PolystackError

app = typer.Typer(
    help="A workbench for agents that play Tetris.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    logging.basicConfig(format="polystack: %(message)s")


def main() -> None:
    try:
        app(prog_name="polystack")
    except PolystackError as error:
        typer.echo(f"polystack: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
