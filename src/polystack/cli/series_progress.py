"""What `play` and `judge` show while games run: a bar on a terminal, and a notice when nothing seems to happen."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from polystack.agents.limits import Limits
from polystack.arena.runner import Progress
from polystack.arena.series import Series
from polystack.cli.terminal import count_of

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

BAR_AFTER, NOTICE_AFTER = 1.0, 4.0  # seconds
_REFRESH = 0.2


@dataclass
class _Tally:
    games: int
    pieces: int | None  # in all, if that is known
    may_be_endless: bool
    limits: Limits | None
    finished: int = 0
    made: int = 0
    under_way: bool = False

    def add(self, finished: int, made: int) -> None:
        self.finished += finished
        self.made += made
        self.under_way = True

    def notice(self) -> str | None:
        """What to say of a run that has gone on for a while in this state."""
        if self.finished:
            return None
        if self.under_way and self.may_be_endless:
            return (
                "no game has ended yet, and a strong agent's may be practically endless. "
                "Ctrl-C stops and reports what was played; --max-pieces or a lower --height makes games end"
            )
        if not self.under_way and self.limits:
            seconds = self.limits.startup_seconds + self.limits.move_seconds
            return f"waiting up to {seconds:g} s for the first answer; the program is starting, or has not flushed it"
        return None


@contextmanager
def watching(runs: list[Series], limits: Limits | None = None) -> Iterator[Progress]:
    """Yields the `progress` for the runs. `limits` are the judged program's."""
    rules, games = runs[0].rules, sum(len(series.seeds) for series in runs)
    pieces = games * rules.max_pieces if rules.max_pieces and (games == 1 or not rules.clears) else None
    tally, done = _Tally(games, pieces, rules.max_pieces is None, limits), threading.Event()
    watcher = threading.Thread(target=_watch, args=(tally, done), daemon=True)
    watcher.start()
    try:
        yield tally.add
    finally:
        done.set()
        watcher.join()


def _watch(tally: _Tally, done: threading.Event) -> None:
    started, waiting_since, told = time.monotonic(), dict[str, float](), set[str]()
    with ExitStack() as closing:
        bar = None
        while not done.wait(_REFRESH):
            now, notice = time.monotonic(), tally.notice()
            if notice and notice not in told and now - waiting_since.setdefault(notice, now) >= NOTICE_AFTER:
                told.add(notice)
                if bar:
                    bar.print(f"polystack: {notice}", markup=False, highlight=False)
                else:
                    logging.getLogger("polystack").warning(notice)
            if bar is None and now - started >= BAR_AFTER and sys.stderr.isatty():
                bar = closing.enter_context(_new_bar(tally))
            if bar:
                text = f"{tally.finished:,} of {count_of(tally.games, 'game')}, {count_of(tally.made, 'piece')}"
                completed = tally.made if tally.pieces else tally.finished
                bar.update(bar.task_ids[0], completed=completed, description=text, refresh=True)


def _new_bar(tally: _Tally) -> "Bar":
    from rich.console import Console
    from rich.progress import BarColumn, TimeElapsedColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    columns = (BarColumn(), "{task.description}", TimeElapsedColumn(), TimeRemainingColumn())
    bar = Bar(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("", total=tally.pieces or (tally.games if tally.games > 1 else None))
    return bar
