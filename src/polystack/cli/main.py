"""The `polystack` command. Commands raise the errors of `polystack.errors`, and this turns them into exit statuses."""

import errno
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from polystack.cli.commands import (
    agents,
    compare,
    course,
    export,
    judge,
    lifetime,
    play,
    player,
    replay,
    serve,
    site,
    train,
)
from polystack.cli.progress import ProgressBar
from polystack.cli.signals import interruptible
from polystack.errors import InputError, PolystackError
from polystack.text import printable

AT_FAULT = 1
WRONG_CALL = 2
BROKEN_PIPE = 141


def _hide_types(parameters: list[Any]) -> list[Any]:
    """Typer would show `--json <bool>`, as if a value had to follow, and `<list[str]>` beside an argument."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False) or parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None
    return parameters


class _PlainCommand(TyperCommand):
    """A command in whose help flags and arguments look as they are typed."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _hide_types(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Typer would show `{AGENT...}...`."""
        arguments = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        return ["[OPTIONS]", *(f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments)]


class _Commands(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _hide_types(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        """Typer would report a closed pipe with status 1, which here means that a program is at fault."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            _discard_output()
            raise typer.Exit(BROKEN_PIPE) from None


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


app = typer.Typer(
    cls=_Commands,
    help="A workbench for agents that play Tetris.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    serve.serve,
    site.site,
    player.player,
    judge.judge,
    export.export,
    play.play,
    compare.compare,
    train.train,
    lifetime.lifetime,
    replay.replay,
    agents.agents,
):
    app.command(cls=_PlainCommand, context_settings={"allow_interspersed_args": command is not judge.judge})(command)

courses = typer.Typer(cls=_Commands, help="Run a course, from the handout to the final marks.", no_args_is_help=True)
courses.command(cls=_PlainCommand)(course.new)
courses.command(cls=_PlainCommand)(course.grade)
app.add_typer(courses, name="course")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"polystack {version('polystack')}")
        raise typer.Exit


def _compile(asked: bool) -> None:
    if not asked:
        return
    from polystack.arena.warm_up import STEPS
    from polystack.kernels.cache import cache_folder

    if (folder := cache_folder()) is None:
        raise InputError("there is no folder where compiled code can be kept; set POLYSTACK_CACHE to a writable one")
    with ProgressBar(seconds_between_lines=0) as bar:
        for done, (name, step) in enumerate(STEPS.items()):
            bar.show(f"compiling {name} ({done + 1} of {len(STEPS)})", done, len(STEPS))
            step()
    typer.echo(f"The compiled code is in {folder}", err=True)
    raise typer.Exit


@app.callback()
def _root(
    _: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version and exit."),
    __: bool = typer.Option(False, "--compile", callback=_compile, help="Compile the built-in agents now, and exit."),
) -> None:
    logging.basicConfig(format="polystack: %(message)s")
    logging.getLogger("polystack.compiling").setLevel(
        logging.ERROR if os.environ.get("POLYSTACK_QUIET") else logging.INFO
    )


def _discard_output() -> None:
    """Keep Python from failing once more, when it flushes standard output on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> NoReturn:
    typer.echo(f"polystack: {printable(message)}", err=True)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and leave by `SystemExit`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has a code page, which not every name fits
    with interruptible():
        try:
            app(arguments, prog_name="polystack")
        except PolystackError as error:
            _fail(str(error), WRONG_CALL if isinstance(error, InputError) else AT_FAULT)
        except OSError as error:  # such as a full disk behind standard output
            _discard_output()
            _fail(str(error), WRONG_CALL)
