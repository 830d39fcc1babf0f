"""Writing a position or a game as a fumen. Whatever lies above its 23 rows is left out."""

from typing import Any

import py_fumen
from py_fumen.field import Operation

from polystack.checks import instance_of
from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.dealing.supply import Supply
from polystack.game.game import Game
from polystack.game.moves.forms import Placement
from polystack.game.position import Position, check_position
from polystack.game.records.fumen.pages import ROTATIONS, ROWS, check_rules, drawing_of, quiz_of
from polystack.game.records.playback import RecordedGame
from polystack.kernels.guideline.geometry import CENTRES, LETTERS

MOST_MOVES = 2000  # whose pieces fit into one comment, and whose pages into the longest fumen that is read


def fumen_of_position(position: Position | Board | Game) -> str:
    """One page, with the pieces that a position shows as its quiz."""
    if isinstance(position, Game):
        position = position.position if position.piece else position.board
    if isinstance(position, Board):
        return _encoded([_page(position)])
    shown = check_position(instance_of("the position", position, Position))
    return _encoded([_page(shown.board, quiz_of(Supply(LETTERS, shown.piece + shown.queue, shown.hold)))])


def fumen_of_game(game: RecordedGame) -> str:
    """A page for each move. The first page's quiz has all the pieces that the player saw."""
    check_rules(game.rules)
    if len(game) > MOST_MOVES:
        message = f"a fumen is written for at most {MOST_MOVES:,} moves, and this game has {len(game):,}"
        raise InputError(message, code="too_long_for_fumen", moves=MOST_MOVES)
    first = game.game_after(0)
    if not len(game):
        return fumen_of_position(first)
    taken = len(game) + (game.game_after(len(game)).board.held is not None) - (first.board.held is not None)
    seen = first.coming_pieces(taken + (game.seed is not None) * game.rules.preview)
    quiz = quiz_of(Supply(LETTERS, seen, first.board.held))
    pages = [
        _page(before.board, None if index else quiz, _operation(before.board, game.piece_at(index), placement))
        for index, (before, placement) in enumerate(game.walk(0, len(game)))
    ]
    return _encoded(pages)


def _operation(board: Board, piece: str, placement: Placement) -> Any:
    if placement.row + board.rules.piece(piece).shape(placement.degrees).height > ROWS:
        return None
    turn = placement.degrees // 90
    x, y = (CENTRES[LETTERS.index(piece), turn] + (placement.column - 1, placement.row)).tolist()
    return Operation(piece.upper(), ROTATIONS[turn], x, y)


def _page(board: Board, comment: str | None = None, operation: Any = None) -> Any:
    check_rules(board.rules)
    field = py_fumen.Field.create("".join(drawing_of(board.cells[: min(board.height, ROWS)])) or None, None)
    return py_fumen.Page(field=py_fumen.create_inner_field(field), operation=operation, comment=comment)


def _encoded(pages: list[Any]) -> str:
    return str(py_fumen.encode(pages))
