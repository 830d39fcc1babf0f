"""A child's three standard pipes, without ever blocking on one.

Windows cannot wait for a pipe with a timeout, so there each pipe has a thread that blocks in our place. Elsewhere the
caller polls them, which saves two changes of thread a move.
"""

import os
import queue
import select
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

STDOUT = "stdout"
STDERR = "stderr"

_CHUNK = 1 << 16
_CHUNKS_AHEAD = 8  # once so many wait to be received, the child's writes block, so a flood takes no memory here


class ThreadedPipes:
    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin and child.stdout and child.stderr
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
        self._permits: dict[str, queue.SimpleQueue[bool]] = {STDOUT: queue.SimpleQueue(), STDERR: queue.SimpleQueue()}
        self._sent = self._written = 0  # bytes
        for permits in self._permits.values():
            for _ in range(_CHUNKS_AHEAD):
                permits.put(True)
        threading.Thread(target=self._write, args=[child.stdin], daemon=True).start()
        threading.Thread(target=self._read, args=[STDOUT, child.stdout], daemon=True).start()
        threading.Thread(target=self._read, args=[STDERR, child.stderr], daemon=True).start()

    def send(self, data: bytes) -> None:
        self._sent += len(data)
        self._outgoing.put(data)

    @property
    def is_backed_up(self) -> bool:
        """Whether some of what was sent has not gone into the child's input."""
        return self._written < self._sent

    @property
    def backlog(self) -> int:
        """How many calls of `receive` would not wait."""
        return self._incoming.qsize()

    def receive(self, seconds: float) -> tuple[str, bytes] | None:
        """The next stream to speak and its bytes, which are empty at its end; None if none speaks in time."""
        try:
            stream, data = self._incoming.get(timeout=seconds)
        except queue.Empty:
            return None
        self._permits[stream].put(True)
        return stream, data

    def close_input(self) -> None:
        self._outgoing.put(None)

    def close(self) -> None:
        """Let the threads end. Each closes its own pipe."""
        self.close_input()
        for permits in self._permits.values():
            permits.put(False)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # if the child has closed its input, what it does next decides the verdict
            while (data := self._outgoing.get()) is not None:
                while data:
                    count = pipe.write(data)
                    self._written += count
                    data = data[count:]

    def _read(self, stream: str, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while self._permits[stream].get() and (data := pipe.read(_CHUNK)):
                self._incoming.put((stream, data))
        self._incoming.put((stream, b""))


if sys.platform == "win32":
    Pipes = ThreadedPipes
else:

    class Pipes:
        """It has the members of `ThreadedPipes`. Only one thread at a time may use it."""

        def __init__(self, child: "subprocess.Popen[bytes]") -> None:
            assert child.stdin and child.stdout and child.stderr
            self._input = child.stdin
            self._outputs = {
                child.stdout.fileno(): (STDOUT, child.stdout),
                child.stderr.fileno(): (STDERR, child.stderr),
            }
            self._unwritten = b""
            self._is_closing = False
            os.set_blocking(self._input.fileno(), False)

        def send(self, data: bytes) -> None:
            self._unwritten += data
            self._write()

        @property
        def is_backed_up(self) -> bool:
            return bool(self._unwritten)

        @property
        def backlog(self) -> int:
            return len(self._wait(0))

        def receive(self, seconds: float) -> tuple[str, bytes] | None:
            if not (ready := self._wait(seconds)):
                return None
            stream, pipe = self._outputs.pop(ready[0])
            if data := pipe.read(_CHUNK):
                self._outputs[ready[0]] = stream, pipe  # It goes last, so that a flood cannot hide the other stream.
            else:
                pipe.close()
            return stream, data

        def close_input(self) -> None:
            self._is_closing = True
            self._write()

        def close(self) -> None:
            self._input.close()
            while self._outputs:
                self._outputs.popitem()[1][1].close()

        def _wait(self, seconds: float) -> list[int]:
            """The outputs that can be read. Room in the child's input ends the wait too."""
            poll = select.poll()
            for number in self._outputs:
                poll.register(number, select.POLLIN)
            if self._unwritten and not self._input.closed:
                poll.register(self._input, select.POLLOUT)
            events = dict(poll.poll(1000 * seconds))
            self._write()
            return [number for number in self._outputs if number in events]

        def _write(self) -> None:
            try:
                if self._unwritten and not self._input.closed:
                    self._unwritten = self._unwritten[self._input.write(self._unwritten) or 0 :]
            except OSError:  # The child has closed its input. What it does next decides the verdict.
                self._input.close()
            if self._is_closing and not self._unwritten:
                self._input.close()
