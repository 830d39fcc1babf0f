"""The kernels against the oracle, move for move."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polystack.agents.linear.agent import PUBLISHED, LinearAgent
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance
from polystack.arena.running.series import play_seeds
from polystack.game.board import Board
from polystack.game.figures import ENDS, FIGURES
from polystack.game.game import Game
from polystack.game.moves.packed import move_of
from polystack.game.rules import Rules
from polystack.game.settings.piece_file import find_pieces
from polystack.game.settings.pieces import Piece
from polystack.kernels.core.vector import LANES

PENTOMINOES = {
    piece.name: piece.drawing() for piece in find_pieces(Path(__file__).parents[2] / "examples/pentominoes.txt")
}
AWKWARD = {
    "a": ["@"],
    "b": ["#####", "#...#", "#...@", "#...#", "#####"],
    "c": ["@####", "#####", "#####", "#####", "#####"],
    "d": ["#####", "#....", "@....", "#....", "#####"],
    "e": ["##", "#.", "#.", "#.", "@#"],
}
WIDTHS = [3, 4, 7, 10, 15, 16, 17, 31, 32]
RANKERS = ["ctr2", "ctr3", "ctr4", "ctr5"]
seeds = st.integers(0, 2**62)


def grown_shape(rng):
    cells = [(rng.randrange(5), rng.randrange(5))]
    for _ in range(rng.randrange(30)):
        (x, y), (right, up) = rng.choice(cells), rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
        if 0 <= x + right < 5 and 0 <= y + up < 5:
            cells.append((x + right, y + up))
    marks = dict.fromkeys(cells, "#") | {rng.choice(cells): "@"}
    return ["".join(marks.get((x, y), ".") for x in range(5)) for y in range(5)]


def some_pieces(rng, width):
    grown = {name: grown_shape(rng) for name in "abcdefghijklmnopqrstuvwxyz"[: rng.choice([1, 5, 26])]}
    pieces = rng.choice([oracle.TETROMINOES, oracle.TETROMINOES, PENTOMINOES, AWKWARD, grown])
    fitting = {name: drawing for name, drawing in pieces.items() if oracle.Position(width, None).moves(drawing)}
    return fitting or oracle.TETROMINOES


def rules_for(width, height, drawings, max_pieces=None):
    pieces = [Piece.from_drawing(name, drawing) for name, drawing in drawings.items()]
    return Rules("classic" if height else "tower", width=width, height=height, pieces=pieces, max_pieces=max_pieces)


def rough_position(rng, width, height):
    """A stack with a well as deep as itself, holes and overhangs, and many rows that lack one cell."""
    top = rng.choice([0, rng.randint(0, height or 30), (height or 30) - rng.randrange(3)])
    well, density, cells = rng.choice([0, width - 1, rng.randrange(width)]), rng.choice([0.5, 0.9, 1]), set()
    for y in range(top):
        if rng.random() < 0.03:
            well = rng.randrange(width)
        chance = 0.5 if y == top - 1 else density
        row = {x for x in range(width) if rng.random() < chance} - {well}
        cells |= {(x, y) for x in row or {(well + 1) % width}}
    return oracle.Position(width, height, frozenset(cells))


def board_of(rules, position):
    grid = np.zeros((max(position.heights()), rules.width), bool)
    for x, y in position.cells:
        grid[y, x] = True
    return Board.from_cells(rules, grid)


def cells_of(grid):
    return {(int(x), int(y)) for y, x in np.argwhere(grid)}


def some_weights(rng, rules):
    return {name: rng.choice([-1, 1]) * rng.choice([1, 0.5, rng.uniform(0.1, 9)]) for name in rules.features}


def check_afterstates(position, rules, name, drawing, most=None):
    board = board_of(rules, position)
    after, moves = board.afterstates(name), position.distinct_moves(drawing)
    assert list(board.legal_moves(name)) == moves == [tuple(move) for move in after.moves.tolist()]
    lanes = range(len(moves))
    for lane in lanes if most is None else {0, lanes[-1], *random.Random(len(position.cells)).choices(lanes, k=most)}:
        landing, played = position.drop(drawing, moves[lane]), board.copy()
        assert dict(zip(rules.features, after.features[lane].tolist(), strict=True)) == oracle.features(landing)
        assert after.heights[lane].tolist() == landing.after().heights()
        assert played.place(name, moves[lane]) == landing.rows[0]
        assert played.overflowed == after.loses[lane] == landing.overflows
        assert played.lines == len(landing.cleared_rows())
        expected = position if landing.overflows else landing.after()
        assert (cells_of(played.cells), played.heights.tolist()) == (expected.cells, expected.heights())
        if rules.clears:
            assert cells_of(after.cells[lane]) == {(x, y) for x, y in landing.after().cells if y < rules.height}


@pytest.mark.slow
@pytest.mark.parametrize("width", WIDTHS)
@settings(max_examples=25)
@given(height=st.sampled_from([None, 4, 5, 10, 20, 33, 60]), seed=seeds)
def test_afterstates_of_rough_positions(width, height, seed):
    rng = random.Random(seed)
    drawings = some_pieces(rng, width)
    name = rng.choice(list(drawings))
    check_afterstates(rough_position(rng, width, height), rules_for(width, height, drawings), name, drawings[name], 6)


@pytest.mark.parametrize("width", [3, 16, 17, 32])
@pytest.mark.parametrize("depth", [7, 8, 9, 16, 17, 32, 33, 59, 60])
def test_deep_wells(width, depth):
    """Every other column is a well, which gives the largest sums that the lanes must hold."""
    position = oracle.Position(width, 60, frozenset((x, y) for x in range(1, width, 2) for y in range(depth)))
    check_afterstates(position, rules_for(width, 60, oracle.TETROMINOES), "i", oracle.TETROMINOES["i"], 2)


@pytest.mark.parametrize("width", [8, 16, 32])
@pytest.mark.parametrize("height", [12, 13, 28, 31, 60])
@pytest.mark.parametrize("pattern", ["hollow", "chequered", "short wells"])
def test_deep_stacks_with_the_most_to_count(width, height, pattern):
    """Bits are counted by the byte, and these boards would fill one soonest."""
    is_full = {
        "hollow": lambda x, y: x == 0 or (y == height - 1 and x < width - 1),
        "chequered": lambda x, y: (x + y) % 2,
        "short wells": lambda x, y: x % 2 or (y % 8 == 7 and x < width - 2),
    }[pattern]
    position = oracle.Position(
        width, 60, frozenset((x, y) for x in range(width) for y in range(height) if is_full(x, y))
    )
    check_afterstates(position, rules_for(width, 60, oracle.TETROMINOES), "t", oracle.TETROMINOES["t"], 1)


@pytest.mark.parametrize("width", [16, 32])
def test_a_placement_that_overflows_clears_nothing_beside_one_that_does(width):
    """A full row is all of a lane's bits here."""
    cells = frozenset((x, y) for x in range(width) for y in range(4) if (x, y) not in {(0, 0), (1, 1), (2, 2), (7, 3)})
    drawing = oracle.TETROMINOES["t"]  # pointing down it fits, and on its side it fills the top row and sticks out
    check_afterstates(oracle.Position(width, 5, cells), rules_for(width, 5, oracle.TETROMINOES), "t", drawing)


def oracle_move(position, drawing, agent):
    if agent.name in RANKERS:
        return oracle.controller_move(position, drawing, agent.name)
    return oracle.linear_move(position, drawing, agent.weights)


def some_agent(rng, kind, rules):
    if kind in ("linear", "tower"):
        return LinearAgent(kind, rules, some_weights(rng, rules))
    return load_agent(rng.choice(list(PUBLISHED)) if kind == "published" else kind, rules)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*RANKERS, "published", "linear", "tower"])
@pytest.mark.parametrize("width", WIDTHS)
@settings(max_examples=3)
@given(seed=seeds)
def test_choices_in_rough_positions(kind, width, seed):
    rng = random.Random(f"{seed} {kind} {width}")
    height, drawings = None if kind == "tower" else rng.choice([4, 8, 20, 25, 60]), some_pieces(rng, width)
    rules, position = rules_for(width, height, drawings), rough_position(rng, width, height)
    agent, name = some_agent(rng, kind, rules), rng.choice(list(drawings))
    assert agent.choose(board_of(rules, position), name) == oracle_move(position, drawings[name], agent)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ctr1", *RANKERS, "published", "linear", "tower"])
@pytest.mark.parametrize("width", [3, 5, 10, 16, 17, 32])
@settings(max_examples=2)
@given(seed=seeds)
def test_whole_games_in_the_compiled_loops(kind, width, seed):
    rng = random.Random(f"{seed} {kind} {width}")
    height = None if kind == "tower" else rng.choice([4, 6, 10] + [None] * (kind == "ctr1"))
    drawings = some_pieces(rng, width)
    rules = rules_for(width, height, drawings, max_pieces=25)
    agent, game = some_agent(rng, kind, rules), Game(rules, seed)
    log = advance(agent, game, 1000)

    position, placed, lines, end = oracle.Position(width, height), 0, 0, "limit"
    for n in range(25):
        piece = oracle.draw(seed, 0, n, len(drawings))
        drawing = list(drawings.values())[piece]
        move = oracle.random_move(width, drawing, seed, n) if kind == "ctr1" else oracle_move(position, drawing, agent)
        landing = position.drop(drawing, move)
        assert (log[n, 0], move_of(log[n, 1]), log[n, 2]) == (piece, move, landing.rows[0])
        if landing.overflows:
            end = "overflow"
            break
        position, placed, lines = landing.after(), placed + 1, lines + len(landing.cleared_rows())

    assert (game.end, game.board.lines, cells_of(game.board.cells)) == (end, lines, position.cells)
    figures = (max(position.heights()), len(position.cells), len(position.holes()))
    games = play_seeds(agent, range(seed, seed + 1)).games
    assert games[FIGURES].tolist() == [(seed, placed, lines, *figures, ENDS.index(end))]


@pytest.mark.slow
@pytest.mark.skipif(LANES == 16, reason="the tests above have just run with 16 lanes")
def test_sixteen_lanes():
    """Most processors have no AVX-512, and get kernels with 16 lanes."""
    script = (
        "import sys, pytest; from polystack.kernels.core.vector import LANES; assert LANES == 16; "
        "sys.exit(pytest.main(sys.argv[1:]))"
    )
    chosen = "(afterstates or choices) and (17 or 32 or 10) and not (ctr3 or ctr4 or published) or (deep and 16)"
    run = subprocess.run(
        [
            sys.executable,
            "-c",
            script,
            __file__,
            "-q",
            "-x",
            "-p",
            "no:cacheprovider",
            "-k",
            f"({chosen}) and not sixteen",
        ],
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
