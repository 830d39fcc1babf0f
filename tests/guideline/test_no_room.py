"""A piece that cannot spawn."""

import re
from pathlib import Path

import numpy as np
import pytest
from guideline.boards import VERSUS, drawn

import polystack
from polystack import Game, IllegalMoveError, Placement, Position

# The I can spawn above this stack, and the T cannot.
BOARD = drawn("..#.#.....", "..#.......", *["#########."] * 20, rules=VERSUS)


def documented_attacker():
    page = (Path(__file__).parents[2] / "docs" / "guideline.md").read_text("utf-8")
    names = {}
    exec(re.search(r"^def attacker.*?\n\n\n", page, re.MULTILINE | re.DOTALL)[0], names)
    return names["attacker"]


@pytest.mark.parametrize("holds", [False, True])
def test_its_best_move_is_a_placement_that_loses(holds):
    after = BOARD.afterstates("t")
    move = after.best(np.zeros(1))
    assert isinstance(move, Placement) and after.loses.all()
    assert polystack.load_agent("best@1", VERSUS).choose(BOARD, "t") == move
    game = Game.from_position(Position(BOARD, "i", hold="t") if holds else Position(BOARD, "t", hold="i"), 0)
    outcome = polystack.play(lambda position: move._replace(hold=holds), game)
    assert outcome.end.tolist() == ["overflow"] and outcome.pieces.tolist() == [0]
    with pytest.raises(IllegalMoveError):
        BOARD.copy().place("i", move)


def test_the_documented_attacker_places_the_piece_that_has_room():
    attacker = documented_attacker()
    for position in (Position(BOARD, "i", hold="t"), Position(BOARD, "t", hold="i")):
        assert attacker(position) in position.legal_moves()


@pytest.mark.slow
def test_the_documented_attacker_never_crashes():
    outcome = polystack.play(documented_attacker(), "versus", opponent="best@1", games=60, seed=0)
    assert not outcome.faults and "overflow" in outcome.end
