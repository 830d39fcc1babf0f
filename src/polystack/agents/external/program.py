"""Agents that are programs in any language, which speak the contest's protocol."""

from contextlib import suppress

from polystack.agents.external import contest_protocol as protocol
from polystack.agents.external import verdicts
from polystack.agents.external.process_agent import RECEIVED, ProcessAgent
from polystack.agents.external.processes.process import Process
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.moves.forms import AnyMove, Move
from polystack.game.position import Position, check_position
from polystack.game.rules import Rules

_ITEMS_TO_FILL_A_BUFFER = 3000  # their answers are three times the usual 8 KB
_TRIAL_SECONDS = 0.5


class ProgramAgent(ProcessAgent):
    """The protocol never sends a board, so the program can only play a game whose every move was its own."""

    can_join_mid_game = False
    _answered: tuple[int, str, AnyMove] | None = None  # the latest move's number from 0, piece and answer

    @staticmethod
    def check_rules(name: str, rules: Rules) -> None:
        if "contest" not in rules.family.protocols:
            raise InputError(
                f"{name} cannot play {rules.name}, since the contest's protocol has no garbage; use tbp:COMMAND"
            )

    def choose(self, board: Board, piece: str) -> Move:
        return Move(*self.decide(Position(board, piece))[:2])

    def decide(self, position: Position) -> AnyMove:
        board, piece = check_position(position)[:2]
        if (board.rules.width, board.rules.features) != (self.rules.width, self.rules.features):
            raise InputError(
                f"the agent {self.name} was made for other rules ({self.rules}); load it for {board.rules}"
            )
        if len(position.queue) < self.rules.preview:
            raise InputError(f"{self.name} must be told the preview; call `decide` with a game's position")
        number = board.pieces
        answered = self._answered if self._has_answered else None
        if answered and answered[:2] == (number, piece):
            return answered[2]
        if number and (answered is None or answered[0] != number - 1):
            raise InputError(f"{self.name} is a program, so it can only play a game from its first move on")
        self.rules.piece(piece)  # refuses a piece that the program's own rules lack
        with self._exchange(position, is_first=not number) as process:
            move = self._ask(process, position, is_first=not number)
        self._answered = (number, piece, move)
        return move

    def _ask(self, process: Process, position: Position, is_first: bool) -> AnyMove:
        if is_first:
            self._send_line(process, protocol.start_line(self.rules))
        item = protocol.item_line(position)
        self._send_line(process, item)
        move = verdicts.checked_answer(position, self._await_answer(process, item, is_first))
        if extra := process.unread.decode(errors="replace").strip():
            self._tell(RECEIVED, extra[: self.limits.output_bytes])
            raise verdicts.extra_output(extra)
        if is_first:
            process.check_usage()
        return move

    def _await_answer(self, process: Process, item: str, is_first: bool) -> str:
        process.start_clock(self.limits.seconds_for_move(is_first))
        for line in self._lines(process):
            if not protocol.is_blank(line):
                return line
        if is_first and process.clock.is_idle and not process.unread.strip():
            problem = f"the program {process.clock.describe()}"
            hint = verdicts.READS_AHEAD if _reads_ahead(process, item) else verdicts.FLUSH_HINT
            raise AgentError("timeout", f"{problem}. {hint}")
        raise self._timeout(process)


def _reads_ahead(process: Process, item: str) -> bool:
    """Whether a silent program, which has lost its game already, answers only when its input ends.

    One that merely forgets to flush speaks as soon as its buffer is full.
    """
    with suppress(AgentError):
        process.send(f"{item}\n" * _ITEMS_TO_FILL_A_BUFFER)
        process.start_clock(_TRIAL_SECONDS)
        if process.read_line(0) is None and not process.clock.has_overworked:
            process.close_input()
            process.start_clock(_TRIAL_SECONDS)
            return process.read_line(0) is not None or process.clock.has_overworked
    return False
