"""A child process that is spoken to in lines, under limits. It knows nothing of the game."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from polystack.agents.external.processes import sandbox
from polystack.agents.external.processes.commands import (
    WINDOWS,
    after_shell_steps,
    describe_status,
    find_program,
    stack_step,
    why_not_started,
)
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.processes.move_clock import MoveClock
from polystack.agents.external.processes.pipes import STDERR, STDOUT, Pipes
from polystack.agents.external.processes.process_tree import COUNTS_ENDED_CHILDREN, ProcessTree
from polystack.agents.external.processes.sandbox_meter import Reading, SandboxMeter
from polystack.agents.external.processes.scratch import MOST_WRITTEN_MB, ScratchFolder
from polystack.agents.usage import Usage
from polystack.cancellation import check_cancelled
from polystack.errors import AgentError
from polystack.kernels import compile_flag
from polystack.kernels.cache import cache_folder
from polystack.text import phrase, printable

if sys.platform == "win32":
    from polystack.agents.external.processes.windows_job import START_OPTIONS, contain
else:
    from polystack.agents.external.processes.guard import START_OPTIONS, contain

STDERR_KEPT = 1 << 16  # the last so many bytes of standard error are kept for a verdict
MOST_COMPILE_SECONDS = 300.0  # a process is not charged for compiling kernels, up to this much

_TICK = 0.05  # seconds between looks at the CPU time, the memory and the compile flag; less under a short time limit
_RECOUNT_SECONDS = 0.5  # between searches for descendants
_LAST_WORDS_SECONDS = 1.0  # for the pipes to empty once it is dead; a descendant that got away may hold them open
_LONGEST_EXIT = 10.0  # seconds, for a command that has closed its output
_LONGEST_STEP = 1.0  # seconds. A longer gap between two looks means that polystack itself was suspended.
_WAS_STOPPED = phrase("was stopped")


class Process:
    """Faults are `AgentError`s, which call it `noun`. One thread at a time talks to it; any thread may `stop` it."""

    def __init__(
        self,
        command: Sequence[str],
        limits: Limits,
        on_stderr: Callable[[bytes], None],
        *,
        folder: Path | None = None,
        files: ScratchFolder | None = None,
        keeps_changes: bool = False,
        variables: Mapping[str, str] = {},
        noun: str = "the program",
    ) -> None:
        """It runs in `folder`, or else in a copy of `files`, which is what a sandbox needs.

        With `keeps_changes` it runs in those files themselves. `variables` are added to its environment.
        """
        name = command[0]
        self._compile_flag = Path(tempfile.gettempdir(), f"polystack-compiling-{secrets.token_hex(8)}")
        environment = os.environ | {compile_flag.VARIABLE: str(self._compile_flag)}
        self._files = files  # which must outlast a sandbox that shows them
        self._copy = files.copy() if files and not (keeps_changes or limits.sandbox) else None
        self._folder_on_disk = files if keeps_changes else self._copy
        if limits.sandbox:
            assert files is not None
            command = sandbox.in_sandbox(command, files, limits.memory_mb, cache_folder(), keeps_changes=keeps_changes)
            folder = files.start
            environment = sandbox.environment()
        elif self._folder_on_disk:
            folder = self._folder_on_disk.start
            command = _with_large_stack(command, folder, limits)
        environment |= variables
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, cwd=folder, env=environment, **START_OPTIONS
            )
        except OSError as error:
            raise why_not_started(name, error) from None
        self._tree = ProcessTree(self._child.pid)
        self._meter = SandboxMeter(self._child.pid, keeps_changes) if limits.sandbox else None
        # It runs once, at the latest when Python exits.
        self._kill = weakref.finalize(self, _kill_all, self._child, self._tree, contain(self._child.pid))
        self._pipes = Pipes(self._child)
        weakref.finalize(self, self._pipes.close)
        self._limits = limits
        self._on_stderr = on_stderr
        self._noun = noun
        self._open = {STDOUT, STDERR}
        self._talking = threading.RLock()
        self._stopped = False
        self._is_compiling = False
        self._stderr_tail = b""
        self._next_check = self._next_recount = 0.0
        self._cpu_seen = 0.0  # seconds, since it started
        self._cpu_charged = 0.0  # seconds, in this game and without compiling
        self._most_memory = 0  # bytes, in this game
        self.is_in_game = True  # or else the limit on a game's time does not hold
        self.start_clock(0)
        self.compile_seconds = 0.0  # the time that it spent compiling polystack's kernels
        self.unread = b""  # what has come from standard output, and is not yet read

    def send(self, text: str) -> None:
        with self._talking:
            self._pipes.send(text.encode())

    @property
    def ignores_input(self) -> bool:
        return self._pipes.is_backed_up

    @property
    def has_output(self) -> bool:
        """Whether something that it wrote waits to be read."""
        with self._talking:
            return bool(self.unread or self._pipes.backlog)

    def start_clock(self, seconds: float, threads_add_up: bool = True) -> None:
        """Give the coming calls of `read_line` so much CPU time in all. Compiling polystack's kernels does not count."""
        self.clock = MoveClock(seconds, threads_add_up)
        self._cpu_at_first_look: float | None = None
        self._tick = min(_TICK, max(seconds / 10, 0.001))
        self._looked_at = time.monotonic()

    def begin_game(self) -> None:
        """Count usage afresh from here, for a process that plays more than one game."""
        self._cpu_seen = self._tree.cpu_seconds()
        self._cpu_charged = 0.0
        self._most_memory = 0
        self.is_in_game = True

    @property
    def usage(self) -> Usage:
        """What the process has used in this game, as of the last `check_usage`."""
        return Usage(round(self._cpu_charged, 3), round(self._most_memory / 2**20, 1))

    def read_line(self, most: int) -> bytes | None:
        """The next line with its end, or more than `most` bytes that have none, or None once the time is up."""
        with self._talking:
            while b"\n" not in self.unread and len(self.unread) <= most and STDOUT in self._open:
                if not self.clock.is_up:
                    self._wait_a_tick()
                elif not self._receive_backlog():
                    return None
            if not self.unread:
                raise self._fault("crash", self._how_it_ended())
            line, end, self.unread = self.unread.partition(b"\n")
            return line + end

    def let_run(self, seconds: float, most: int) -> None:
        """Wait so long, off the clock, unless it closes its output or prints more than `most` bytes."""
        deadline = time.monotonic() + seconds
        with self._talking:
            while (left := deadline - time.monotonic()) > 0 and STDOUT in self._open and len(self.unread) <= most:
                check_cancelled()
                self._receive(min(left, _TICK))
                if time.monotonic() >= self._next_check and not self._stopped:
                    self.check_usage(recount=time.monotonic() >= self._next_recount)

    def _wait_a_tick(self) -> None:
        check_cancelled()
        if self._stopped:
            raise self._fault("crash", _WAS_STOPPED)
        self._receive(self._tick)
        now = time.monotonic()
        if now - self._looked_at >= self._tick:
            self._charge(min(now - self._looked_at, _LONGEST_STEP))
            self._looked_at = now
        elif now >= self._next_check:
            self.check_usage(recount=now >= self._next_recount)

    def _charge(self, wall: float) -> None:
        """A quick answer should cost no reading of the CPU time, so the clock counts that from its first look on."""
        self.check_usage(recount=time.monotonic() >= self._next_recount)
        if self._cpu_at_first_look is None:
            self._cpu_at_first_look = self._cpu_charged
        self.clock.cpu = self._cpu_charged - self._cpu_at_first_look
        if self._is_compiling:
            compile_flag.announce_compiling(True)
            self.compile_seconds += wall
        else:
            self.clock.wall += wall
        if self._child.poll() is not None:
            self._finish()  # a child that it left behind may hold the pipes open

    def _receive_backlog(self) -> bool:
        """Take in what came in time, while polystack itself was held up. Return whether that completes a line."""
        for _ in range(self._pipes.backlog):
            self._receive(0)
        return b"\n" in self.unread

    def _receive(self, seconds: float) -> None:
        match self._pipes.receive(seconds):
            case stream, b"":
                self._open.discard(stream)
            case stream, data if stream == STDOUT:
                self.unread += data
            case _, data:
                self._stderr_tail = (self._stderr_tail + data)[-STDERR_KEPT:]
                self._on_stderr(data)

    def _drain(self, seconds: float, until: Callable[[], bool]) -> None:
        """Empty the pipes for a while, so that it cannot block on them. Only the start of its output is kept."""
        deadline = time.monotonic() + seconds
        room = len(self.unread) + STDERR_KEPT
        while not until() and time.monotonic() < deadline:
            self._receive(_TICK if self._open else 0.001)
            self.unread = self.unread[:room]

    def _finish(self) -> None:
        """Kill what is left, and take in the last of its output."""
        self._kill()
        self._drain(_LAST_WORDS_SECONDS, lambda: not self._open)
        self._open.clear()

    def check_usage(self, recount: bool = True) -> None:
        """Measure what it uses, and hold it to every limit but the clock's."""
        limits = self._limits
        now = time.monotonic()
        self._next_check = now + _TICK
        reading = self._meter.read() if self._meter else Reading()
        self._check_crowd(reading)
        if recount or reading.processes > len(self._tree) or not COUNTS_ENDED_CHILDREN:
            self._tree.recount()
            self._next_recount = now + _RECOUNT_SECONDS
        self._count_cpu_time()
        used = reading.temporary_bytes + self._tree.memory((limits.memory_mb << 20) - reading.temporary_bytes)
        self._most_memory = max(self._most_memory, used)
        if used > limits.memory_mb << 20:
            did = phrase(
                "used {used:,.0f} MB of memory, and the limit is {limit:,} MB",
                used=used / 2**20,
                limit=limits.memory_mb,
            )
            if temporary_mb := reading.temporary_bytes >> 20:
                did += ". " + phrase("Its temporary files count, and took {size:,} MB", size=temporary_mb)
            raise self._fault("crash", did)
        if self.is_in_game and limits.game_seconds and self._cpu_charged > limits.game_seconds:
            raise self._fault(
                "timeout", phrase("used up its {seconds:g} s of CPU time for the game", seconds=limits.game_seconds)
            )
        is_overfull = recount and self._folder_on_disk and self._folder_on_disk.is_overfull
        if is_overfull or reading.own_bytes > MOST_WRITTEN_MB << 20:
            raise self._fault("crash", phrase("filled its folder with more than {size} MB", size=MOST_WRITTEN_MB))

    def _fault(self, verdict: str, did: str) -> AgentError:
        return AgentError(verdict, f"{self._noun} {did}")

    def _check_crowd(self, reading: Reading) -> None:
        if reading.processes > sandbox.MOST_PROCESSES:
            raise self._fault("crash", phrase("started more than {count} processes", count=sandbox.MOST_PROCESSES))
        if reading.threads > sandbox.MOST_THREADS:
            raise self._fault("crash", phrase("started more than {count} threads", count=sandbox.MOST_THREADS))

    def _count_cpu_time(self) -> None:
        before = self._cpu_seen
        self._cpu_seen = self._tree.cpu_seconds()
        self._is_compiling = self.compile_seconds < MOST_COMPILE_SECONDS and self._compile_flag.exists()
        if not self._is_compiling:
            self._cpu_charged += self._cpu_seen - before

    def run_to_end(self) -> int | None:
        """Wait for a command that takes no input, and pass all its output to `on_stderr`. None if its time is up first."""
        with self._talking:
            self._pipes.close_input()
            while self._open and not self.clock.is_up:
                self._wait_a_tick()
                self._on_stderr(self.unread)
                self.unread = b""
            return None if self._open else self._await_exit(_LONGEST_EXIT)

    def _await_exit(self, seconds: float) -> int | None:
        self._drain(seconds, lambda: self._child.poll() is not None)
        status = self._child.poll()
        self._finish()
        return sandbox.status_within(status) if status and self._limits.sandbox else status

    def _how_it_ended(self) -> str:
        if self._stopped:
            return _WAS_STOPPED
        status = self._await_exit(1.0)
        if status is None:
            return phrase("closed its standard output before it answered")
        return phrase("{ended} before it answered", ended=describe_status(status))

    def close_input(self) -> None:
        with self._talking:
            self._pipes.close_input()

    def hang_up(self, seconds: float) -> int | None:
        """Close its input and give it time to exit. Return its status, or None if it had to be killed."""
        with self._talking:
            self._pipes.close_input()
            return None if self._stopped else self._await_exit(seconds)

    def last_stderr_lines(self) -> list[str]:
        lines = self._stderr_tail.decode(errors="replace").expandtabs().rstrip().splitlines()
        return [printable(line[:200]) for line in lines[-8:]]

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
                if self._copy:
                    self._copy.close()


def _with_large_stack(command: Sequence[str], folder: Path, limits: Limits) -> list[str]:
    """On Windows the linker sets the stack. There a program is also looked for in polystack's folder, not in its own."""
    if WINDOWS:
        return [str(find_program(command, folder)), *command[1:]]
    return after_shell_steps([stack_step(limits.memory_mb)], command)


def _kill_all(child: "subprocess.Popen[bytes]", tree: ProcessTree, kill_group: Callable[[], None]) -> None:
    try:
        tree.recount()
    finally:
        kill_group()
        tree.kill()
        child.kill()
        child.wait()
