"""A person's piece, against plain sets of cells."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polystack.game.board import Board
from polystack.game.movement import Falling
from polystack.game.rules import Rules


def cells_at(rules, piece, spot):
    return {(spot.column - 1 + x, spot.row + y) for x, y in rules.piece(piece).shape(spot.degrees).cells}


@st.composite
def boards(draw):
    """Rows that are neither full nor empty, often right up to the top."""
    rules = Rules("classic", width=draw(st.integers(3, 7)), height=draw(st.integers(4, 7)))
    rows = draw(st.lists(st.integers(1, 2**rules.width - 2), max_size=rules.height))
    return Board.from_cells(rules, [[row >> x & 1 for x in range(rules.width)] for row in rows])


@pytest.mark.slow
@settings(max_examples=300)
@given(boards(), st.sampled_from("ojlszit"), st.text("<>vr", max_size=20))
def test_a_piece_never_overlaps_and_a_turn_never_loses_the_game(board, piece, keys):
    rules, falling = board.rules, Falling(board, piece)
    full = {(x, y) for y, x in np.argwhere(board.cells).tolist()}

    def fits(spot):
        cells = cells_at(rules, piece, spot)
        return not cells & full and all(0 <= x < rules.width and y >= 0 for x, y in cells)

    def loses():
        trial = board.copy()
        trial.place(piece, falling.landing.move, row=falling.landing.row)
        return trial.overflowed

    for key in "r" + keys:
        before, lost = falling.spot, loses()
        if key == "r":
            falling.rotate()
            assert lost or not loses()
        else:
            columns, rows = {"<": (-1, 0), ">": (1, 0), "v": (0, -1)}[key]
            wanted = before._replace(column=before.column + columns, row=before.row + rows)
            assert falling.shift(columns, rows) == fits(wanted)
            assert falling.spot == (wanted if fits(wanted) else before)
        rest = falling.spot
        assert fits(rest)
        while fits(lower := rest._replace(row=rest.row - 1)):
            rest = lower
        assert falling.landing == rest


def test_in_the_open_a_piece_turns_counter_clockwise_about_its_pivot():
    rules = Rules("farady")
    for piece in rules.pieces:
        falling = Falling(Board(rules), piece.name)
        falling.shift(rows=-8)
        spot, (x, y) = falling.spot, piece.shapes[0].pivot
        pivot_x, pivot_y = spot.column - 1 + x, spot.row + y
        for _ in range(4):
            before = cells_at(rules, piece.name, falling.spot)
            falling.rotate()
            turned = {(pivot_x - (y - pivot_y), pivot_y + (x - pivot_x)) for x, y in before}
            assert cells_at(rules, piece.name, falling.spot) == turned


def test_an_upright_i_turns_at_either_wall():
    for side in (-1, 1):
        falling = Falling(Board(Rules("classic")), "i")
        falling.rotate()
        while falling.shift(columns=side):
            pass
        falling.rotate()
        assert (falling.spot.column, falling.spot.degrees) == (1 if side < 0 else 7, 180)
