"""All that an agent may know when it is to move."""

from typing import NamedTuple

from polystack.game.board import Board


class Position(NamedTuple):
    """The board, the piece to be placed, and whatever else the rules show.

    No rule set shows more yet, so the other fields are at their defaults.
    """

    board: Board
    piece: str
    queue: str = ""  # the pieces known to come next, in order
    hold: str | None = None  # the held piece
    bag: str | None = None  # the pieces left in the bag after the queue; None where pieces are not dealt from a bag
    combo: int = 0  # the moves in a row, up to now, that cleared rows
    pending_garbage: tuple[int, ...] = ()  # the rows of each attack that has yet to rise, the oldest first
