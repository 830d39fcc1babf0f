"""A fumen's pages as a game.

A page whose piece locks where the rules can bring it is a move, with the greatest spin that it can have. Where a page's
field is not what the moves before it have left, as after garbage, the board is *set up* anew. Pages after the last move
are left out, but for the first of them.
"""

from typing import NamedTuple

import numpy as np

from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.dealing.supply import Supply
from polystack.game.families.guideline.placements import spins_at
from polystack.game.game import Game
from polystack.game.moves.packed import PackedMove, log_of, pack
from polystack.game.records.fumen.pages import FumenPage, read_fumen, supply_after
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.geometry import LETTERS

_PIECES_AFTER = 1000  # that are dealt beyond those of the fumen, for whoever plays on


class FumenGame(NamedTuple):
    text: str
    pages: list[FumenPage]
    start: Game
    log: Array
    setups: dict[int, Array]  # the cells, by the move from 0 before which they are set up

    def board_after(self, moves: int) -> Board:
        game = self.start.copy()
        for index in range(moves + 1):
            if index in self.setups:
                game.board = game.board.with_cells(self.setups[index])
            game.play_log(self.log[index : min(index + 1, moves)])
        return game.board


def read_game(text: str, rules: Rules) -> FumenGame:
    if rules.family.keys != "modern":
        raise InputError(f"a fumen is read as a game under the guideline, versus or tetrio rules, not {rules.name}")
    pages = read_fumen(text)
    moves, setups = _moves_in(pages, rules)
    placed = "".join(LETTERS[move.piece] for move in moves)
    supply = Supply(LETTERS, pages[0].coming, pages[0].hold)
    if (with_holds := _with_holds(moves, supply)) is None or not supply.coming:
        supply = Supply(LETTERS, placed or pages[0].piece or "")
    sequence = (supply.held or "") + supply.coming + Game(rules, 0).coming_pieces(_PIECES_AFTER)
    start = Game(rules.replace(randomizer="uniform", max_pieces=len(sequence)), 0, sequence=sequence)
    start.board.held = supply.held
    return FumenGame(text, pages, start, log_of(*with_holds or moves), setups)


def _moves_in(pages: list[FumenPage], rules: Rules) -> tuple[list[PackedMove], dict[int, Array]]:
    board = Board(rules)
    moves = list[PackedMove]()
    setups = dict[int, Array]()
    for page in pages:
        stack = page.stack()
        is_new = not np.array_equal(stack, board.cells[: board.height])
        shown = board.with_cells(stack) if is_new else board
        move = _move_of(page, shown)
        if move and not is_new:
            setups.pop(len(moves), None)
        elif is_new and (move or len(moves) not in setups):
            setups[len(moves)] = stack
        if move:
            board = shown
            moves.append(rules.family.lock(board, move))
    return moves, setups


def _move_of(page: FumenPage, board: Board) -> PackedMove | None:
    if not (page.piece and page.placement and page.locks):
        return None
    if not board.is_free(page.piece, page.placement.move, page.placement.row):
        return None
    piece = LETTERS.index(page.piece)
    spins = spins_at(board, piece, page.placement)
    return pack(piece, max(spins.values())) if spins else None


def _with_holds(moves: list[PackedMove], supply: Supply) -> list[PackedMove] | None:
    """The moves with the holds that the quiz calls for, or None if they do not follow it."""
    found = []
    for move in moves:
        if (after := supply_after(supply, LETTERS[move.piece])) is None:
            return None
        holds = supply.coming[0] != LETTERS[move.piece]
        found.append(move._replace(into_hold=LETTERS.index(supply.coming[0])) if holds else move)
        supply = after
    return found
