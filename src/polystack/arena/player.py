"""The player's side of the contest."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from polystack import protocol
from polystack.agents.base import Agent, CompiledAgent
from polystack.agents.loading import load_agent
from polystack.errors import InputError, ProtocolError
from polystack.files import encoding_of
from polystack.game.board import Board
from polystack.game.game import choose_seed
from polystack.game.rules import PRESETS, Rules
from polystack.kernels.stream import dice_key

LINE_LIMIT = 4096


@dataclass(frozen=True)
class Seat:
    """What the player is told before the game. The `start` line settles the rest."""

    agent: str = "best"
    rules: str | None = None
    width: int | None = None
    height: int | None = None
    pieces: str | None = None
    seed: int | None = None

    def rules_for(self, start: protocol.Start) -> Rules:
        for side, told, started in [("width", self.width, start.width), ("height", self.height, start.height)]:
            if None not in (told, started) and told != started:
                raise InputError(f"the {side} is {started} here, but --{side} says {told}")
        height = self.height if start.height is None else start.height
        fitting = [name for name, preset in PRESETS.items() if (preset.width, preset.height) == (start.width, height)]
        name = self.rules or ("tower" if height is None else fitting[0] if fitting else "classic")
        return Rules(name, width=start.width, height=height, pieces=self.pieces)

    def sit(self, rules: Rules) -> Agent:
        agent = load_agent(self.agent, rules)
        if self.seed is not None and isinstance(agent, CompiledAgent):
            agent.dice = dice_key(self.seed)
        return agent


def answer_lines(seat: Seat, stream: Any) -> Iterator[str]:
    """The answer to each `item` line of a buffered binary stream, as soon as the line has come."""
    Rules(seat.rules or "classic", width=seat.width, height=seat.height, pieces=seat.pieces)  # wrong options fail now
    choose_seed(seat.seed)
    table: tuple[Agent, Board] | None = None
    with ExitStack() as closing:
        for number, line in _numbered_lines(stream):
            try:
                match protocol.parse_request(line), table:
                    case protocol.Start() as start, None:
                        rules = seat.rules_for(start)
                    case protocol.Item(piece), (agent, board):
                        _check_item(board, piece)
                    case _:
                        raise ProtocolError("'start' must come once, before the first 'item'")
            except (InputError, ProtocolError) as error:
                raise InputError(f"input line {number}: {error}") from None
            if table is None:
                table = closing.enter_context(seat.sit(rules)), Board(rules)
            else:
                move = agent.choose(board, piece)
                board.place(piece, move)  # first, so that the first answer has paid for all the compiling
                yield protocol.pos_line(move)
        if table:
            table[0].end_game()


def _check_item(board: Board, piece: str) -> None:
    if board.overflowed:
        raise InputError("the board has overflowed, so the game is over")
    if piece not in board.rules.letters:
        raise InputError(f"there is no piece {piece!r} among {', '.join(board.rules.letters)}; --pieces sets others")


def _numbered_lines(stream: Any) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    text = io.TextIOWrapper(stream, encoding_of(stream.peek(4)), errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise InputError(f"input line {number} is longer than {LINE_LIMIT:,} characters")
            if not protocol.is_blank(line):
                yield number, line
    finally:
        text.detach()
