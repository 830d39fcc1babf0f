"""A child process that is spoken to in lines, under limits. It knows nothing of the game."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Sequence

import psutil

from polystack.agents.limits import Limits
from polystack.errors import AgentError, InputError, printable

STDERR_KEPT = 1 << 16  # bytes: the first so many are passed on, and the last so many are kept for a verdict

_TICK = 0.05  # seconds between looks at the memory
_CENSUS = 0.5  # seconds between searches for descendants, which read the whole process table
_CHUNK = 1 << 16


class Family:
    """A process, the process group that it leads, and the descendants that have left that group."""

    def __init__(self, leader: "subprocess.Popen[bytes]") -> None:
        self._leader = leader
        self._members: set[psutil.Process] = set()
        with contextlib.suppress(psutil.Error):
            self._root = psutil.Process(leader.pid)
            self._members = {self._root}

    def recount(self) -> None:
        members = {member for member in self._members if member.is_running()}
        if members:
            with contextlib.suppress(psutil.Error):
                members.update(self._root.children(recursive=True))
        self._members = members

    def resident_bytes(self) -> int:
        total = 0
        for member in self._members:
            with contextlib.suppress(psutil.Error):
                total += member.memory_info().rss
        return total

    def kill(self) -> None:
        try:
            self.recount()
        finally:
            if hasattr(os, "killpg"):
                with contextlib.suppress(OSError):
                    os.killpg(self._leader.pid, signal.SIGKILL)
            for member in self._members:
                with contextlib.suppress(psutil.Error):
                    member.kill()
            self._leader.wait()


class Process:
    """Faults are `AgentError`s. One thread at a time talks to it; any thread may `stop` it.

    No pipe ever blocks, so a program that neither reads nor writes cannot hold its caller past a deadline.
    """

    def __init__(self, command: Sequence[str], limits: Limits, on_stderr: Callable[[bytes], None]) -> None:
        pipe = subprocess.PIPE
        try:
            child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True)
        except OSError as error:
            hint = "; a script needs a first line such as #!/usr/bin/env python3 that names a program on this machine"
            raise InputError(f"cannot run {command[0]}: {error.strerror}{hint * (error.errno in (2, 8))}") from None
        self._family = Family(child)
        self._kill = weakref.finalize(self, self._family.kill)  # runs once, at the latest when Python exits
        assert child.stdin and child.stdout and child.stderr
        self._child, self._limits, self._on_stderr = child, limits, on_stderr
        self._pipes = (child.stdin, child.stdout, child.stderr)
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        for descriptor in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(descriptor, False)
        self._open = {self._stdout, self._stderr}
        self._talking = threading.RLock()
        self._unsent = self._stderr_tail = b""
        self._stderr_bytes = 0
        self._next_look = self._next_census = 0.0
        self.unread = b""  # from standard output

    def send(self, text: str) -> None:
        """Queue text for standard input. It leaves while `read_line` waits."""
        self._unsent += text.encode()

    def read_line(self, deadline: float, most: int) -> bytes | None:
        """The next line with its end, or more than `most` bytes that have none, or None once the deadline has passed."""
        with self._talking:
            while b"\n" not in self.unread and len(self.unread) <= most:
                remaining = deadline - time.monotonic()
                if not self._pump(max(0.0, min(remaining, _TICK))):
                    return self._last_words()
                if remaining <= 0 and b"\n" not in self.unread:
                    return None
            line, end, self.unread = self.unread.partition(b"\n")
            return line + end

    def _last_words(self) -> bytes:
        if not self.unread:
            raise AgentError("crash", self._how_it_ended())
        line, self.unread = self.unread, b""
        return line

    def _pump(self, seconds: float) -> bool:
        """Move whatever can move, waiting at most this long. Return whether more output can come."""
        if not self._kill.alive:
            raise AgentError("crash", "the program was stopped")
        self._write()
        ready = _wait_for(self._open, seconds)
        heard = self._stdout in ready and self._read(self._stdout)
        if self._stderr in ready:
            self._read(self._stderr)
        if time.monotonic() >= self._next_look:
            self.check_memory(recount=time.monotonic() >= self._next_census)
        if not heard and self._child.poll() is not None:  # a child that it left behind may hold the pipe open
            return self._read(self._stdout)
        return self._stdout in self._open

    def _write(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:  # it closed its input; what it does next decides the verdict
            self._unsent = b""

    def _read(self, descriptor: int) -> bool:
        try:
            data = os.read(descriptor, _CHUNK)
        except BlockingIOError:
            return False
        if not data:
            self._open.discard(descriptor)
        elif descriptor == self._stdout:
            self.unread += data
        else:
            if self._stderr_bytes < STDERR_KEPT:
                self._on_stderr(data[: STDERR_KEPT - self._stderr_bytes])
            self._stderr_bytes += len(data)
            self._stderr_tail = (self._stderr_tail + data)[-STDERR_KEPT:]
        return bool(data)

    @property
    def ignores_input(self) -> bool:
        """Whether its input pipe is full."""
        return bool(self._unsent)

    def check_memory(self, recount: bool = True) -> None:
        if recount:
            self._family.recount()
            self._next_census = time.monotonic() + _CENSUS
        self._next_look = time.monotonic() + _TICK
        used = self._family.resident_bytes() / 2**20
        if used > self._limits.memory_mb:
            limit = self._limits.memory_mb
            raise AgentError("crash", f"the program used {used:,.0f} MB of memory, and the limit is {limit:,} MB")

    def _await_exit(self, seconds: float) -> int | None:
        """Its status, if it ends in time. The pipes are drained meanwhile, so that it cannot block on them."""
        deadline = time.monotonic() + seconds
        while self._child.poll() is None and time.monotonic() < deadline:
            for descriptor in _wait_for(self._open, _TICK if self._open else 0.001):
                self._read(descriptor)
            self.unread = self.unread[:_CHUNK]
        self._read(self._stderr)
        return self._child.returncode

    def _how_it_ended(self) -> str:
        status = self._await_exit(1.0)
        if status is None:
            return "the program closed its standard output before it answered"
        return f"the program {describe_status(status)} before it answered"

    def hang_up(self, seconds: float) -> int | None:
        """Close its input and give it time to exit. Return its status, or None if it still runs."""
        with self._talking:
            if not self._kill.alive:
                return None
            self._pipes[0].close()
            return self._await_exit(seconds)

    def last_stderr_lines(self, count: int = 8) -> list[str]:
        lines = self._stderr_tail.decode(errors="replace").expandtabs().rstrip().splitlines()
        return [printable(line[:200]) for line in lines[-count:]]

    def stop(self) -> None:
        """Kill it and all its descendants."""
        self._kill()
        with self._talking:
            if not self._pipes[2].closed:
                self._read(self._stderr)
            for pipe in self._pipes:
                pipe.close()


def describe_status(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


def _wait_for(descriptors: set[int], seconds: float) -> set[int]:
    """The pipes that may be worth reading."""
    if not hasattr(select, "poll"):  # Windows cannot wait for a pipe
        time.sleep(min(seconds, 0.001))
        return set(descriptors)
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return {descriptor for descriptor, _ in poller.poll(seconds * 1000)}
