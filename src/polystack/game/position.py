"""All that an agent may know when it is to move."""

from itertools import zip_longest
from typing import Any, NamedTuple

from polystack.checks import instance_of, whole_number
from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import Board
from polystack.game.dealing.supply import Supply, bag_letters, bag_mask
from polystack.game.moves.forms import AnyMove, split_hold, with_hold
from polystack.game.rules import Rules, piece_number
from polystack.game.situation import LAST_FRAME, Opponent
from polystack.kernels.core.layout import HOLD, NOTHING, State
from polystack.text import phrase, shown

# In a position that someone has made up:
_LONGEST_COMBO = 10**6
_MOST_PENDING = 10**6  # rows of one attack


class Position(NamedTuple):
    """The board, the piece to be placed, and whatever else the rules show."""

    board: Board
    piece: str
    queue: str = ""  # the pieces known to come next, in order
    hold: str | None = None  # the held piece
    bag: str | None = None  # what the piece after the queue is drawn from; None where pieces are not dealt from a bag
    combo: int = 0  # the moves in a row, up to now, that cleared rows; only the guideline rules count them
    pending_garbage: tuple[int, ...] = ()  # in a fight, the rows of each attack that has come and is yet to rise
    back_to_back: bool = False  # whether the last clear was four rows or a spin, under the guideline rules
    streak: int = 0  # under the tetrio rules, how many such clears there have been in a row
    garbage_delays: tuple[int, ...] = ()  # the frames by which this move is too early for each attack to rise
    opponent: Opponent | None = None

    @property
    def hard_clears(self) -> int:
        """The streak, or 1 where only `back_to_back` tells of one."""
        return self.streak or int(self.back_to_back)

    @property
    def ready_garbage(self) -> int:
        """The pending rows that have no delay."""
        return sum(rows for rows, delay in zip_longest(self.pending_garbage, self.garbage_delays) if not delay)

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
        board = _board_of(self)
        other = self.piece_after_hold
        holds = [with_hold(move) for move in board.legal_moves(other)] if other else []
        return (*board.legal_moves(self.piece), *holds)


def _board_of(position: Position) -> Board:
    """With the position's combo, on which the spawn may depend. In a made-up position, the board may have another."""
    board = position.board
    if board.combo != position.combo:
        board = board.copy()
        board.set_chain(position.combo, position.hard_clears)
    return board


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
    board = _board_of(position)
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
    rules = position.board.rules
    _check_counts(position)
    instance_of("back_to_back", position.back_to_back, bool)
    for delay in _as_tuple("garbage_delays", "frames", position.garbage_delays):
        whole_number("the delay of an attack", delay, 0, LAST_FRAME)
    if len(position.garbage_delays) > len(position.pending_garbage):
        raise InputError("the position has more delays than pending attacks")
    if (position.pending_garbage or position.opponent is not None) and not rules.family.has_opponent:
        raise InputError(
            "the position has pending garbage or an opponent, but only the versus and tetrio rules have those"
        )
    if position.opponent is not None:
        _check_counts(instance_of("the opponent", position.opponent, Opponent))
        whole_number(
            "the opponent's height", len(_as_tuple("a stack", "rows", position.opponent.rows)), 0, rules.height or 0
        )
        for row in position.opponent.rows:
            whole_number("a row of the opponent's", row, 0, (1 << rules.width) - 1)


def _check_counts(side: Position | Opponent) -> None:
    whole_number("the combo", side.combo, 0, _LONGEST_COMBO)
    whole_number("the streak", side.streak, 0, _LONGEST_COMBO)
    for rows in _as_tuple("the pending garbage", "rows", side.pending_garbage):
        whole_number("the rows of an attack", rows, 1, _MOST_PENDING)


def _as_tuple(name: str, items: str, value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        raise InputError(f"{name} is a tuple of {items}, not {shown(value)}")
    return value


def write_position(state: State, position: Position, rules: Rules) -> None:
    """Put a checked position's pieces into a copy of its board's state, numbered as `rules` number them."""
    known = position.piece + position.queue
    state["queue"][: len(known)] = [piece_number(rules, letter) for letter in known]
    state["known"] = len(known)
    state["bag"] = bag_mask(rules.letters, position.bag)
    state["held"] = NOTHING if position.hold is None else piece_number(rules, position.hold)
    state["can_hold"] = position.piece_after_hold is not None
    state["combo"] = position.combo
    state["streak"] = position.hard_clears


def position_in(state: State, board: Board) -> Position:
    """The inverse of `write_position`, given the board of that state."""
    letters = board.rules.letters
    known = "".join([letters[number] for number in state["queue"][: state["known"]]])
    return Position(board, known[0], known[1:], board.held, bag_letters(letters, int(state["bag"])))
