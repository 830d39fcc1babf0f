"""Preview, hold, bags and scores against the oracle, and what an agent may not know."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import oracle
import pytest
from engine.test_against_oracle import cells_of, rules_for, some_pieces, some_weights
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import polystack
from polystack import Game, Hold, IllegalMoveError, InputError, Move, Position, Rules
from polystack.agents.linear.agent import LinearAgent
from polystack.arena.running.driver import advance
from polystack.game.moves.packed import placement_of
from polystack.game.position import action_for
from polystack.gym import PolystackEnv

seeds = st.integers(0, 2**62)


def some_game(rng, seed, drawings=None, heights=(None, 6, 9), widths=(4, 5, 10, 17)):
    """The rules, and the oracle's game under them."""
    width, height, preview = rng.choice(widths), rng.choice(heights), rng.choice([0, 1, 1, 2, 5, 6])
    drawings, has_bag = drawings or some_pieces(rng, width), rng.random() < 0.5
    points = rng.choice([None, [rng.randrange(99) for _ in range(6)]]) if height else None
    rules = rules_for(width, height, drawings, 30).replace(
        preview=preview, hold=preview > 0 and rng.random() < 0.6, randomizer="bag" if has_bag else None, score=points
    )
    return rules, oracle.Game(width, height, drawings, seed, preview, has_bag, points or range(6))


def shown(position):
    return position.piece, position.queue, position.hold, position.bag


@pytest.mark.slow
@settings(max_examples=120)
@given(seed=seeds)
def test_a_game_and_an_environment_follow_the_oracle(seed):
    rng = random.Random(seed)
    rules, slow = some_game(rng, seed)
    game, env, rewards = Game(rules, seed), PolystackEnv(rules), 0
    env.reset(seed=seed)
    while not game.over:
        assert shown(game.position) == shown(env.position) == slow.shown()
        holds = rules.hold and rng.random() < 0.4
        drawing = slow.drawings[slow.piece_for(holds)]
        moves = rng.sample(slow.position.distinct_moves(drawing), 1) + slow.position.distinct_moves(drawing)
        low = min(moves, key=lambda each: slow.position.drop(drawing, each).rows[-1])
        move = (Hold if holds else Move)(*low)
        assert move in game.legal_moves()
        rewards += env.step(env.action_of(move))[1]
        assert game.play(move) == len(slow.play(low, holds).cleared_rows())
        assert cells_of(game.board.cells) == cells_of(env.board.cells) == slow.position.cells
        assert (game.board.score, abs(rewards), game.end == "overflow") == (slow.score(), slow.score(), slow.lost)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["best", "linear", "ctr1"])
@settings(max_examples=20)
@given(seed=seeds)
def test_the_compiled_loops_follow_the_oracle(kind, seed):
    rng = random.Random(f"{seed} {kind}")
    rules, slow = some_game(rng, seed, oracle.TETROMINOES, widths=[10] if kind == "best" else [4, 10])
    agent = (
        LinearAgent(kind, rules, some_weights(rng, rules)) if kind == "linear" else polystack.load_agent(kind, rules)
    )
    stepped = Game(rules, seed)
    agent.join_game(stepped)
    for line in advance(agent, Game(rules, seed), 100):
        placement = placement_of(line)
        assert agent.decide(stepped.position) == placement.whole_move
        assert rules.letters[line[0]] == slow.piece_for(placement.hold)
        assert slow.play(placement.move, placement.hold).rows[0] == placement.row
        stepped.play(placement.whole_move)
    outcome = polystack.play(agent, rules, seed=seed)
    assert (outcome.pieces, outcome.score, outcome.end == "overflow") == (len(slow.cleared), slow.score(), slow.lost)
    assert outcome.clears[0].tolist() == [slow.cleared.count(rows) for rows in (1, 2, 3, 4)]


@pytest.mark.slow
@pytest.mark.parametrize("height", [None, 6])
@settings(max_examples=6)
@given(seed=seeds)
def test_a_linear_agent_takes_the_best_pair_of_placements(height, seed):
    rng, drawings = random.Random(seed), oracle.TETROMINOES
    rules = rules_for(5, height, drawings, 8).replace(preview=1)
    weights = some_weights(rng, rules)
    agent, game, slow = (
        LinearAgent("mine", rules, weights),
        Game(rules, seed),
        oracle.Game(5, height, drawings, seed, 1),
    )
    while not game.over:
        first, second = (drawings[letter] for letter in slow.known)
        moves = slow.position.distinct_moves(first)
        values = {move: oracle.two_piece_value(slow.position, first, move, second, weights) for move in moves}
        choice = agent.decide(game.position)
        if reachable := [value for value in values.values() if value is not None]:
            assert values[choice] == pytest.approx(max(reachable), abs=1e-3)
        game.play(choice)
        slow.play(choice)


def dealt_by(rules, seed, count):
    return Game(rules, seed)._deal.pieces(0, count)


@pytest.mark.slow
@settings(max_examples=15)
@given(seed=seeds, from_position=st.booleans())
def test_a_long_stretch_of_actions_gives_the_game_of_its_single_moves(seed, from_position):
    rng = random.Random(seed)
    rules = Rules("tower", preview=rng.randint(1, 6), hold=True, randomizer=rng.choice(["bag", None]), max_pieces=600)
    stepped = Game.from_position(Game(rules, seed + 1).position, seed) if from_position else Game(rules, seed)
    at_once, actions = stepped.copy(), []
    while not stepped.over:
        move = rng.choice(stepped.legal_moves())
        actions.append(action_for(stepped.position, move))
        stepped.play(move)
    cut = rng.randrange(len(actions))
    assert (len(at_once.play_actions(actions[:cut])), len(at_once.play_actions(actions[cut:]))) == (cut, 600 - cut)
    assert shown(at_once.position) == shown(stepped.position)
    assert (at_once.board.cells == stepped.board.cells).all()


def test_bags_come_in_every_order_equally_often():
    rules = Rules(randomizer="bag")
    within_a_game = dealt_by(rules, 1, 7 * 50_400)
    bags = Counter(within_a_game[first : first + 7] for first in range(0, len(within_a_game), 7))
    assert all(sorted(bag) == sorted(rules.letters) for bag in bags)
    assert chisquare([bags["".join(order)] for order in permutations(rules.letters)]).pvalue > 0.01
    three = Rules(pieces="ojl", randomizer="bag")
    first_two = Counter(dealt_by(three, seed, 6) for seed in range(3600))
    assert len(first_two) == 36 and chisquare(list(first_two.values())).pvalue > 0.01


def test_a_piece_far_into_a_game_is_a_function_of_the_seed_and_its_number():
    rules = Rules(randomizer="bag")
    assert Game(rules, 3)._deal.pieces(1000, 20) == dealt_by(rules, 3, 1020)[1000:]
    assert dealt_by(Rules(preview=4, hold=True), 3, 50) == dealt_by(Rules(), 3, 50)


@pytest.mark.parametrize("agent", ["best", "linear"])
@pytest.mark.parametrize(
    "more",
    [
        {"randomizer": "bag"},
        {"preview": 1},
        {"preview": 1, "hold": True},
        {"preview": 3, "hold": True, "randomizer": "bag"},
    ],
)
@pytest.mark.parametrize("name", ["tower", "classic"])
def test_pieces_beyond_the_preview_change_no_move(name, more, agent):
    rules = Rules(name, max_pieces=25, **more)
    player = polystack.load_agent({"tower": "greedy", "classic": "dt10"}[name] if agent == "linear" else agent, rules)
    game, futures = Game(rules, 5), set()
    while not game.over:
        twins = [Game.from_position(game.position, seed) for seed in range(4)]
        moves = {tuple(advance(player, each, 1)[0]) for each in (*twins, game)}
        assert len(moves) == 1
        futures.add(len({each.position[1:] for each in twins}))
    assert max(futures) > 1


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["board", "afterstate_boards"])
def test_pieces_beyond_the_preview_change_no_observation(observation):
    """Of many seeds, those that have shown the same pieces so far have shown the same arrays."""
    env = PolystackEnv(pieces="ojl", preview=1, hold=True, randomizer="bag", observation=observation)
    seen, repeats = {}, 0
    for seed in range(60):
        arrays, info = env.reset(seed=seed)
        history = []
        for turn in range(5):
            history.append(shown(env.position))
            arrays = {name: np.asarray(each).tolist() for name, each in (arrays | info).items()}
            repeats += tuple(history) in seen
            assert seen.setdefault(tuple(history), arrays) == arrays
            arrays, *_, info = env.step(env.action_of((Hold if turn % 2 else Move)(1 + turn, 0)))
    assert repeats > 100


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"hold": True}, "hold needs a preview"),
        ({"preview": 7}, "preview must be a whole number from 0 to 6"),
        ({"preview": 1, "hold": "yes"}, "hold must be true or false"),
        ({"randomizer": "tgm"}, "uniform or bag"),
        ({"score": "0,1,2"}, "each of 0 to 4 rows"),
        ({"score": "1,-2,3,4,5"}, "the score must be"),
        ({"score": [0.5, 1, 2, 3, 4]}, "the score must be"),
        ({"score": iter(int, 1)}, "the score must be"),
        ({"name": "tower", "score": "nes"}, "its score is its height"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Rules(**settings)


def test_a_hold_that_is_refused_changes_nothing():
    plain, game = Game("classic", 1), Game(Rules(preview=1, hold=True), 1)
    with pytest.raises(IllegalMoveError, match="these rules have no hold"):
        plain.play(Hold(1, 0))
    before = shown(game.position)
    with pytest.raises(IllegalMoveError, match="column"):
        game.play(Hold(11, 0))
    assert (shown(game.position), game.board.pieces, plain.board.pieces) == (before, 0, 0)


def test_a_position_may_not_show_more_than_its_rules():
    board = polystack.Board(Rules(preview=1))
    for extra, cause in [({"queue": "ol"}, "preview of 1"), ({"hold": "o"}, "no hold"), ({"bag": "o"}, "without one")]:
        with pytest.raises(InputError, match=cause):
            Game.from_position(Position(board, "t", **extra))


def test_a_sequence_under_a_bag_must_come_from_one():
    assert shown(Game(Rules(randomizer="bag", preview=1), sequence="tiojlszo").position) == ("t", "i", None, "ojlsz")
    with pytest.raises(InputError, match="piece t, number 3, is not left in the bag"):
        Game(Rules(randomizer="bag"), sequence="tit")
