"""The NES game's rules, against the frame-by-frame oracle and against figures worked out by hand."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from guideline.boards import cells_of, stack_of
from nes import slow_nes
from nes.nes_boards import NES, drawn, ragged, ready_for_four

import polystack
from polystack import Board, Game, IllegalMoveError, InputError, Placement, Position, Rules
from polystack.game.families.nes.placements import steered_actions
from polystack.game.movement import spawn
from polystack.game.moves.packed import any_move_of

BATCHES, BOARDS = 50, 100
# (level, lines). Every gravity is here, and those of a game from level 18 most often.
SPEEDS = [*[(18, 0), (19, 0), (18, 230), (18, 330)] * 6, *((level, 0) for level in [*range(11), 13])]


@pytest.mark.costly(every=BATCHES)
@pytest.mark.parametrize("batch", range(BATCHES))
def test_the_compiled_moves_are_the_oracles(batch):
    random, tucks = np.random.default_rng(batch), 0
    for _ in range(BOARDS):
        level, lines = SPEEDS[random.integers(len(SPEEDS))]
        rate, piece = int(random.choice(list(slow_nes.GAPS))), str(random.choice(list(slow_nes.ARMS)))
        board = ragged(random, Rules("nes", level=level, tap_rate=rate), lines)
        moves = board.legal_moves(piece)
        expected = slow_nes.placements(stack_of(board), piece, slow_nes.level_after(level, lines), rate)
        assert Counter(cells_of(piece, move) for move in moves) == Counter(expected), (board.rules, lines, str(board))
        assert list(moves) == sorted(moves, key=lambda move: (move.degrees, move.column, move.row))
        tucks += sum(move.row < board.heights[move.column - 1 :][:1].min() - 3 for move in moves)
    assert tucks > BOARDS / 4


def test_a_persons_placements_are_the_oracles():
    random = np.random.default_rng(0)
    for _ in range(150):
        board, number = ragged(random), random.integers(7)
        piece = NES.letters[number]
        found = [cells_of(piece, any_move_of(action)) for action in steered_actions(board, number)]
        assert Counter(found) == Counter(slow_nes.steered(stack_of(board), piece))


@pytest.mark.parametrize("start", range(20))
def test_levels_rise_as_on_the_console(start):
    rules = Rules("nes", level=start)
    for lines in [*range(0, 434, 10), *range(9, 434, 10)]:
        assert drawn(rules=rules, lines=lines).level == slow_nes.level_after(start, lines)


def test_the_dealing_has_the_consoles_chances():
    pieces = Game(NES, 1).coming_pieces(20_000) + "".join(Game(NES, seed).coming_pieces(2000) for seed in range(2, 40))
    pairs = Counter(pairwise(pieces))
    for last, chances in slow_nes.CHANCES.items():
        for coming, chance in zip(slow_nes.CHANCES, chances, strict=True):
            expected = pieces.count(last) * chance / 32
            assert abs(pairs[last, coming] - expected) < 4 * expected**0.5, (last, coming)
    firsts = Counter(Game(NES, seed).piece for seed in range(700))
    assert len(firsts) == 7 and max(firsts.values()) < 135


def test_a_piece_depends_on_the_seed_alone_and_a_position_gives_a_future_that_follows_its_queue():
    game = Game(NES, 3)
    late = game._deal.piece(900)
    assert Game(NES, 3).coming_pieces(901)[-1] == late and game.position.queue == Game(NES, 3).coming_pieces(2)[1]
    after_i = [Game.from_position(Position(Board(NES), "t", "i"), seed).coming_pieces(3) for seed in range(640)]
    assert {each[:2] for each in after_i} == {"ti"} and 8 < after_i.count("tii") < 40


def four_rows_at(lines, rules=NES):
    game = Game.from_position(Position(ready_for_four(rules, lines), "i", "o"), 0)
    return game, game.step((10, 90))


@pytest.mark.parametrize(("lines", "level"), [(0, 18), (125, 18), (126, 19), (226, 29), (329, 39), (426, 49)])
def test_a_clear_counts_at_the_level_that_it_brings(lines, level):
    game, result = four_rows_at(lines)
    assert (result.points, game.board.score, game.board.level) == (1200 * (level + 1), 1200 * (level + 1), level)
    assert game.end == ("limit" if lines == 426 else None)
    extras = NES.scoring.extras_in(game.board.state, NES)
    assert all((extras[f"score_at_{each}"] is None) == (level < each) for each in (19, 29, 39))
    assert extras.get(f"score_at_{level}", result.points) == result.points


def test_a_game_keeps_the_oracles_score():
    game, score, at_levels = Game(NES, 2), 0, {}
    with polystack.load_agent("best@1", NES) as agent:
        while not game.over:
            rows = game.play(agent.decide(game.position))
            level = slow_nes.level_after(18, game.board.lines)
            score += [0, 40, 100, 300, 1200][rows] * (level + 1)
            at_levels.setdefault(level, score)
    extras = NES.scoring.extras_in(game.board.state, NES)
    assert game.board.score == score and extras["tetris_rate"] == 4 * game.board.clears[3] / game.board.lines
    assert [extras[f"score_at_{level}"] for level in (19, 29, 39)] == [at_levels[level] for level in (19, 29, 39)]


def test_the_tap_rate_binds_an_agent_and_not_a_person():
    board = drawn(*[".#########"] * 9, lines=330)
    game = Game.from_position(Position(board, "i", "o"), 0)
    well = Placement(1, 90, 0)
    with pytest.raises(IllegalMoveError, match=r"at level 39 and 30 taps a second, .* is out of reach"):
        game.step(well)
    lost = game.copy()
    lost.play(well.move)
    assert lost.end == "overflow" and str(lost.board) == str(board)
    assert game.play(well, row=0) == 4


@pytest.mark.parametrize(
    "move", [Placement(1, 0, 0), Placement(5, 0, 9), Placement(5, 0, 99), Placement(5, 0, 3, "full"), (10, 0)]
)
def test_no_one_may_place_a_piece_where_it_cannot_get_or_rest(move):
    game = Game.from_position(Position(drawn("#########.", "..########", "..########"), "o", "t"), 0)
    for row in None, *move[2:3]:
        with pytest.raises(IllegalMoveError):
            game.step(move, row=row)
    assert game.board.pieces == 0


def test_a_game_is_lost_when_the_piece_cannot_appear():
    board = drawn(*["....#....."] * 19)
    ends = {piece: Game.from_position(Position(board, piece, "t"), 0).end for piece in NES.letters}
    assert {piece for piece, end in ends.items() if end} == set("ols")
    assert not board.legal_moves("o") and board.afterstates("o").loses.all()
    assert polystack.load_agent("best@5", NES).decide(Position(board, "o", "t")) == board.afterstates("o").best([0])


def test_keys_steer_as_on_the_console():
    for piece in NES.letters:
        falling, turns = spawn(Position(Board(NES), piece)), 0
        for key in ["rotate", "rotate_clockwise", "rotate_clockwise", "rotate_clockwise", "floor", "left_wall"]:
            falling.steer(key)
            turns += {"rotate": -1, "rotate_clockwise": 1}.get(key, 0)
            assert cells_of(piece, falling.spot) == slow_nes.cells_at(piece, 5, 19, turns % 4)
    falling = spawn(Position(Board(NES), "i"))
    assert falling.steer("rotate") and all(falling.steer("left") for _ in range(5))
    assert not falling.steer("rotate") and falling.seconds_to_next_step == pytest.approx(0.05, abs=1e-3)
    while falling.steer("down"):
        assert not falling.must_lock
    assert falling.must_lock and falling.move == Placement(1, 90, 0)


@pytest.mark.parametrize("name", ["dt20", "ctr4"])
def test_an_agent_of_straight_drops_keeps_within_reach(name):
    position = Position(drawn(*[".#########"] * 9, lines=330), "i", "o")
    agent = polystack.load_agent(name, NES)
    game = Game.from_position(position, 0)
    assert agent.choose(position.board, "i")[0] == 1 and game.play(move := agent.decide(position)) == 0
    assert not game.over and agent.explain_position(position).move == move


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("nes", {"level": 20}, "level must be a whole number from 0 to 19"),
        ("nes", {"tap_rate": 25}, "tap rate must be one of 12, 15, 20, 30, not 25"),
        ("nes", {"tap_rate": True}, "tap rate must be one of"),
        ("nes", {"preview": 2}, "only the max pieces, level and tap rate can be set"),
        ("nes", {"randomizer": "bag"}, "fixed randomizer"),
        ("classic", {"level": 3}, "it is for nes"),
        ("classic", {"randomizer": "nes"}, "only the nes rules deal"),
    ],
)
def test_settings_that_cannot_be_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        Rules(name, **settings)
