"""TETR.IO's rules against the slow oracle."""

from collections import Counter

import numpy as np
import pytest
from fights import slow_tetrio
from guideline import slow_rules
from guideline.boards import LETTERS, cells_of, drawn, nearly_full, ragged, stack_of

import polystack
from polystack import Board, Game, InputError, Opponent, Placement, Position, Rules
from polystack.game.movement import spawn
from polystack.game.position import piece_of
from polystack.game.versus import SIDES, Versus

TETRIO = Rules("tetrio")
BOARDS_IN_A_CASE = 200


@pytest.mark.slow
@pytest.mark.costly(every=50)
@pytest.mark.parametrize("case", range(10_000 // BOARDS_IN_A_CASE))
def test_placements_and_spins_are_the_oracles(case):
    random, met = np.random.default_rng(case), Counter()
    for number in range(BOARDS_IN_A_CASE):
        board, piece, combo = ragged(random, TETRIO), LETTERS[number % 7], number % 2
        listed = [(cells_of(piece, move), move.spin) for move in Position(board, piece, combo=combo).legal_moves()]
        assert set(listed) == slow_tetrio.placements(stack_of(board), piece, combo), f"{piece} on\n{board}"
        assert len(listed) == len(set(listed))
        met.update(spin for _, spin in listed if piece == "t")
        met.update(other_spin=piece != "t" and any(spin == "mini" for _, spin in listed), blocked=not listed)
    assert all(met[kind] for kind in ("none", "mini", "other_spin", "blocked")), met


def test_keys_move_a_piece_as_the_oracle_does():
    random, spins = np.random.default_rng(3), Counter()
    steps = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
    turns = {"rotate_clockwise": 1, "rotate_half": 2, "rotate": 3}
    for number in range(120):
        board, piece = ragged(random, TETRIO), LETTERS[number % 7]
        stack = stack_of(board)
        falling, place, spin = spawn(Position(board, piece)), slow_tetrio.spawn(stack, piece, False), "none"
        assert (falling is None) == (place is None)
        for key in random.choice([*steps, "down", "down", *turns], 90 if place else 0):
            falling.steer(key)
            if key in steps:
                place, spin = slow_rules.shift(stack, piece, place, *steps[key]) or (place, spin)
            else:
                place, spin = slow_tetrio.turn(stack, piece, place, turns[key]) or (place, spin)
            assert (cells_of(piece, falling.spot), falling.spot.spin) == (slow_rules.cells_at(piece, place), spin)
            spins[piece == "t", spin] += 1
        if falling:
            board.place(piece, falling.landing)
    assert spins[False, "mini"] and spins[True, "mini"]


def test_only_tetrio_has_a_half_turn():
    falling = spawn(Game("versus", 0).position)
    assert not falling.steer("rotate_half")


def state_of(game):
    board = game.board
    counts = board.attack, board.combo, board.streak, board.state["garbage_cleared"]
    return stack_of(board), game.packets, counts


def oracles_state(player):
    counts = player.attack, player.combo, player.streak, player.dug
    return player.stack, [(packet.rows, packet.ready) for packet in player.pending], counts


@pytest.mark.parametrize(("pps", "first_frame"), [(None, 0), ((9, 4), 0), ((5, 7), 25_000)])
def test_fights_are_the_oracles(pps, first_frame):
    rules, met = TETRIO.replace(pps=pps, max_pieces=150), Counter()
    agents = [polystack.load_agent(name, rules) for name in ("best@600", "best@300")]
    for seed in range(4):
        games, players = [Game(rules, seed) for _ in SIDES], [slow_tetrio.Player(seed) for _ in SIDES]
        versus = Versus(games)
        for side in SIDES:
            versus.reschedule(side, versus.frames[side] + first_frame)
        while versus.half_points([False, False]) is None:
            sent, frame = [[], []], min(versus.frames)
            for side in versus.due:
                position = games[side].position
                move = agents[side].decide(position)
                sent[side] = players[side].lock(cells_of(piece_of(position, move), move), move.spin, frame)
                games[side].play(move)
                versus.note_move(side)
                met.update(surge=len(sent[side]) > 2, early=any(position.garbage_delays))
            met.update(crossed=all(sent))
            for player, arriving in zip(players, slow_tetrio.crossed(*sent)[::-1], strict=True):
                player.pending += [slow_tetrio.Packet(rows, frame + 20) for rows in arriving]
            if not any(game.board.overflowed for game in games):
                assert list(map(state_of, games)) == list(map(oracles_state, players))
    assert met["surge"] and met["early" if pps else "crossed"], met


def test_single_moves_from_made_up_positions_are_the_oracles():
    random, met = np.random.default_rng(5), Counter()
    for seed in range(300):
        board, (combo, streak) = nearly_full(random, TETRIO), random.integers(9, size=2).tolist()
        pending = tuple(random.integers(1, 12, random.integers(3)).tolist())
        position = Position(
            board, "i" if seed % 2 else LETTERS[seed % 7], "o", None, None, combo, pending, streak=streak
        )
        game, packets = Game.from_position(position, seed), [slow_tetrio.Packet(rows, 0) for rows in pending]
        player = slow_tetrio.Player(seed, stack_of(board), pending=packets, combo=combo, streak=streak)
        after = game.afterstates()
        move = after.best(after["lines"] + random.random(len(after)))
        promised = after.attack[game.board.legal_moves(position.piece).index(move)]
        result = game.step(move)
        assert list(game.sent_garbage) == player.lock(cells_of(position.piece, move), move.spin, 0)
        assert state_of(game) == oracles_state(player) and result.attack == promised
        met.update(perfect=result.is_perfect, left_over=bool(game.pending_garbage and not result.rows))
    assert met["perfect"] and met["left_over"], met


def test_a_blocked_piece_loses_before_it_can_be_held_unless_the_last_move_cleared():
    board = drawn("......#...", *["#.....#..."] * 21, rules=TETRIO)
    blocked = Position(board, "i", "o", "t")
    assert Game.from_position(blocked, 0).end == "overflow"
    assert Game.from_position(blocked._replace(piece="t"), 0).end is None
    clutch = Game.from_position(blocked._replace(combo=1), 0)
    assert clutch.end is None and Placement(4, 0, 22) in clutch.legal_moves()


def test_a_hard_clear_of_garbage_sends_one_more():
    for cell, attack in ((1, 4), (255, 5)):
        board = Board.from_cells(TETRIO, [[0] + [cell] * 9] * 5)
        board.place("i", Placement(1, 90, 0))
        assert board.attack == attack


def test_a_player_sees_the_opponents_stack_from_before_the_turn_and_none_of_its_pieces():
    seen = []

    def spy(position):
        seen.append(position.opponent)
        return position.legal_moves()[0]

    polystack.play("dt10", "tetrio", opponent=spy, seed=1, max_pieces=3)
    assert [int(each.cells().sum()) for each in seen] == [0, 4, 8] and seen[0] == Opponent()
    assert Opponent._fields == ("rows", "pending_garbage", "combo", "streak")


@pytest.mark.parametrize(
    "changes",
    [
        {"streak": -1},
        {"garbage_delays": (1,)},
        {"pending_garbage": (1,), "garbage_delays": [1]},
        {"opponent": ()},
        {"opponent": Opponent((1,) * 41)},
        {"opponent": Opponent((1024,))},
        {"opponent": Opponent((), (0,))},
    ],
)
def test_an_impossible_fight_is_refused(changes):
    with pytest.raises(InputError):
        polystack.load_agent("best@1", TETRIO).decide(Game(TETRIO, 0).position._replace(**changes))
