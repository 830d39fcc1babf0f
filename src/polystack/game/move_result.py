"""What one move did."""

from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import PackedMove, placement_of


class MoveResult(NamedTuple):
    """Rows and columns count from 0, on the board as it was before any row cleared."""

    piece: str  # the one that was placed, which a hold makes another than the current one
    placement: Placement  # where it came to rest, with its spin and whether it was a hold
    cells: tuple[tuple[int, int], ...]  # (row, column)
    rows: tuple[int, ...]  # those that cleared, from the lowest
    points: int  # what the move added to `Board.score`
    attack: int
    combo: int  # of a move that cleared: the clearing moves in a row before it
    back_to_back: bool  # whether this clear and the one before it were both four rows or a spin
    is_perfect: bool  # whether it emptied the board
    streak: int = 0  # under the tetrio rules: the hard clears in a row, after this move

    @property
    def spin(self) -> str:
        return self.placement.spin


def result_of_move(before: Board, move: PackedMove, after: Board) -> MoveResult:
    rules = before.rules
    placement = placement_of(move)
    shape = rules.pieces[move.piece].shape(placement.degrees)
    cells = sorted((placement.row + y, placement.column - 1 + x) for x, y in shape.cells)
    rows = _filled_rows(before, [row for row, _ in cells]) if after.lines > before.lines else ()
    return MoveResult(
        rules.letters[move.piece],
        placement,
        tuple(cells),
        rows,
        points=after.score - before.score,
        attack=after.attack - before.attack,
        combo=before.combo if rows else 0,
        back_to_back=bool(rows and before.streak and after.streak),
        is_perfect=bool(before.state["cells"] + len(cells) == len(rows) * rules.width),
        streak=after.streak * rules.family.counts_streak,
    )


def _filled_rows(board: Board, rows: list[int]) -> tuple[int, ...]:
    """`rows` has the row of each cell that is added."""
    gaps = board.rules.width - np.count_nonzero(board.cells, axis=1)
    return tuple(row for row in sorted(set(rows)) if rows.count(row) == gaps[row])
