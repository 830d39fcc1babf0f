"""What the agents that are programs share, whatever protocol they speak: their process, dialogue and verdicts."""

import copy
import logging
import threading
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self, cast

from polystack.agents.base import Agent
from polystack.agents.external import verdicts
from polystack.agents.external.prepared import Prepared
from polystack.agents.external.processes.commands import WINDOWS, describe_status, find_program
from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.agents.external.processes.process import Process
from polystack.agents.identity import Identity, identity_of_command
from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.moves.forms import Move
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.text import phrase, printable, quoted

SENT, RECEIVED, STDERR = "><!"  # the marks that a dialogue's listener is told
STDERR_TOLD = 1 << 16  # bytes: the listener gets the first so many of a game

_EXIT_SECONDS = 1.0
_HEAP_HINT = ". Java keeps its garbage until its heap is full: give it a smaller one, as in java -Xmx500m"


class ProcessAgent(Agent):
    """Starts the program afresh for each game. `close` may come from any thread, and is final."""

    is_program = True
    errors_are_faults = False

    def __init__(
        self,
        name: str,
        rules: Rules,
        command: Sequence[str],
        limits: Limits = DEFAULT_LIMITS,
        folder: Path | None = None,
    ) -> None:
        self.check_rules(name, rules)
        super().__init__(name, rules)
        self.command = list(command)
        self.limits = limits
        self._folder = folder
        self._program = find_program(command, folder or Path())
        self._identity: Identity | None = None
        self._prepared: Prepared | None = None
        self._set_idle()

    @staticmethod
    @abstractmethod
    def check_rules(name: str, rules: Rules) -> None:
        """Refuse rules that the protocol cannot express."""

    @classmethod
    def from_prepared(cls, name: str, rules: Rules, prepared: Prepared, limits: Limits) -> Self:
        agent = cls(name, rules, prepared.command, limits, prepared.files.start)
        agent._prepared = prepared
        agent._identity = prepared.identity
        agent.build_log = prepared.build_log
        agent.graded = prepared.graded
        return agent

    def _set_idle(self) -> None:
        self._process: Process | None = None
        self._closed = False
        self._guard = threading.Lock()  # protects `_process` and `_closed`
        self._has_answered = False  # whether the program answered the latest question
        self._sent: list[str] = []  # the lines of the latest question
        self._received: str | None = None  # the last line of its answer
        self._stderr_room = 0

    def fork_for_worker(self) -> Agent:
        twin = copy.copy(self)
        twin._set_idle()
        return twin

    def stored_identity(self) -> Identity:
        """The identity is kept from the first call, since a program may write to the files that its command names."""
        self._identity = self._identity or identity_of_command(self.command, self._program, self._folder or Path())
        return self._identity

    def choose(self, board: Board, piece: str) -> Move:
        return cast(Move, self.decide(Position(board, piece)))

    @contextmanager
    def _exchange(self, position: Position, is_first: bool) -> Iterator[Process]:
        """Give the process to ask for one move. A fault stops it, and is raised again with what both sides said."""
        process = self._start() if is_first else self._process
        if process is None:
            raise AgentError("crash", "the program was stopped")
        self._has_answered = False
        self._sent = []
        self._received = None
        try:
            yield process
        except AgentError as fault:
            self._stop()
            raise AgentError(fault.verdict, self._report(process, position.board.pieces + 1, fault)) from None
        self._has_answered = True

    def _start(self) -> Process | None:
        self._stop()
        self.exit_remark = None
        self.usage = None
        self._stderr_room = STDERR_TOLD
        with self._guard:
            if not self._closed:
                self._process = self._new_process()
            return self._process

    def _new_process(self) -> Process:
        prepared = self._prepared
        command = self.command
        # Windows looks for a program by other rules than its shell does, and a sandbox must know what to show.
        if (WINDOWS or self.limits.sandbox) and not (prepared and self._program.is_relative_to(prepared.files.root)):
            command = [str(self._program), *command[1:]]
        if prepared:
            return Process(command, self.limits, self._hear_stderr, files=prepared.files, variables=prepared.variables)
        return Process(command, self.limits, self._hear_stderr, folder=self._folder)

    def _hear_stderr(self, data: bytes) -> None:
        if told := data[: self._stderr_room]:
            self._stderr_room -= len(told)
            self._tell(STDERR, told.decode(errors="replace"))

    def _tell(self, mark: str, text: str) -> None:
        if self.dialogue_listener:
            self.dialogue_listener(mark, text)

    def _send_line(self, process: Process, line: str) -> None:
        self._sent.append(line)
        process.send(line + "\n")
        self._tell(SENT, line)

    @property
    def _most_output(self) -> int:
        return self.limits.output_bytes

    def _lines(self, process: Process) -> Iterator[str]:
        """What the program prints for one answer, until its clock is up."""
        room = self._most_output
        while (line := process.read_line(room)) is not None:
            text = self._note_received(line[: room + 1])
            room -= len(line)
            if room < 0:
                raise verdicts.too_much_output(self._most_output)
            yield text

    def _timeout(self, process: Process) -> AgentError:
        problem = phrase("the program {did}", did=process.clock.describe())
        if process.unread.strip():
            self._note_received(process.unread)
            problem += f". {verdicts.NEWLINE_HINT}"
        elif process.ignores_input:
            problem += ". " + phrase("The program has stopped reading its input")
        elif process.clock.is_idle:
            problem += f". {verdicts.FLUSH_HINT}"
        return AgentError("timeout", problem)

    def _note_received(self, line: bytes) -> str:
        self._received = line.decode(errors="replace").rstrip("\r\n")
        self._tell(RECEIVED, self._received)
        return self._received

    def _report(self, process: Process, number: int, fault: AgentError) -> str:
        needs_heap_limit = self._program.stem == "java" and "of memory" in str(fault)
        problem = str(fault) + (_HEAP_HINT if needs_heap_limit else "")
        last = process.last_stderr_lines()
        if last and self._prepared:
            problem += self._prepared.hint_for("\n".join(last))
        return verdicts.describe_fault(number, problem, self._sent, self._received, last)

    def _say_goodbye(self, process: Process) -> None:
        """Send what the protocol has for the end."""

    def end_game(self) -> None:
        """Close the program's input, give it a moment to exit, and kill what is left."""
        try:
            if (process := self._process) and self._has_answered:
                with suppress(AgentError):  # the game is played, and this is only for the record
                    process.check_usage(recount=False)
                self._say_goodbye(process)
                self.exit_remark = _remark_on(process.hang_up(_EXIT_SECONDS), process.unread)
        finally:
            self._stop()

    def _stop(self) -> None:
        with self._guard:
            process = self._process
            self._process = None
            self._has_answered = False
        if process:
            process.stop()
            self.usage = process.usage
            if process.compile_seconds:
                logging.getLogger("polystack").warning(
                    "%s spent %.1f s compiling polystack's kernels, which was not counted as its time",
                    printable(self.name),
                    process.compile_seconds,
                )

    def close(self) -> None:
        with self._guard:
            self._closed = True
        self._stop()


def _remark_on(status: int | None, output: bytes) -> str | None:
    if status is None:
        return phrase(
            "the program was still running {seconds:g} s after its input closed; it should exit then",
            seconds=_EXIT_SECONDS,
        )
    if status:
        return phrase(
            "the program {ended} after its input closed; it should exit with status 0", ended=describe_status(status)
        )
    if text := output.decode(errors="replace").strip():
        return phrase("the program printed {text} after its last answer", text=quoted(text))
    return None
