"""The one progress bar. It goes to standard error, and only where a person is looking."""

import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressBar(ExitStack[None]):
    """Use it in a `with` block. It appears at the first `show`, and vanishes when the block ends.

    Where there is no terminal it prints a line every `seconds_between_lines`, or nothing if that is None.
    """

    def __init__(self, seconds_between_lines: float | None = None) -> None:
        super().__init__()
        self._seconds_between_lines = seconds_between_lines
        self._next_line = 0.0
        self._on_terminal = sys.stderr.isatty()
        self._bar: Progress | None = None

    def show(self, text: str, done: float = 0, total: float | None = None) -> None:
        """`total` is None for as long as it is unknown."""
        if self._on_terminal:
            self._bar = self._bar or self.enter_context(_new_bar())
            self._bar.update(self._bar.task_ids[0], description=text, completed=done, total=total)
        elif self._seconds_between_lines is not None and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + self._seconds_between_lines
            self.say(text)

    def say(self, line: str) -> None:
        """Print a line that stays, above the bar."""
        if self._bar:
            self._bar.print(line, markup=False, highlight=False)
        else:
            typer.echo(line, err=True)


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeElapsedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5)
    bar.add_task("", total=None)
    return bar
