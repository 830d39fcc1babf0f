"""The guideline game's placements: listing them, and saying why one is not legal."""

import threading

from polystack.errors import IllegalMoveError
from polystack.game.board import Board
from polystack.game.families.placing import NO_ROOM, describe_placement
from polystack.game.moves.forms import Placement, as_row
from polystack.game.moves.packed import PackedMove, action_of, log_of, with_row
from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import SPIN_SHIFT, SPINS, Array, State
from polystack.kernels.guideline import referee
from polystack.kernels.guideline.geometry import DISTINCT_TURNS, HEIGHT
from polystack.kernels.guideline.moves import Flood, new_flood
from polystack.text import shown

_WITHOUT_SPIN = (1 << SPIN_SHIFT) - 1


class _Room(threading.local):
    def __init__(self) -> None:
        self.flood = new_flood()


_room = _Room()


def thread_flood() -> Flood:
    """This thread's room to find placements in."""
    return _room.flood


def legal_actions(state: State, piece: int) -> Array:
    """By rotation, spin, column and row."""
    actions: Array = _room.flood.found[: referee.list_placements(_room.flood, state, piece)].copy()
    return actions


def lock(board: Board, move: PackedMove) -> PackedMove:
    """A straight drop comes back with the spin that it locked with, unless the stack bars it, which loses."""
    log = log_of(move)
    legal = legal_actions(board.state, move.piece)
    referee.place_if_legal(board.state, board.picture, board.engine.tables.shapes, legal, log[0])
    return PackedMove(*log[0].tolist())


def spins_at(board: Board, piece: int, placement: Placement) -> dict[str, int]:
    """The spins with which the piece can come to rest in those cells, the least first, each with its action."""
    turn, x = divmod(action_of(placement[:2], board.rules.pieces[piece], board.rules.width), MAX_WIDTH)
    if not 0 <= (row := as_row(placement.row)) < HEIGHT:
        return {}
    actions = legal_actions(board.state, piece)
    wanted = with_row(turn % DISTINCT_TURNS[piece] * MAX_WIDTH + x, row)
    return {SPINS[action >> SPIN_SHIFT]: action for action in actions[actions & _WITHOUT_SPIN == wanted].tolist()}


def placement_action(board: Board, piece: int, placement: Placement) -> int:
    """The kernels' number for a legal placement or for `NO_ROOM`, without its hold."""
    rules = board.rules
    spins = spins_at(board, piece, placement)
    if not isinstance(placement.spin, str) or placement.spin not in SPINS:
        raise IllegalMoveError(f"a spin is none, mini or full, not {shown(placement.spin)}")
    if placement.spin in spins:
        return spins[placement.spin]
    if placement[:4] == NO_ROOM[:4] and not len(legal_actions(board.state, piece)):
        return action_of(NO_ROOM.move, rules.pieces[piece], rules.width)
    where = describe_placement(rules.letters[piece], placement)
    if spins:
        raise IllegalMoveError(f"the spin of {where} is {' or '.join(spins)}, not {placement.spin}")
    raise IllegalMoveError(f"no shifts, falls and turns bring {where} to rest")
