"""Agents that are bots of the Tetris Bot Protocol. Here polystack is the frontend."""

import time
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TypeVar

from polystack.agents.external import tbp_protocol as protocol
from polystack.agents.external.process_agent import ProcessAgent
from polystack.agents.external.processes.process import Process
from polystack.errors import AgentError, GaveUpError, IllegalMoveError, InputError, ProtocolError
from polystack.game.families.guideline.solo import LOST_HEIGHT
from polystack.game.game import Game
from polystack.game.moves.forms import AnyMove, Placement
from polystack.game.position import Position, check_position
from polystack.game.rules import Rules, rule_sets_where
from polystack.kernels.core.layout import Array
from polystack.text import listed

_RETRY_SECONDS = 0.02  # the wait before a bot that had no move is asked again
_LONGEST_SILENCE = 1.0  # the seconds for which it is asked again, unless the time for a move is less
_FEWEST_ASKS = 3  # it is asked at least this often, however busy the machine is

Awaited = TypeVar("Awaited", bound=protocol.BotMessage)


class _BotView(NamedTuple):
    """What the bot knows of the game, as far as a message can change it."""

    stack: tuple[bytes, str | None, int, int]  # with the hold, the combo and the streak
    pieces: str


def _view_of(position: Position) -> _BotView:
    stack = (position.board.cells != 0).tobytes(), position.hold, position.combo, position.hard_clears
    return _BotView(stack, position.piece + position.queue)


def _view_after(position: Position, placement: Placement) -> _BotView:
    """What the bot knows after its move. It does not know the garbage that rises, or the pieces that come into view."""
    game = Game.from_position(position._replace(pending_garbage=(), garbage_delays=()), 0)
    game.limit += position.board.pieces
    game.play(placement)
    return _view_of(game.position)._replace(pieces=position.supply.after_move(placement.hold).coming)


class TbpAgent(ProcessAgent):
    """The bot is told each move and each new piece. After anything else, such as garbage, it gets `stop` and `start`."""

    @staticmethod
    def check_rules(name: str, rules: Rules) -> None:
        if "tbp" not in rules.family.protocols:
            known = listed(rule_sets_where(lambda family: "tbp" in family.protocols))
            raise InputError(f"{name} speaks the Tetris Bot Protocol, so it plays {known}, not {rules.name}")

    @property
    def _most_output(self) -> int:
        return max(self.limits.output_bytes, protocol.LONGEST_LINE)  # a bot may list every move

    def decide(self, position: Position) -> AnyMove:
        self.check_rules(self.name, check_position(position).board.rules)
        is_first = self._process is None
        with self._exchange(position, is_first) as process:
            if is_first:
                self._greet(process)
            self._show(process, position)
            placement = self._ask(process, position, is_first)
        if placement is None:
            raise GaveUpError("illegal", f"move {position.board.pieces + 1}: the bot gives up in a lost position")
        return placement

    def play_moves(self, game: Game, most: int) -> Iterator[Array]:
        """A bot that gives up in a lost position makes no move, and its game ends as an overflow."""
        try:
            yield from super().play_moves(game, most)
        except GaveUpError:
            game.give_up()

    def _send(self, process: Process, message: protocol.FrontendMessage) -> None:
        self._send_line(process, protocol.line_of(message))

    def _await(self, process: Process, kind: type[Awaited]) -> Awaited:
        for line in self._lines(process):
            try:
                message = protocol.parse_from_bot(line)
            except ProtocolError as error:
                raise AgentError("malformed", str(error)) from None
            if isinstance(message, kind):
                return message
            if isinstance(message, protocol.Error):
                raise AgentError("crash", f"the bot will not play: {message.reason!r:.200}")
        late = self._timeout(process)
        raise AgentError(late.verdict, f"{late}. The message awaited was {kind.__struct_config__.tag}")

    def _greet(self, process: Process) -> None:
        self._view: _BotView | None = None  # None while the bot's idea of the game is unknown
        self._is_started = False
        process.start_clock(self.limits.seconds_for_move(is_first=True))
        self._await(process, protocol.Info)
        self._send(process, protocol.rules_message(self.rules))
        self._await(process, protocol.Ready)

    def _show(self, process: Process, position: Position) -> None:
        known = self._view
        now = _view_of(position)
        if known and known.stack == now.stack and now.pieces.startswith(known.pieces):
            for message in protocol.new_piece_messages(now.pieces[len(known.pieces) :]):
                self._send(process, message)
            return
        if self._is_started:
            self._send(process, protocol.Stop())
        self._send(process, protocol.start_message(position))
        self._is_started = True

    def _ask(self, process: Process, position: Position, is_first: bool) -> Placement | None:
        """The first legal move that is suggested, or None from a bot that gives up in a lost position.

        Some bots have made their first move by now, whatever `play` tells them.
        """
        process.let_run(self.limits.thinking_seconds, self._most_output)
        moves = self._suggestions(process, position, is_first)
        refusals = []
        for move in moves:
            try:
                placement = protocol.placement_in(position, move)
            except IllegalMoveError as error:
                refusals.append(str(error))
                continue
            self._send(process, protocol.Play(protocol.TbpMove(move.location, placement.spin)))  # type: ignore[arg-type]
            self._view = None if refusals else _view_after(position, placement)
            return placement
        if moves:
            raise AgentError("illegal", f"no suggested move is legal: {refusals[0]}")
        if not position.board.rules.family.may_give_up(position.board):
            raise AgentError(
                "illegal",
                f"the bot suggests no move with a stack of height {position.board.height}; "
                f"it may give up only from height {LOST_HEIGHT}",
            )
        self._view = None
        return None

    def _suggestions(self, process: Process, position: Position, is_first: bool) -> list[protocol.TbpMove]:
        """Ask for moves. A bot may have none just after `start`, and only then is it asked again."""
        deadline = time.monotonic() + min(_LONGEST_SILENCE, self.limits.move_seconds)
        for asked in count(1):
            self._send(process, protocol.suggest_message(position))
            process.start_clock(self.limits.seconds_for_move(is_first))
            moves = self._await(process, protocol.Suggestion).moves
            if moves or (asked >= _FEWEST_ASKS and time.monotonic() > deadline):
                break
            process.let_run(_RETRY_SECONDS, self._most_output)
        return moves

    def _say_goodbye(self, process: Process) -> None:
        self._send(process, protocol.Quit())
