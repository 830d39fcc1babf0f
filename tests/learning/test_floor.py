"""The tower's floor, by two routes that share no code with it: real skylines, and a linear program."""

import random
from collections import defaultdict
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from oracle import TETROMINOES, Position
from scipy.optimize import linprog
from scipy.sparse import dok_array

from polystack import Rules
from polystack.arena.running.backends import open_executor
from polystack.kernels.learning.floor import CELL
from polystack.learn import floor

pytestmark = pytest.mark.slow


def proof_for(width, bound, letters="ojlszi"):
    with open_executor(2) as executor:
        return floor.prove_floor(Rules("tower", width=width, pieces=letters), bound, executor)


def real_moves(steps, letter):
    """The waste of each move on the real skyline with these steps, and the steps that it leaves."""
    heights = np.cumsum([0, *steps])
    heights = (heights - heights.min()).tolist()
    tops = frozenset((x, height - 1) for x, height in enumerate(heights) if height)
    before = Position(len(heights), None, tops)
    for move in before.distinct_moves(TETROMINOES[letter]):
        after = before.drop(TETROMINOES[letter], move).after().heights()
        yield sum(after) - sum(heights) - 4, [right - left for left, right in pairwise(after)]


def number(steps, bound):
    return sum((max(-bound, min(bound, step)) + bound) * (2 * bound + 1) ** x for x, step in enumerate(steps))


def real_gain(steps, values, bound):
    costs = [
        min(waste * CELL + int(values[number(after, bound)]) for waste, after in real_moves(steps, letter))
        for letter in "ojlszi"
    ]
    return (Fraction(sum(costs), 6) - int(values[number(steps, bound)])) / CELL


def test_the_floor_of_width_3_holds_on_real_skylines_and_is_tight():
    bound = floor.BOUNDS[3]
    proof = proof_for(3, bound)
    sizes = [*range(-6, 7), *(sign * size for sign in (1, -1) for size in (12, 22, 23, 24, 25, 26, 28, 33, 75))]
    gains = [real_gain(steps, proof.values, bound) for steps in product(sizes, repeat=2)]
    assert proof.floor <= min(gains) < proof.floor + 0.001
    assert float(proof.floor) == pytest.approx(0.691, abs=0.0005)  # what `best` wastes


@pytest.mark.parametrize(("width", "bound"), [(4, 6), (5, 4), (6, 3)])
def test_the_floor_holds_on_skylines_with_steps_far_past_the_bound(width, bound):
    proof, rng = proof_for(width, bound), random.Random(width)
    assert proof.floor > 0.05
    for _ in range(150):
        steps = [rng.randint(-size, size) for size in rng.choices([2, bound + 3, 40], k=width - 1)]
        assert real_gain(steps, proof.values, bound) >= proof.floor


def best_possible_floor(width, bound, letters, largest_step):
    """Maximise g, where g + T[s] <= the mean of V[s, piece], and V[s, piece] <= waste + T[next] for each real move."""
    least_waste, count = defaultdict(lambda: np.inf), (2 * bound + 1) ** (width - 1)
    for steps in product(range(-largest_step, largest_step + 1), repeat=width - 1):
        for piece, letter in enumerate(letters):
            for waste, after in real_moves(steps, letter):
                move = number(steps, bound), piece, number(after, bound)
                least_waste[move] = min(least_waste[move], waste)
    size = count * (1 + len(letters)) + 1  # T, then V, then g
    rows = dok_array((len(least_waste) + count, size))
    for row, (now, piece, after) in enumerate(least_waste):
        rows[row, count * (1 + piece) + now], rows[row, after] = 1, -1
    for now in range(count):
        row = len(least_waste) + now
        rows[row, size - 1] = rows[row, now] = 1
        for piece in range(len(letters)):
            rows[row, count * (1 + piece) + now] = -1 / len(letters)
    aim = np.append(np.zeros(size - 1), -1)
    return -linprog(aim, rows, [*least_waste.values(), *[0] * count], bounds=(None, None)).fun


@pytest.mark.parametrize(("width", "bound", "letters", "largest_step"), [(3, 4, "ojlszi", 14), (4, 2, "osi", 7)])
@pytest.mark.costly(every=2)
def test_the_floor_is_that_of_a_linear_program(width, bound, letters, largest_step):
    expected = best_possible_floor(width, bound, letters, largest_step)
    assert expected - 0.001 < proof_for(width, bound, letters).floor <= expected + 1e-6


def test_the_command_states_a_floor_and_refuses_other_widths(capsys):
    floor.main(["3"])
    assert "waste at least 0.69" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="the widths are 3, 4, 5, 6, 7, 8"):
        floor.main(["9"])
