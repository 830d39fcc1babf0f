"""All that an agent may know when it is to move."""

from typing import Any, NamedTuple

from polystack.checks import instance_of, whole_number
from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import Board
from polystack.game.moves.forms import AnyMove, split_hold, with_hold
from polystack.game.rules import Rules, piece_number
from polystack.game.supply import Supply, bag_letters, bag_mask
from polystack.kernels.core.layout import HOLD, NOTHING, State
from polystack.text import phrase, shown

# In a position that someone has made up:
_LONGEST_COMBO = 10**6
_MOST_PENDING = 1000  # rows of one attack


class Position(NamedTuple):
    """The board, the piece to be placed, and whatever else the rules show."""

    board: Board
    piece: str
    queue: str = ""  # the pieces known to come next, in order
    hold: str | None = None  # the held piece
    bag: str | None = None  # what the piece after the queue is drawn from; None where pieces are not dealt from a bag
    combo: int = 0  # the moves in a row, up to now, that cleared rows; only the guideline rules count them
    pending_garbage: tuple[int, ...] = ()  # in versus, the rows of each attack that will rise after this move
    back_to_back: bool = False  # whether the last clear was four rows or a spin, under the guideline rules

    @property
    def supply(self) -> Supply:
        return Supply(self.board.rules.letters, self.piece + self.queue, self.hold, self.bag)

    def with_supply(self, supply: Supply) -> "Position":
        return self._replace(piece=supply.coming[0], queue=supply.coming[1:], hold=supply.held, bag=supply.bag)

    @property
    def piece_after_hold(self) -> str | None:
        """The piece that holding would bring: the held one, or else the next. None where there is no hold."""
        return (self.supply.after_hold().coming[:1] or None) if self.board.rules.hold else None

    def legal_moves(self) -> tuple[AnyMove, ...]:
        """The board's for the current piece, and then those of the piece that holding brings, each with its hold."""
        other = self.piece_after_hold
        holds = [with_hold(move) for move in self.board.legal_moves(other)] if other else []
        return (*self.board.legal_moves(self.piece), *holds)


def piece_of(position: Position, move: Any) -> str:
    """The piece that a move places. A hold that is not allowed is an `IllegalMoveError`."""
    piece = position.piece_after_hold if split_hold(move)[0] else position.piece
    if piece is None:
        has_hold = position.board.rules.hold
        raise IllegalMoveError(
            "holding needs a held piece or a next one" if has_hold else phrase("these rules have no hold")
        )
    return piece


def action_for(position: Position, answer: Any) -> int:
    """The kernels' number for a legal move, with or without a hold."""
    board = position.board
    holds, move = split_hold(answer)
    piece = piece_number(board.rules, piece_of(position, answer) if holds else position.piece)
    return board.rules.family.check_move(board, piece, move) + (HOLD if holds else 0)


def check_position(position: Position) -> Position:
    """One that someone has made up. It may show less than its rules do, but not more."""
    board, piece, queue, hold, bag, *_ = instance_of("the position", position, Position)
    rules = instance_of("the board", board, Board).rules
    for letter in (piece, *instance_of("the queue", queue, str), *([] if hold is None else [hold])):
        piece_number(rules, letter)
    if len(queue) > rules.preview:
        raise InputError(f"the queue has {len(queue)} pieces, but these rules have a preview of {rules.preview}")
    if hold is not None and not rules.hold:
        raise InputError("the position has a held piece, but these rules have no hold")
    if bag is not None and not rules.has_bag:
        raise InputError("the position has a bag, but these rules deal without one")
    if bag is not None and len(set(instance_of("the bag", bag, str)) & set(rules.letters)) != len(bag):
        raise InputError(f"a bag holds each of {', '.join(rules.letters)} at most once, not {shown(bag)}")
    _check_attacks(position)
    return position


def _check_attacks(position: Position) -> None:
    whole_number("the combo", position.combo, 0, _LONGEST_COMBO)
    instance_of("back_to_back", position.back_to_back, bool)
    if not isinstance(position.pending_garbage, tuple):
        raise InputError(f"the pending garbage is a tuple of rows, not {shown(position.pending_garbage)}")
    for rows in position.pending_garbage:
        whole_number("the rows of an attack", rows, 1, _MOST_PENDING)
    if position.pending_garbage and not position.board.rules.family.has_opponent:
        raise InputError("the position has pending garbage, but only the versus rules have garbage")


def write_position(state: State, position: Position, rules: Rules) -> None:
    """Put a checked position's pieces into a copy of its board's state, numbered as `rules` number them."""
    known = position.piece + position.queue
    state["queue"][: len(known)] = [piece_number(rules, letter) for letter in known]
    state["known"] = len(known)
    state["bag"] = bag_mask(rules.letters, position.bag)
    state["held"] = NOTHING if position.hold is None else piece_number(rules, position.hold)
    state["can_hold"] = position.piece_after_hold is not None
    state["combo"] = position.combo
    state["back_to_back"] = position.back_to_back


def position_in(state: State, board: Board) -> Position:
    """The inverse of `write_position`, given the board of that state."""
    letters = board.rules.letters
    known = "".join([letters[number] for number in state["queue"][: state["known"]]])
    return Position(board, known[0], known[1:], board.held, bag_letters(letters, int(state["bag"])))
