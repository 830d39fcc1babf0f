"""Reading a fumen's pages."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import py_fumen

from polystack.errors import InputError
from polystack.game.board import NO_PIECE, Board
from polystack.game.dealing.supply import Supply
from polystack.game.moves.forms import Placement
from polystack.game.position import Position, check_position
from polystack.game.rules import Rules, as_rules
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.geometry import CENTRES, LETTERS, WIDTH
from polystack.text import quoted

ROWS = 23
LONGEST = 100_000  # characters
LARGEST_FILE = 4 * LONGEST  # bytes
ROTATIONS = ("spawn", "left", "reverse", "right")  # by quarter turns counter-clockwise
MARKS = {"_": 0, "X": NO_PIECE} | {letter: number for number, letter in enumerate(LETTERS.upper(), 1)}

_START = re.compile(r"[vmd](1[01][05])(?:@|%40)", re.IGNORECASE)
_BODY = re.compile(r"([^#&\"]*)(?:&[^#]*)?(?:#([0-9]{1,9}))?[\s\"]*")  # with a link's other parameters, and a page
_QUIZ = re.compile(r"#Q=\[([IOTLJSZ]?)\]\(([IOTLJSZ]?)\)([IOTLJSZ]*)(.*)", re.IGNORECASE)


class FumenPage(NamedTuple):
    """One page, as it is written."""

    cells: Array  # [row, column] from the floor, as `Board.cells` has them. It may hold full rows.
    piece: str | None  # that the page shows on its field,
    placement: Placement | None  # and where. A fumen does not tell a spin or a hold.
    locks: bool  # whether that piece stays for the next page
    comment: str
    coming: str  # the current piece and those after it, if a quiz tells
    hold: str | None

    def stack(self) -> Array:
        """The cells without full and empty rows, which no board can hold."""
        counts = np.count_nonzero(self.cells, axis=1)
        stack: Array = self.cells[(counts > 0) & (counts < WIDTH)]
        return stack

    def position(self, rules: Rules | str = "guideline", piece: str | None = None) -> Position:
        """With as much of the quiz as the rules show. `piece` is the one to place if the page names none."""
        rules = check_rules(as_rules(rules))
        coming = self.coming or self.piece or piece
        if not coming:
            raise InputError("the fumen's page names no piece to place")
        board = Board.from_cells(rules, self.stack())
        return check_position(
            Position(board, coming[0], coming[1 : 1 + rules.preview], self.hold if rules.hold else None)
        )

    def to_json(self) -> dict[str, Any]:
        height = int(np.flatnonzero(self.cells.any(axis=1)).max(initial=-1)) + 1
        move = self.placement and [self.piece, *self.placement[:3]]
        return {"field": drawing_of(self.cells[:height]), "move": move, "comment": self.comment}


def check_rules(rules: Rules) -> Rules:
    rules.family.check_takes_fumen()
    if rules.width != WIDTH or rules.pieces != Rules().pieces:
        message = f"a fumen holds only boards {WIDTH} wide, with the seven usual pieces; not {rules}"
        raise InputError(message, code="not_for_fumen")
    return rules


def drawing_of(cells: Array) -> list[str]:
    """The rows from the top, in fumen's letters."""
    letters = {number: mark for mark, number in MARKS.items()}
    return ["".join(letters[cell] for cell in row) for row in cells[::-1].tolist()]


def is_fumen(text: str) -> bool:
    """Whether it seems meant as a fumen, or as a link that holds one."""
    return not text.lstrip().startswith("{") and _START.search(text) is not None


def read_fumen(text: str) -> list[FumenPage]:
    """The pages of a fumen, or of a link that holds one. With `#N` at its end, they start from page N."""
    if not isinstance(text, str) or not (start := _START.search(text)):
        raise _broken(f"it starts with v115@, and this does not: {quoted(str(text))}")
    if len(text) > LONGEST:
        raise _broken(f"it is longer than the limit of {LONGEST:,} characters")
    if not (body := _BODY.fullmatch(text, start.end())):
        raise _broken("only a page's number may follow a #")
    data = re.sub(r"[\s?]", "", unquote(body[1]))
    if stray := re.search(r"[^A-Za-z0-9+/]", data):
        raise _broken(f"it has the character {quoted(stray[0])}")
    try:
        pages = _pages_of(py_fumen.decode(f"v{start[1]}@{data}"))
    except Exception:  # the library raises whatever the damage leads to
        pages = []
    if not pages:
        raise _broken("it is cut short or damaged")
    first = int(body[2] or 1)
    if not 1 <= first <= len(pages):
        raise InputError(
            f"the fumen has no page {first:,}; it has {len(pages):,}", code="no_such_page", pages=len(pages)
        )
    return pages[first - 1 :]


def _broken(cause: str) -> InputError:
    return InputError(f"this is no fumen that can be read: {cause}", code="bad_fumen")


def _pages_of(decoded: list[Any]) -> list[FumenPage]:
    """The quiz is followed here, since the library loses track of it towards its end."""
    pages = []
    comment = ""
    for page in decoded:
        if page.refs.comment is None:  # the page has a comment of its own
            comment = page.comment
        rows = page.get_field().string(py_fumen.Field.Option(reduced=False, garbage=False)).split()
        cells = np.array([[MARKS[mark] for mark in row] for row in reversed(rows)], np.uint8)
        piece, placement = _placement_of(page.operation)
        supply, rest = _quiz_in(comment)
        pages.append(FumenPage(cells, piece, placement, page.flags.lock, comment, supply.coming, supply.held))
        if piece and page.flags.lock and (after := supply_after(supply, piece)):
            comment = quiz_of(after) + rest if after.coming or after.held else rest.removeprefix(";")
    return pages


def _quiz_in(comment: str) -> tuple[Supply, str]:
    """The pieces that a comment lists, and the text after them."""
    if not (quiz := _QUIZ.fullmatch(re.sub(r"\s", "", comment))):
        return Supply(LETTERS), comment
    return Supply(LETTERS, (quiz[2] + quiz[3]).lower(), quiz[1].lower() or None), quiz[4]


def quiz_of(supply: Supply) -> str:
    """As a comment. The held piece becomes the current one when no other is left."""
    held, coming = (supply.held or "", supply.coming) if supply.coming else ("", supply.held or "")
    return f"#Q=[{held}]({coming[:1]}){coming[1:]}".upper()


def supply_after(supply: Supply, piece: str) -> Supply | None:
    """Once this piece has been placed, with a hold if it takes one. None if the supply cannot give it."""
    if supply.coming[:1] == piece:
        return supply.after_move(holds=False)
    return supply.after_move(holds=True) if supply.coming and supply.after_hold().coming[:1] == piece else None


def _placement_of(operation: Any) -> tuple[str | None, Placement | None]:
    """A fumen names a piece's centre."""
    if operation is None or (piece := operation.piece_type.lower()) not in LETTERS:
        return None, None
    turn = ROTATIONS.index(operation.rotation)
    x, row = ((operation.x, operation.y) - CENTRES[LETTERS.index(piece), turn]).tolist()
    return piece, Placement(x + 1, 90 * turn, row)
