"""What `train` and `lifetime` share: a budget in minutes, its progress bar, and the way that they show an interval."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from polystack.errors import InputError

if TYPE_CHECKING:
    from polystack.arena.statistics import Interval

MAX_MINUTES = 100_000
_LINES = 10  # of progress, where there is no terminal


def budget_seconds(minutes: float) -> float:
    if not 0 < minutes <= MAX_MINUTES:
        raise InputError(f"--minutes must be above 0 and at most {MAX_MINUTES:,}, not {minutes:g}")
    return 60 * minutes


@contextmanager
def clock_bar(budget: float) -> Iterator[Callable[[float, str], None]]:
    """Yields a function to be told the seconds spent and a line of status."""
    if not sys.stderr.isatty():
        yield _LinePrinter(budget)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("compiling", total=budget)
        yield lambda seconds, status: bar.update(task, completed=seconds, description=_line(seconds, budget, status))


class _LinePrinter:
    def __init__(self, budget: float) -> None:
        self._budget, self._due = budget, 0.0

    def __call__(self, seconds: float, status: str) -> None:
        if seconds >= self._due:
            self._due = seconds + max(5.0, self._budget / _LINES)
            typer.echo(_line(seconds, self._budget, status), err=True)


def _line(seconds: float, budget: float, status: str) -> str:
    return f"{seconds:,.0f} of {budget:,.0f} s: {status}"


def interval_text(interval: "Interval") -> str:
    mean, low, high = map(_number, interval)
    return f"{mean} (95% interval {low} to {high})"


def interval_json(interval: "Interval | None") -> dict[str, float | None]:
    from polystack.arena.statistics import finite

    return dict(zip(("mean", "low", "high"), map(finite, interval or [math.nan] * 3), strict=True))


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"
