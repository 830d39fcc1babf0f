"""Agents that are programs in any language, which speak the contest's protocol."""

import os
import shlex
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from polystack import protocol
from polystack.agents.base import Agent
from polystack.agents.limits import DEFAULT_LIMITS, Limits
from polystack.agents.process import Process, describe_status
from polystack.errors import AgentError, IllegalMoveError, InputError, ProtocolError, quoted
from polystack.game.board import Board
from polystack.game.moves import Move, action_of
from polystack.game.rules import Rules

SENT, RECEIVED, STDERR = ">", "<", "!"
Listener = Callable[[str, str], None]  # told one of the three marks above, and the text

_EXIT_SECONDS = 1.0
_FLUSH_HINT = (
    "If it did print one, flush standard output after every line: "
    "print(..., flush=True) in Python, fflush(stdout) in C, std::endl in C++, flush(output) in Pascal"
)


def split_command(text: str) -> list[str]:
    """The words of a command. Quotes group words as in a shell, but no shell runs it."""
    try:
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise InputError(f"cannot read the command {quoted(text)}: {str(error).lower()}") from None


def _check_command(command: Sequence[str]) -> None:
    if not command or not command[0] or any("\0" in word for word in command):
        raise InputError("the command is empty, or not text")
    name = command[0]
    if shutil.which(name):
        return
    if not os.path.isfile(name):  # noqa: PTH113 (`Path` raises on a name that is too long)
        hint = "; give the program and its arguments as separate words" if " " in name else ""
        raise InputError(f"there is no program {quoted(name, 300)}{hint}")
    if os.access(name, os.X_OK):
        raise InputError(f"there is no program {name!r} on the PATH; for the file in this folder, write ./{name}")
    example = f", as in: python3 {shlex.quote(name)}" if Path(name).suffix == ".py" else ""
    raise InputError(f"{name} is not executable; use chmod +x, or name its interpreter first{example}")


class ProgramAgent(Agent):
    """Starts the program afresh for each game. `close` may come from any thread, and is final.

    The protocol never sends a board, so the program can only play a game whose every move was its own.
    """

    def __init__(self, name: str, rules: Rules, command: Sequence[str], limits: Limits = DEFAULT_LIMITS) -> None:
        super().__init__(name, rules)
        _check_command(command)
        self.command, self.limits = list(command), limits
        self.listener: Listener | None = None
        self.remark: str | None = None  # on how the program left the latest game, if that was untidy
        self._process: Process | None = None
        self._closed = False
        self._guard = threading.Lock()  # over the two above
        self._answered: tuple[int, str, Move] | None = None  # the latest move's number from 0, piece and answer
        self._received: str | None = None

    def fork(self) -> "ProgramAgent":
        """A twin for another thread, with a process of its own."""
        return ProgramAgent(self.name, self.rules, self.command, self.limits)

    def choose(self, board: Board, piece: str) -> Move:
        number = board.pieces
        if self._answered and self._answered[:2] == (number, piece):
            return self._answered[2]
        if number and (self._answered is None or self._answered[0] != number - 1):
            raise InputError(f"{self.name} is a program, so it can only play a game from its first move on")
        self.rules.piece(piece)
        sent = [protocol.item_line(piece)] if number else [protocol.start_line(self.rules), protocol.item_line(piece)]
        process = self._process if number else self._start()
        if process is None:
            raise AgentError("crash", "the program was stopped")
        self._answered = self._received = None
        try:
            move = self._ask(process, sent, piece, first=not number)
        except AgentError as fault:
            self._stop()
            raise AgentError(fault.verdict, self._report(process, number + 1, sent, fault)) from None
        self._answered = number, piece, move
        return move

    def _start(self) -> Process | None:
        self._stop()
        self.remark = None
        with self._guard:
            if not self._closed:
                self._process = Process(self.command, self.limits, self._hear_stderr)
            return self._process

    def _hear_stderr(self, data: bytes) -> None:
        self._tell(STDERR, data.decode(errors="replace"))

    def _tell(self, mark: str, text: str) -> None:
        if self.listener:
            self.listener(mark, text)

    def _ask(self, process: Process, lines: list[str], piece: str, first: bool) -> Move:
        for line in lines:
            process.send(line + "\n")
            self._tell(SENT, line)
        answer = self._await_answer(process, self.limits.move_seconds + first * self.limits.startup_seconds)
        try:
            move = protocol.parse_answer(answer)
            action_of(move, self.rules.piece(piece), self.rules.width)
        except ProtocolError as error:
            raise AgentError("malformed", str(error)) from None
        except IllegalMoveError as error:
            raise AgentError("illegal", str(error)) from None
        if extra := process.unread.decode(errors="replace").strip():
            self._tell(RECEIVED, extra[: self.limits.output_bytes])
            raise AgentError("malformed", f"each item takes one line in answer, but {quoted(extra)} came after it")
        if first:
            process.check_memory()
        return move

    def _await_answer(self, process: Process, seconds: float) -> str:
        deadline, room = time.monotonic() + seconds, self.limits.output_bytes
        while (line := process.read_line(deadline, room)) is not None:
            text = self._note_received(line[: room + 1])
            room -= len(line)
            if room < 0:
                limit = self.limits.output_bytes
                raise AgentError("malformed", f"the program printed more than {limit:,} bytes for one answer")
            if not protocol.is_blank(text):
                return text
        if process.unread.strip():
            self._note_received(process.unread)
            hint = "The answer must end with a newline"
        else:
            hint = "The program has stopped reading its input" if process.ignores_input else _FLUSH_HINT
        raise AgentError("timeout", f"the program gave no answer within {seconds:g} s. {hint}")

    def _note_received(self, line: bytes) -> str:
        self._received = line.decode(errors="replace").rstrip("\r\n")
        self._tell(RECEIVED, self._received)
        return self._received

    def _report(self, process: Process, number: int, sent: list[str], fault: AgentError) -> str:
        lines = [
            f"move {number}: {fault}",
            f"  sent:      {', '.join(map(quoted, sent))}",
            f"  received:  {'nothing' if self._received is None else quoted(self._received)}",
        ]
        if last := process.last_stderr_lines():
            lines += ["  its last lines on standard error:", *(f"    {line}" for line in last)]
        return "\n".join(lines)

    def end_game(self) -> None:
        """Close the program's input, give it a moment to exit, and kill what is left."""
        try:
            if (process := self._process) and self._answered:
                self.remark = _remark_on(process.hang_up(_EXIT_SECONDS), process.unread)
        finally:
            self._stop()

    def _stop(self) -> None:
        with self._guard:
            process, self._process, self._answered = self._process, None, None
        if process:
            process.stop()

    def close(self) -> None:
        with self._guard:
            self._closed = True
        self._stop()


def _remark_on(status: int | None, output: bytes) -> str | None:
    if status is None:
        return f"the program was still running {_EXIT_SECONDS:g} s after its input closed; it should exit then"
    if status:
        return f"the program {describe_status(status)} after its input closed; it should exit with status 0"
    if text := output.decode(errors="replace").strip():
        return f"the program printed {quoted(text)} after its last answer"
    return None
