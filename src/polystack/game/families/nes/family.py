"""What sets the NES game apart from the others."""

from typing import Any

from polystack.errors import IllegalMoveError
from polystack.game.board import Board
from polystack.game.families.nes import placements
from polystack.game.families.nes.movement import NesFalling, spawn_of
from polystack.game.families.nes.scoring import NesScoring, add_points
from polystack.game.families.placing import NO_ROOM, Placing, describe_placement
from polystack.game.game import Game
from polystack.game.moves.forms import Move, Placement, as_row, first_alike, split_hold
from polystack.game.moves.packed import PackedMove, action_of, move_of, pack, with_row
from polystack.game.rules import Rules
from polystack.game.scoring import Scoring
from polystack.game.settings.kinds import NES_DEALING
from polystack.kernels.core.layout import DROPPED, FALL, NO_SPIN, Array
from polystack.kernels.nes import geometry
from polystack.text import count_of, phrase

_FIXED = {
    "width": geometry.WIDTH,
    "height": geometry.HEIGHT,
    "pieces": geometry.LETTERS,
    "preview": 1,
    "hold": False,
    "randomizer": NES_DEALING,
    "score": "nes",
}


class Nes(Placing):
    fixed = tuple(_FIXED)
    own_settings = ("level", "tap_rate")
    chances = tuple(map(tuple, geometry.CHANCES.tolist()))
    ends_by_itself = True
    falling = NesFalling
    keys = "console"
    answers_have_rows = True
    models_of = "nes"
    learned_agent = "polystack.agents.learned.points.nes:NesAgent"
    trainer = "polystack.learn.points.nes:NesFitting"
    takes_effort = True
    usual_nodes = 200
    usual_games = 20
    moves_reviewed = 100
    observed = ("board", "piece", "queue", "lines", "level")

    def legal_actions(self, board: Board, piece: int) -> Array:
        return placements.in_order(placements.tapped_actions(board, piece))

    def check_move(self, board: Board, piece: int, move: Any) -> int:
        """A straight drop is always allowed. It loses if no taps bring the piece there."""
        placement = split_hold(move)[1]
        if not isinstance(placement, Placement):
            return super().check_move(board, piece, move)
        action = _action_of(board, piece, placement)
        legal = placements.tapped_actions(board, piece)
        if action in legal.tolist():
            return action
        if placement == NO_ROOM and not len(legal):
            return super().check_move(board, piece, NO_ROOM.move)
        self.check_slide(board, piece, placement)
        raise IllegalMoveError(
            phrase(
                "at level {level} and {rate} taps a second, {placement} is out of reach",
                level=board.level,
                rate=board.rules.tap_rate,
                placement=describe_placement(board.rules.letters[piece], placement),
            )
        )

    def check_slide(self, board: Board, piece: int, placement: Placement) -> PackedMove:
        """The tap rate does not bind a person."""
        action = _action_of(board, piece, placement)
        if action not in placements.steered_actions(board, piece).tolist():
            where = describe_placement(board.rules.letters[piece], placement)
            raise IllegalMoveError(phrase("no shifts, falls and turns bring {placement} to rest", placement=where))
        return pack(piece, action)

    def is_out_of_reach(self, board: Board, piece: int, move: Move) -> bool:
        return _dropped(board, piece, move) not in placements.tapped_actions(board, piece).tolist()

    def lock(self, board: Board, move: PackedMove) -> PackedMove:
        """A straight drop comes back as the placement that it reaches, unless it loses."""
        if move.spin == DROPPED:
            drop = move_of(move.action)
            placed = pack(move.piece, _dropped(board, move.piece, drop))
            if self.is_out_of_reach(board, move.piece, drop):
                board.state["over"] = 1
                return move._replace(row=placed.row)
            move = placed
        lines = board.lines
        made = super().lock(board, move)
        if board.lines > lines:
            add_points(board, board.lines - lines)
        return made

    def end(self, game: Game) -> str | None:
        board = game.board
        if board.lines >= geometry.LAST_LINE:
            return "limit"
        return "overflow" if self.may_give_up(board) and not self.has_room(board, game.piece) else None

    def may_give_up(self, board: Board) -> bool:
        return board.height >= geometry.SPAWN_Y

    def has_room(self, board: Board, letter: str) -> bool:
        spot = spawn_of(board, letter)
        return board.is_free(letter, spot.move, spot.row)

    def level_of(self, board: Board) -> int:
        return placements.level_of(board)

    def scoring(self, rules: Rules) -> Scoring:
        return NesScoring()

    def describe_games(self, rules: Rules, count: int) -> str:
        is_cut = rules.max_pieces is not None and rules.max_pieces * 4 < geometry.LAST_LINE * rules.width
        return super().describe_games(rules, count) if is_cut else count_of(count, "game")

    def shipped_name(self, rules: Rules) -> str:
        return f"nes-{rules.tap_rate}hz"


def _action_of(board: Board, piece: int, placement: Placement) -> int:
    """With the least rotation that gives those cells. A row that no piece can have gives an action that is never legal."""
    shapes = board.rules.pieces[piece]
    action_of(placement.move, shapes, board.rules.width)  # which checks the column and the degrees
    if placement.spin != "none":
        raise IllegalMoveError("these rules have no spins")
    row = as_row(placement.row)
    drop = action_of(first_alike(shapes, placement.move), shapes, board.rules.width)
    return with_row(drop, row if 0 <= row < geometry.HEIGHT else FALL, NO_SPIN)


def _dropped(board: Board, piece: int, move: Move) -> int:
    """The action of the placement that a straight drop from high above reaches."""
    shapes = board.rules.pieces[piece]
    row = shapes.shape(move.degrees).row_on(board.heights[move.column - 1 :])
    return with_row(action_of(first_alike(shapes, move), shapes, board.rules.width), row)


NES = Nes("nes", **_FIXED, level=18, tap_rate=30)
