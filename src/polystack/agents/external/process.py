"""A child process that is spoken to in lines, under limits. It knows nothing of the game."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from polystack.agents.external.commands import describe_status, why_not_started
from polystack.agents.external.pipes import STDERR, STDOUT, Pipes
from polystack.agents.external.process_tree import ProcessTree
from polystack.cancellation import check_cancelled
from polystack.errors import AgentError
from polystack.kernels import compile_flag
from polystack.text import printable

if sys.platform == "win32":
    from polystack.agents.external.windows_job import START_OPTIONS, contain
else:
    from polystack.agents.external.guard import START_OPTIONS, contain

STDERR_KEPT = 1 << 16  # bytes, of its end, for a verdict
MOST_COMPILE_SECONDS = 300.0  # that one process is not charged for

_TICK = 0.05  # seconds between looks at the memory and at the compile flag
_RECOUNT_SECONDS = 0.5  # between searches for descendants
_LAST_WORDS_SECONDS = 1.0  # for the pipes to empty once it is dead; a descendant that got away may hold them open
_LONGEST_STEP = 1.0  # seconds. A longer gap between two looks means that polystack itself was suspended.


class Process:
    """Faults are `AgentError`s, which call it `noun`. One thread at a time talks to it; any thread may `stop` it."""

    def __init__(
        self,
        command: Sequence[str],
        memory_mb: int,
        on_stderr: Callable[[bytes], None],
        *,
        folder: Path | None = None,
        noun: str = "the program",
    ) -> None:
        self._compile_flag = Path(tempfile.gettempdir(), f"polystack-compiling-{secrets.token_hex(8)}")
        environment = os.environ | {compile_flag.VARIABLE: str(self._compile_flag)}
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, cwd=folder, env=environment, **START_OPTIONS
            )
        except OSError as error:
            raise why_not_started(command[0], error) from None
        self._tree = ProcessTree(self._child.pid)
        # It runs once, at the latest when Python exits.
        self._kill = weakref.finalize(self, _kill_all, self._child, self._tree, contain(self._child.pid))
        self._pipes = Pipes(self._child)
        weakref.finalize(self, self._pipes.close)
        self._memory_mb, self._on_stderr, self._noun = memory_mb, on_stderr, noun
        self._open = {STDOUT, STDERR}
        self._talking = threading.RLock()
        self._stopped = self._is_compiling = False
        self._stderr_tail = b""
        self._seconds_left = self._counted_at = self._next_look = self._next_recount = 0.0
        self.compile_seconds = 0.0  # that it spent on polystack's kernels
        self.unread = b""  # from standard output

    def send(self, text: str) -> None:
        self._pipes.send(text.encode())

    @property
    def ignores_input(self) -> bool:
        return self._pipes.is_backed_up

    def start_clock(self, seconds: float) -> None:
        """Give the coming calls of `read_line` so long in all. Compiling polystack's kernels does not count."""
        self._seconds_left, self._counted_at = seconds, time.monotonic()

    def read_line(self, most: int) -> bytes | None:
        """The next line with its end, or more than `most` bytes that have none, or None once the time is up."""
        with self._talking:
            while b"\n" not in self.unread and len(self.unread) <= most and STDOUT in self._open:
                if self._seconds_left > 0:
                    self._wait_a_tick()
                elif not self._receive_backlog():
                    return None
            if not self.unread:
                raise AgentError("crash", self._how_it_ended())
            line, end, self.unread = self.unread.partition(b"\n")
            return line + end

    def _wait_a_tick(self) -> None:
        check_cancelled()
        if self._stopped:
            raise AgentError("crash", f"{self._noun} was stopped")
        self._receive(min(self._seconds_left, _TICK))
        now = time.monotonic()
        passed, self._counted_at = min(now - self._counted_at, _LONGEST_STEP), now
        if now >= self._next_look or passed >= self._seconds_left:
            self._look(now)
        if self._is_compiling and self.compile_seconds < MOST_COMPILE_SECONDS:
            self.compile_seconds += passed
        else:
            self._seconds_left -= passed

    def _receive_backlog(self) -> bool:
        """Take in what came in time, while polystack itself was held up. Return whether that completes a line."""
        for _ in range(self._pipes.backlog):
            self._receive(0)
        return b"\n" in self.unread

    def _look(self, now: float) -> None:
        self._next_look = now + _TICK
        self._is_compiling = self._compile_flag.exists()
        self.check_memory(recount=now >= self._next_recount)
        if self._child.poll() is not None:
            self._finish()  # a child that it left behind may hold the pipes open

    def _receive(self, seconds: float) -> None:
        match self._pipes.receive(seconds):
            case None:
                pass
            case stream, b"":
                self._open.discard(stream)
            case stream, data if stream == STDOUT:
                self.unread += data
            case _, data:
                self._stderr_tail = (self._stderr_tail + data)[-STDERR_KEPT:]
                self._on_stderr(data)

    def _drain(self, seconds: float, until: Callable[[], bool]) -> None:
        """Empty the pipes for a while, so that it cannot block on them. Only the start of its output is kept."""
        deadline, room = time.monotonic() + seconds, len(self.unread) + STDERR_KEPT
        while not until() and time.monotonic() < deadline:
            self._receive(_TICK if self._open else 0.001)
            self.unread = self.unread[:room]

    def _finish(self) -> None:
        """Kill what is left, and take in the last of its output."""
        self._kill()
        self._drain(_LAST_WORDS_SECONDS, lambda: not self._open)
        self._open.clear()

    def check_memory(self, recount: bool = True) -> None:
        if recount:
            self._tree.recount()
            self._next_recount = time.monotonic() + _RECOUNT_SECONDS
        if used := self._tree.memory_beyond(self._memory_mb << 20):
            limit = f"the limit is {self._memory_mb:,} MB"
            raise AgentError("crash", f"{self._noun} used {used / 2**20:,.0f} MB of memory, and {limit}")

    def _await_exit(self, seconds: float) -> int | None:
        self._drain(seconds, lambda: self._child.poll() is not None)
        status = self._child.poll()
        self._finish()
        return status

    def _how_it_ended(self) -> str:
        if self._stopped:
            return f"{self._noun} was stopped"
        status = self._await_exit(1.0)
        if status is None:
            return f"{self._noun} closed its standard output before it answered"
        return f"{self._noun} {describe_status(status)} before it answered"

    def hang_up(self, seconds: float) -> int | None:
        """Close its input and give it time to exit. Return its status, or None if it had to be killed."""
        with self._talking:
            self._pipes.close_input()
            return None if self._stopped else self._await_exit(seconds)

    def last_stderr_lines(self, count: int = 8) -> list[str]:
        lines = self._stderr_tail.decode(errors="replace").expandtabs().rstrip().splitlines()
        return [printable(line[:200]) for line in lines[-count:]]

    def stop(self) -> None:
        """Kill it and all its descendants."""
        self._stopped = True
        self._kill()
        with self._talking:
            try:
                self._finish()
            finally:
                self._pipes.close()
                with suppress(OSError):
                    self._compile_flag.unlink()


def _kill_all(child: "subprocess.Popen[bytes]", tree: ProcessTree, kill_group: Callable[[], None]) -> None:
    try:
        tree.recount()
    finally:
        kill_group()
        tree.kill()
        child.kill()
        child.wait()
