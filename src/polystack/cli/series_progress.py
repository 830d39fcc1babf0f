"""What `play` and `judge` show while games run: a bar on a terminal, and a notice when nothing seems to happen."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from polystack.agents.external.processes.limits import Limits
from polystack.arena.running.driver import Progress
from polystack.arena.running.series import Series
from polystack.cli.progress import ProgressBar
from polystack.text import count_of

BAR_AFTER = 1.0  # seconds
NOTICE_AFTER = 4.0  # seconds
_REFRESH_SECONDS = 0.2


@dataclass
class _Counts:
    games: int
    max_pieces: int | None  # of each game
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
        if self.under_way and self.max_pieces is None:
            return (
                "no game has ended yet, and a strong agent's may be practically endless. "
                "Ctrl-C stops and reports what was played; --max-pieces or a lower --height makes games end"
            )
        if not self.under_way and self.limits:
            seconds = self.limits.startup_seconds + self.limits.move_seconds
            return f"the first answer may take {seconds:g} s; the program is starting, or has not flushed it"
        return None


@contextmanager
def watching(runs: list[Series], limits: Limits | None = None) -> Iterator[Progress]:
    """Yields the `progress` for the runs. `limits` are the judged program's."""
    games = sum(len(series.seeds) for series in runs)
    counts = _Counts(games, runs[0].rules.max_pieces, limits)
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=(counts, done), daemon=True)
    watcher.start()
    try:
        yield counts.add
    finally:
        done.set()
        watcher.join()


def _watch(counts: _Counts, done: threading.Event) -> None:
    started = time.monotonic()
    waiting_since = dict[str, float]()
    told = set[str]()
    with ProgressBar() as bar:
        while not done.wait(_REFRESH_SECONDS):
            now = time.monotonic()
            notice = counts.notice()
            if notice and notice not in told and now - waiting_since.setdefault(notice, now) >= NOTICE_AFTER:
                told.add(notice)
                bar.say(f"polystack: {notice}")
            if now - started >= BAR_AFTER:
                text = f"{counts.finished:,} of {count_of(counts.games, 'game')}, {count_of(counts.made, 'piece')}"
                if counts.games == 1 and counts.max_pieces:
                    bar.show(text, counts.made, counts.max_pieces)
                else:
                    bar.show(text, counts.finished, counts.games if counts.games > 1 else None)
