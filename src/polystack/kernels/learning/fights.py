"""Learning who will win a fight, by self-play. The chance is a logistic function of one side's value less the other's.

    turn       1     2     3    ...   the end, or the last of a stretch
    chance    p1 <- p2 <- p3 <- ...   1, 0 or a half

Each turn's chance is moved towards a blend of the later ones, which is TD(lambda). A position is shown to the net as a
search would meet it: with only some of the coming pieces known, and without the holes of garbage that has just risen.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from polystack.kernels.core.layout import Array, aligned_zeros
from polystack.kernels.core.stream import TRAINING, Word, draw, stream_key, word
from polystack.kernels.core.supply import fill_queue
from polystack.kernels.core.vector import load_16, store
from polystack.kernels.guideline.attack import set_frame
from polystack.kernels.guideline.columns import LANES, UNKNOWN_HOLE, columns_of, with_garbage
from polystack.kernels.guideline.fight import Contenders, deliver, has_no_room, play_placement, start_player
from polystack.kernels.guideline.garbage import exchange_garbage, rows_pending
from polystack.kernels.guideline.geometry import KINDS
from polystack.kernels.guideline.searching.fight_inputs import heights_of, look_of
from polystack.kernels.guideline.searching.inputs import ROOM
from polystack.kernels.guideline.searching.search import ANY_ACTION, GuidelineSearcher, Pending, search_board
from polystack.kernels.guideline.searching.values import ODDS_UNIT, Side, describe
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.learning.guideline import as_searched
from polystack.kernels.policies.net import FloatTable, evaluate, gradient_step

_STRETCH = 64  # turns that are played before they are learned from
_TURN_FRAMES = 20
_LEAST_SPREAD = 0.1  # added to p (1 - p), by which an error of chance becomes one of log odds


class Lesson(NamedTuple):
    learning_rate: float
    blend: float  # lambda
    nodes: tuple[int, int]  # of each side's searches
    partner: GuidelineSearcher  # that plays the second side: the one that learns, or one with another net
    floats: FloatTable
    shapes: Array
    players: Contenders  # two, whose game goes on from one lesson to the next
    # Room to work in:
    boards: Array  # [side]
    inputs: Array  # [turn, side]
    counts: Array  # [turn, side]


def new_lesson(partner: GuidelineSearcher, floats: FloatTable, shapes: Array, players: Contenders) -> Lesson:
    room = aligned_zeros((2, LANES), np.int64), aligned_zeros((_STRETCH, 2, ROOM), np.int32)
    return Lesson(0.0, 0.0, (1, 1), partner, floats, shapes, players, *room, np.zeros((_STRETCH, 2), np.int64))


@helper
def _choose(searcher: GuidelineSearcher, lesson: Lesson, side: int) -> int:
    states, _, pending = lesson.players
    state = states[side]
    rows, ready = rows_pending(pending[side], state.frame)
    waiting = Pending(rows, ready, rows_pending(pending[1 - side], 0)[0])
    any_action: Any = np.int64(ANY_ACTION)  # as a plain number, so that the search is not compiled for this constant
    found = search_board(searcher, state, columns_of(state), states[1 - side], waiting, lesson.nodes[side], any_action)
    return searcher.roots[found.choice].action


@helper
def _play(lesson: Lesson, side: int, action: int, key: Word) -> None:
    """Make a side's move, and leave its board in the lesson."""
    states, pictures, pending = lesson.players
    state = states[side]
    garbage = state.garbage
    play_placement(state, pictures[side], lesson.shapes, key, action)
    board = columns_of(state)
    exchange_garbage(state, pictures[side], np.int64(key), pending[side])  # type: ignore[arg-type]
    store(lesson.boards, (side, 0), with_garbage(board, state.garbage - garbage, UNKNOWN_HOLE))


@helper
def _note_side(searcher: GuidelineSearcher, lesson: Lesson, turn: int, side: int, luck: Word) -> None:
    states, _, pending = lesson.players
    state = states[side]
    rival = states[1 - side]
    held, coming = as_searched(state, draw(luck, side, state.known))
    own = Side(held, state.combo, state.streak, rows_pending(pending[side], 0)[0])
    look = look_of(heights_of(load_16(lesson.boards, (1 - side, 0)))[0], rival.combo, rival.streak)
    board = load_16(lesson.boards, (side, 0))
    inputs = lesson.inputs[turn, side]
    lesson.counts[turn, side] = describe(searcher.valuer, inputs, board, state.variant, own, coming, look)[0]


@helper
def _play_turn(searcher: GuidelineSearcher, lesson: Lesson, turn: int, key: Word) -> float:
    """Return the first side's points if the game has ended, or else NaN."""
    states = lesson.players.states
    for side in range(2):
        fill_queue(states[side], word(key, side), KINDS)
        set_frame(states[side], states[side].frame + _TURN_FRAMES)
    actions = _choose(searcher, lesson, 0), _choose(lesson.partner, lesson, 1)
    for side in range(2):
        _play(lesson, side, actions[side], word(key, side))
    deliver(lesson.players, 0)
    for side in range(2):
        _note_side(searcher, lesson, turn, side, word(key, 2 + turn))
    first_loses = states[0].over != 0 or has_no_room(searcher.flood, states[0])
    second_loses = states[1].over != 0 or has_no_room(searcher.flood, states[1])
    return (1 + second_loses - first_loses) / 2 if first_loses or second_loses else math.nan


@helper
def _log_odds(searcher: GuidelineSearcher, lesson: Lesson, turn: int) -> float:
    first = evaluate(searcher.valuer.net, lesson.inputs[turn, 0], lesson.counts[turn, 0])
    return ODDS_UNIT * (first - evaluate(searcher.valuer.net, lesson.inputs[turn, 1], lesson.counts[turn, 1]))


@inlined
def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@helper
def _learn_stretch(searcher: GuidelineSearcher, lesson: Lesson, last: int, points: float) -> float:
    """From its last turn back, and return the sum of the squared errors."""
    target = _chance(_log_odds(searcher, lesson, last)) if math.isnan(points) else points
    squares = 0.0
    for turn in range(last - math.isnan(points), -1, -1):
        chance = _chance(_log_odds(searcher, lesson, turn))
        spread = chance * (1 - chance)
        error = (target - chance) / (spread + _LEAST_SPREAD) / ODDS_UNIT
        for side in range(2):
            count = lesson.counts[turn, side]
            step = (1 - 2 * side) * lesson.learning_rate * error / count
            gradient_step(searcher.valuer.net, lesson.floats, lesson.inputs[turn, side], count, step)
        squares += (target - chance) ** 2
        if turn < last:
            target = chance + lesson.blend * (target - chance)
    return squares


@kernel
def learn_fights(searcher: GuidelineSearcher, lesson: Lesson, seed: int, moves: int) -> float:
    """Go on with the game for about so many moves of both sides, and return the sum of the squared errors."""
    squares = 0.0
    while moves > 0:
        key = word(stream_key(seed, TRAINING), moves)
        turns = 0
        points = math.nan
        while turns < _STRETCH and math.isnan(points):
            points = _play_turn(searcher, lesson, turns, key)
            turns += 1
        squares += _learn_stretch(searcher, lesson, turns - 1, points)
        for side in range(0 if math.isnan(points) else 2):
            start_player(lesson.players, side)
        moves -= 2 * turns
    return squares
