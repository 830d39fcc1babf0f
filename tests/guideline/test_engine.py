"""Placements, spins, attack and garbage, against known counts and the slow oracle."""

import pickle
from collections import Counter

import numpy as np
import pytest
from guideline import slow_rules
from guideline.boards import GUIDELINE, LETTERS, VERSUS, cells_of, drawn, nearly_full, position_on, ragged, stack_of

import polystack
from polystack import Board, Game, IllegalMoveError, InputError, Move, Placement, Position, Rules
from polystack.game.families.guideline.movement import GuidelineFalling, spawn_of
from polystack.game.position import piece_of
from polystack.game.versus import DRAW, LOSS, WIN, Versus
from polystack.kernels.guideline.perft import count_leaves

T_SLOT = ("####......", "###...####", "####.#####")


@pytest.mark.parametrize(
    ("queue", "counts"),
    [("iolj", [17, 153, 5266, 188_374]), ("tiol", [34, 600, 5578, 201_082]), ("tttt", [34, 1182, 42_348, 1_559_914])],
)
def test_the_known_move_counts(queue, counts):
    assert [count_leaves(queue[:depth]) for depth in range(1, 5)] == counts


@pytest.mark.slow
def test_placements_and_spins_are_the_oracles():
    random, met = np.random.default_rng(1), Counter()
    for _ in range(130):
        board = ragged(random)
        for piece in {"t", *random.choice(list(LETTERS), 2)}:
            listed = [(cells_of(piece, move), move.spin) for move in board.legal_moves(piece)]
            assert set(listed) == slow_rules.placements(stack_of(board), piece), f"{piece} on\n{board}"
            assert len(listed) == len(set(listed))
            met.update(spin for _, spin in listed)
            met.update(blocked=not listed, twins=len(dict(listed)) < len(listed))
            met.update(above=any(y > 22 for cells, _ in listed for _, y in cells))
    assert all(met[kind] >= 3 for kind in ("mini", "full", "blocked", "twins", "above")), met


@pytest.mark.slow
def test_clears_attack_and_garbage_are_the_oracles():
    random, met = np.random.default_rng(2), Counter()
    for seed in range(500):
        board = (ragged if seed % 4 == 0 else nearly_full)(random, VERSUS)
        game, risen = Game.from_position(position_on(board, random), seed), 0
        while not game.over and game.board.pieces < 3:
            game.pending_garbage = tuple(random.integers(1, 8, random.integers(3)).tolist())
            before, stack, attack = game.position, stack_of(game.board), game.board.attack
            moves = before.legal_moves()
            lines = [game.copy().play(move) + (move.spin != "none") + random.random() for move in moves]
            move = moves[np.argmax(lines)]
            cells = cells_of(piece_of(before, move), move)
            expected = slow_rules.lock(stack, cells, move.spin, before.combo, before.back_to_back)
            rising, sent = slow_rules.cancel(before.pending_garbage, expected.attack)
            stack = expected.stack
            for rows in rising:
                for hole in slow_rules.holes(seed, risen, rows):
                    stack, risen = slow_rules.raised(stack, hole), risen + 1
            cleared = game.play(move)
            after = game.position
            assert (game.board.attack - attack, after.combo, after.back_to_back) == expected[1:]
            assert (sum(game.sent_garbage), after.pending_garbage) == (sent, ())
            assert game.board.overflowed == any(y >= 40 for _, y in stack)
            if not game.board.overflowed:
                assert stack_of(game.board) == stack
                fresh = Board.from_cells(VERSUS, game.board.cells)
                assert (fresh.heights.tolist(), fresh.holes) == (game.board.heights.tolist(), game.board.holes)
                assert game.over == (not after.legal_moves())
            met.update([(move.spin, cleared), ("empty", not expected.stack), ("out", game.board.overflowed)])
    wanted = [("none", 4), ("mini", 1), ("full", 1), ("full", 2), ("empty", True), ("out", True)]
    assert all(met[kind] for kind in wanted), met


def test_the_fifth_kick_makes_a_full_spin_of_three_rows():
    board = drawn("##........", "#.........", "#.########", "#..#######", "#.########", "#########.")
    board.place("t", Placement(2, 270, 1, "full"))
    assert (board.lines, board.attack) == (3, 6)


def test_keys_move_a_piece_as_the_oracle_does():
    random, spins = np.random.default_rng(3), Counter()
    steps = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
    for number in range(150):
        board, piece = ragged(random), "t" if number % 2 else random.choice(list(LETTERS))
        stack = stack_of(board)
        if not (place := slow_rules.spawn(stack, piece)):
            assert spawn_of(board, piece) is None
            continue
        falling, spin = GuidelineFalling(board, piece), "none"
        for key in random.choice([*steps, "down", "rotate", "rotate_clockwise"], 90):
            falling.steer(key)
            if key in steps:
                place, spin = slow_rules.shift(stack, piece, place, *steps[key]) or (place, spin)
            else:
                place, spin = slow_rules.turn(stack, piece, place, -1 if key == "rotate" else 1) or (place, spin)
            assert (cells_of(piece, falling.spot), falling.spot.spin) == (slow_rules.cells_at(piece, place), spin)
            spins[spin] += 1
        board.place(piece, falling.landing)
    assert spins["mini"] and spins["full"]


def test_afterstates_tell_what_each_placement_does():
    random = np.random.default_rng(4)
    for number in range(30):
        board, piece = (ragged if number % 2 else nearly_full)(random), random.choice(list("ttiolsz"))
        after = board.afterstates(piece)
        for k, move in enumerate(board.legal_moves(piece)):
            twin = board.copy()
            twin.place(piece, move)
            assert np.array_equal(after.cells[k], twin.cells != 0) and tuple(after.moves[k]) == move[:3]
            assert [after["lines"][k], after["holes"][k], after.attack[k]] == [twin.lines, twin.holes, twin.attack]
        assert after.loses.all() == (not board.legal_moves(piece))
    after = drawn(*T_SLOT).afterstates("t")
    assert after.best(after.attack) == Placement(4, 180, 0, "full")


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (Placement(4, 180, 0), "the spin of piece t at 180 degrees in column 4 and row 0 is full, not none"),
        (Placement(1, 0, 9), "no shifts, falls and turns bring piece t"),
        (Placement(1, 0, 0), "no shifts"),
        (Placement(1, 0, 10**30), "no shifts"),
        (Placement(9, 0, 2), "its column must be from 1 to 8"),
        (Placement(6, 0, 2.0), "a row is a whole number"),
        (Placement(6, 0, 2, "big"), "a spin is none, mini or full"),
    ],
)
def test_an_illegal_placement_says_why_and_changes_nothing(move, message):
    game = Game.from_position(Position(drawn(*T_SLOT), "t", "ioszj"))
    with pytest.raises(IllegalMoveError, match=message):
        game.play(move)
    assert (game.board.pieces, game.over) == (0, False)


def test_a_straight_drop_is_a_placement_unless_the_stack_bars_it():
    board = drawn(*["..#......."] * 24)
    assert board.place("o", Move(7, 0)) == 0 and not board.overflowed
    board.place("o", Move(1, 0))
    assert board.overflowed and board.pieces == 1


def test_a_blocked_piece_can_be_held_and_two_end_the_game():
    board = drawn(*["...#......"] * 22)
    assert {move.hold for move in Game.from_position(Position(board, "t", "o")).legal_moves()} == {True}
    assert Game.from_position(Position(board, "t", "i")).end == "overflow"


def test_both_boards_get_the_same_holes_which_move_three_times_in_ten():
    moved = firsts = 0
    for seed in range(300):
        games = [Game(VERSUS, seed) for _ in range(2)]
        for game, move in zip(games, (0, -1), strict=True):
            game.pending_garbage = (11,)
            game.play(game.legal_moves()[move])
        first, second = ((game.board.cells[:11] == 0).argmax(axis=1) for game in games)
        assert first.tolist() == second.tolist()
        moved, firsts = moved + np.count_nonzero(np.diff(first)), firsts | 1 << int(first[-1])
    assert 0.27 < moved / 3000 < 0.33 and firsts == 1023


def test_an_attack_is_pending_for_the_next_turn_and_the_survivor_wins():
    attacker = Game.from_position(Position(drawn(*T_SLOT, rules=VERSUS), "t", "ioszj"))
    victim = Game.from_position(Position(drawn(*["#########."] * 17, rules=VERSUS), "o", "ooooo"))
    attacker.play(Placement(4, 180, 0, "full"))
    victim.play(Move(1, 0))
    assert victim.position.pending_garbage == ()
    versus = Versus([attacker, victim], at_will=True)
    versus.note_move(0)
    assert victim.position.pending_garbage == (4,) and versus.half_points([False, False]) is None
    victim.play(Move(7, 0))
    assert versus.half_points([False, False]) == [WIN, LOSS]
    assert Versus([victim, victim]).half_points([False, False]) == [DRAW, DRAW]
    assert versus.half_points([True, False]) == [LOSS, WIN]


def test_a_game_survives_pickling_with_its_garbage_and_combo():
    game = Game.from_position(Position(drawn(*T_SLOT, rules=VERSUS), "t", "io", None, None, 3, (2, 5), True), 1)
    twin = pickle.loads(pickle.dumps(game))
    assert twin.position[1:] == game.position[1:] and twin.position[5:] == (3, (2, 5), True, 0, (), None)


@pytest.mark.parametrize("setting", [{"width": 9}, {"height": 20}, {"pieces": "oi"}, {"hold": False}, {"score": "nes"}])
def test_the_board_and_the_pieces_are_fixed(setting):
    with pytest.raises(InputError, match=f"fixed {next(iter(setting))}"):
        Rules("versus", **setting)


@pytest.mark.parametrize(
    "wrong", [{"combo": -1}, {"combo": "1"}, {"back_to_back": 2}, {"pending_garbage": [1]}, {"pending_garbage": (0,)}]
)
def test_a_position_that_cannot_be_is_refused(wrong):
    position = Game(VERSUS, 1).position._replace(**wrong)
    for use in (Game.from_position, polystack.load_agent("best@1", VERSUS).decide):
        with pytest.raises(InputError):
            use(position)


def test_only_versus_has_garbage_and_only_these_rules_count_attack():
    with pytest.raises(InputError, match="only the versus and tetrio rules"):
        Game.from_position(Game(GUIDELINE, 1).position._replace(pending_garbage=(1,)))
    with pytest.raises(InputError, match="only the guideline"):
        Rules("classic", score="attack")
