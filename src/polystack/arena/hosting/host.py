"""Playing a user's agent in a process of its own, so that a crash or a hang costs one game and no more.

The guest plays whole games by itself, and notes each move in a few bytes of shared memory. That shows the host that it
is alive, and how far it got if it dies.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from polystack.agents.limits import Limits
from polystack.agents.loading import PROGRAM_PREFIX
from polystack.agents.process import Process
from polystack.arena.fingerprints import Fingerprint
from polystack.arena.runner import ENDS, GAME, blank_results
from polystack.errors import AgentError, InputError
from polystack.game.rules import Rules, rules_to_json

_START = "import sys; sys.path[:] = sys.argv[3:]; from polystack.arena.hosting.guest import main; main(*sys.argv[1:3])"
_OWN_SECONDS = 120.0  # for what is not the agent's doing, such as starting Python and compiling the engine
_OWN_MEMORY_MB = 512
_UNLIMITED_MB = 10**9
_ANSWER_BYTES = 1 << 22
_TICK = 0.05


class Host:
    """Serves one agent, and starts the guest afresh whenever it has died. `check` may raise to stop the waiting.

    Programs run in processes of their own under the guest's limits, so one guest can serve them all in turn.
    """

    def __init__(self, folder: str, check: Callable[[], None]) -> None:
        self._folder, self._check = folder, check
        self._process: Process | None = None
        self._so_far = np.zeros(1, GAME)
        self._loaded: tuple[tuple[str, Rules], Fingerprint] | None = None
        self._limits, self._is_program = Limits(), False

    def load(self, spec: str, rules: Rules, limits: Limits) -> Fingerprint:
        """Get ready to play. An agent that hangs or dies while it loads is an `AgentError`."""
        if self._loaded is None or self._loaded[0] != (spec, rules):
            self._loaded, self._limits, self._is_program = None, limits, spec.startswith(PROGRAM_PREFIX)
            if self._process is None:
                self._start()
            self._ask(["warm_up", {"rules": rules_to_json(rules)}], timed=False)
            request = {"spec": spec, "limits": asdict(limits)}
            self._loaded = (spec, rules), self._ask(["load", request])["fingerprint"]
        return self._loaded[1]

    def play(self, seed: int) -> tuple[tuple[int, ...], str | None]:
        """The loaded agent's game as a record of `GAME`, and what it did wrong, if anything."""
        self._so_far[:] = blank_results(range(seed, seed + 1)).games
        try:
            answer = self._ask(["play", {"seed": seed}])
        except AgentError as fault:
            record = self._so_far[0].tolist()
            return (*record[:-1], ENDS.index(fault.verdict)), f"move {record[1] + 1}: {fault}"
        return tuple(answer["game"]), answer["fault"]

    def _start(self) -> None:
        memory = _UNLIMITED_MB if self._is_program else min(self._limits.memory_mb + _OWN_MEMORY_MB, _UNLIMITED_MB)
        try:
            with tempfile.TemporaryDirectory(prefix="polystack-", ignore_cleanup_errors=True) as scratch:
                shared = Path(scratch, "game")
                shared.write_bytes(bytes(GAME.itemsize))
                self._so_far = np.memmap(shared, GAME, "r+")
                paths = [os.path.abspath(path) for path in sys.path]  # noqa: PTH100
                command = [sys.executable, "-P", "-c", _START, self._folder, str(shared), *paths]
                self._process = Process(command, replace(self._limits, memory_mb=memory), lambda _: None)
                self._ask(None, timed=False)
        except OSError as error:
            raise InputError(f"cannot write a temporary file: {error.strerror}") from None
        except AgentError as error:
            raise InputError(f"cannot start a worker process: {error}") from None

    def _ask(self, request: list[Any] | None, timed: bool = True) -> dict[str, Any]:
        process = self._process
        assert process is not None
        try:
            if request:
                process.send(json.dumps(request) + "\n")
            answer: dict[str, Any] = json.loads(self._await_line(process, timed))
        except BaseException as error:
            self.close()
            if isinstance(error, ValueError):
                raise AgentError("crash", "the agent wrote into its worker's own pipe") from None
            if isinstance(error, AgentError):
                what, last = error.message.replace("the program", "the agent's process"), process.last_stderr_lines()
                raise AgentError(
                    error.verdict, "\n    ".join([what + "\n  its last lines:" * bool(last), *last])
                ) from None
            raise
        if "refused" in answer:
            raise InputError(answer["refused"])
        return answer

    def _await_line(self, process: Process, timed: bool) -> bytes:
        moves, waited, last_look = 0, 0.0, time.monotonic()
        while (line := process.read_line(time.monotonic() + _TICK, _ANSWER_BYTES)) is None:
            self._check()
            now, made = time.monotonic(), int(self._so_far["pieces"][0])
            # Counting ticks, each at most a second, keeps a suspended run from timing its agents out.
            moves, waited, last_look = made, (waited + min(now - last_look, 1)) * (made == moves), now
            allowed = self._limits.move_seconds + (not moves) * self._limits.startup_seconds
            if waited > allowed + (_OWN_SECONDS if self._is_program or not timed else 0):
                raise AgentError("timeout", f"the agent gave no answer within {allowed:g} s")
        return line

    def close(self) -> None:
        process, self._process, self._loaded = self._process, None, None
        if process:
            with suppress(OSError):
                process.stop()
