"""The contest's lines of text, without any I/O.

    start 10       the judge, once; `start 10 20` where rows clear
    item j         the judge: the next piece
    pos 1 90       the player: column and degrees

The lines grow only where the rules do: `item j next lsz hold -`, and `pos 1 90 hold`, which holds first. Under
`nes`, `pos 1 90 3` gives the row of the piece's bottom edge, from 0, for a tuck or a spin.

Lines are written strictly and read leniently: any spacing, either letter case, CRLF and a byte order mark pass.
"""

import re
from typing import NamedTuple

from polystack.errors import ProtocolError
from polystack.game.moves.forms import AnyMove, Hold, Move, Placement
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.text import phrase, quoted

EMPTY_HOLD = "-"

_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")


class Start(NamedTuple):
    width: int
    height: int | None


class Item(NamedTuple):
    piece: str
    queue: str = ""
    hold: str | None = None  # a letter, or EMPTY_HOLD; None under rules without a hold


def start_line(rules: Rules) -> str:
    return f"start {rules.width} {rules.height or ''}".rstrip()


def item_line(position: Position) -> str:
    words = ["item", position.piece]
    words += ["next", position.queue] if position.queue else []
    words += ["hold", position.hold or EMPTY_HOLD] if position.board.rules.hold else []
    return " ".join(words)


def pos_line(move: AnyMove) -> str:
    ending = " hold" if isinstance(move, Hold) else f" {move.row}" if isinstance(move, Placement) else ""
    return f"pos {move.column} {move.degrees}{ending}"


def _words(line: str) -> list[str]:
    return line.replace("\ufeff", "").replace("\u200b", "").replace("\x1a", "").lower().split()


def is_blank(line: str) -> bool:
    """Whether a line says nothing. Both sides skip such lines."""
    return not _words(line)


def parse_request(line: str) -> Start | Item:
    """A line from the judge."""
    match _words(line):
        case ["item", piece] if len(piece) == 1:
            return Item(piece)
        case ["item", piece, "next", queue] if len(piece) == 1:
            return Item(piece, queue)
        case ["item", piece, "next", queue, "hold", hold] if len(piece) == len(hold) == 1:
            return Item(piece, queue, hold)
        case ["start", *size] if len(size) in (1, 2) and all(map(_NUMBER.fullmatch, size)):
            return Start(int(size[0]), int(size[1]) if size[1:] else None)
    expected = (
        "'start WIDTH', 'start WIDTH HEIGHT' or 'item LETTER', which may go on with 'next LETTERS' and 'hold LETTER'"
    )
    raise ProtocolError(f"expected {expected}; found {quoted(line.strip())}")


def parse_answer(line: str, takes_row: bool = False) -> AnyMove:
    """A line from the player. Whether the move is legal is for the rules to say."""
    match _words(line):
        case ["pos", column, degrees] if _NUMBER.fullmatch(column) and _NUMBER.fullmatch(degrees):
            return Move(int(column), int(degrees))
        case ["pos", column, degrees, "hold"] if _NUMBER.fullmatch(column) and _NUMBER.fullmatch(degrees):
            return Hold(int(column), int(degrees))
        case ["pos", *numbers] if takes_row and len(numbers) == 3 and all(map(_NUMBER.fullmatch, numbers)):
            return Placement(int(numbers[0]), int(numbers[1]), int(numbers[2]))
        case ["pos", *_]:
            raise ProtocolError(phrase("'pos' takes two whole numbers, the column and the degrees, as in 'pos 1 90'"))
    raise ProtocolError(phrase("an answer is 'pos COLUMN DEGREES'; anything else must go to standard error"))
