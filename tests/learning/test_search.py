import random
from dataclasses import replace

import numpy as np
import pytest
from learning.slow_search import EVERYTHING, costs, window_of
from oracle import TETROMINOES, Position

from polystack import Board, Game, Move, Rules
from polystack.agents.builtin.best import agent_of_model
from polystack.agents.builtin.greedy import excess_curves, greedy
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.shipped import FOLDER, model_for_size, shipped_model
from polystack.agents.linear.agent import PUBLISHED
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance, play_game
from polystack.arena.running.series import play_seeds
from polystack.export import small_models
from polystack.game.movement import placement_for
from polystack.learn.rebuild import SHIPPED


def positions(agent, count, seed):
    """Positions of the agent's own play, roughened by random moves."""
    rng, rules = random.Random(seed), agent.rules
    board, position = Board(rules), Position(rules.width, rules.height)
    for _ in range(count):
        piece = rng.choice(rules.letters)
        yield board, position, piece
        move = rng.choice(board.legal_moves(piece)) if rng.random() < 0.3 else agent.choose(board, piece)
        board.place(piece, move)
        position = position.drop(TETROMINOES[piece], move).after()
        if board.overflowed:
            board, position = Board(rules), Position(rules.width, rules.height)


def listed_costs(agent, board, piece):
    agent.choose(board, piece)
    listed = agent.workspace.policy.candidates[0]
    return {board.legal_moves(piece)[each["lane"]]: each["cost"] for each in listed[: np.argmax(listed["lane"] < 0)]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "ahead", "count"),
    [
        *((Rules("tower", width=width), 0, 25) for width in (3, 6, 7, 10, 17, 32)),
        (Rules("tower", width=4), 1, 8),
        (Rules("tower", width=7), 1, 4),
        (Rules(height=10), 0, 40),
        (Rules("farady"), 0, 12),
        (Rules(height=10, pieces="osz"), 1, 20),
        *((Rules(width=width, height=height), 0, 25) for width, height in [(3, 4), (5, 14), (8, 7), (16, 9), (19, 5)]),
        (Rules(height=11), 0, 60),
        (Rules(height=16), 0, 40),
        (Rules(width=4, height=30), 0, 150),
        (Rules(width=5, height=17, pieces="sz"), 1, 40),
    ],
    ids=str,
)
@pytest.mark.costly(every=4)
def test_the_costs_are_those_of_a_slow_search(rules, ahead, count):
    model = replace(model_for_size(rules), stages=[EVERYTHING] * (ahead + 1))
    agent = agent_of_model("test", rules, model)
    for board, position, piece in positions(agent, count, seed=rules.width):
        found = listed_costs(agent, board, piece)
        if len(found) != 1:  # a lone move is not looked into
            expected = costs(model, rules, window_of(model, position), piece, board.pieces, ahead)
            assert found == pytest.approx(expected, abs=1e-3)
        assert not found or found[agent.choose(board, piece)] == min(found.values())


@pytest.mark.parametrize(
    "rules",
    [Rules("tower", width=w) for w in (5, 8, 9, 24)] + [Rules(width=w, height=10) for w in (4, 6, 7, 10, 13)],
    ids=str,
)
def test_a_mirrored_board_has_the_same_costs(rules):
    agent = agent_of_model("test", rules, replace(shipped_model(rules), stages=[EVERYTHING]))
    for board, _, piece in positions(agent, 30, seed=1):
        twins = [Board.from_cells(rules, cells) for cells in (board.cells, board.cells[:, ::-1])]
        plain = listed_costs(agent, twins[0], piece).values()
        mirrored = listed_costs(agent, twins[1], piece.translate(str.maketrans("jlsz", "ljzs"))).values()
        assert sorted(plain) == pytest.approx(sorted(mirrored), abs=1e-3)


@pytest.mark.parametrize("rules", [Rules("tower", max_pieces=200), Rules(height=10, max_pieces=2000)], ids=str)
def test_best_plays_the_same_move_by_move_in_bulk_and_on_threads(rules):
    agent, game = load_agent("best", rules), Game(rules, 3)
    while not game.over:
        move = agent.choose(game.board, game.piece)
        if game.board.pieces % 50 == 0:
            assert agent.explain(game.board, game.piece).candidates[0].move == move
        game.play(move)
    bulk = Game(rules, 3)
    play_game(agent, bulk)
    assert str(bulk.board) == str(game.board)
    assert (play_seeds(agent, range(6), workers=3).games == play_seeds(agent, range(6)).games).all()


def test_best_explains_itself_with_a_risk_that_grows_with_the_stack():
    rules = Rules(height=10)
    agent, row = load_agent("best", rules), [1] * 8 + [0, 1]
    boards = [Board.from_cells(rules, [row[k:] + row[:k] for k in range(rows)]) for rows in (0, 4, 8, 10)]
    risks = [agent.explain(board, "s").candidates[0].values["risk"] for board in boards]
    assert 0 < risks[0] < risks[1] < risks[2] < risks[3] == 1


@pytest.mark.parametrize(("width", "height"), [(10, 4), (10, 11), (10, 15), (10, 24), (10, 60), (3, 60), (32, 19)])
@pytest.mark.costly(every=4)
def test_at_other_sizes_best_picks_a_move_that_fits(width, height):
    agent = load_agent("best", Rules(width=width, height=height))
    rng, game = random.Random(0), Game(agent.rules, 0)
    while not game.over:
        after = game.afterstates()
        assert after.loses.all() or not after.loses[game.legal_moves().index(agent.choose(game.board, game.piece))]
        game.play(rng.choice(game.legal_moves()))


def test_a_specialist_goes_before_the_shared_net():
    models = [shipped_model(Rules(height=height)) for height in (9, 10, 11, 19, 20, 60)]
    assert [model.height for model in models] == [14, 10, 14, 14, 20, 20]  # the rows seen
    assert [model.heights for model in models] == [[4, 60], [10, 10], [11, 19], [11, 19], [20, 60], [20, 60]]


@pytest.mark.parametrize("settings", [{}, {"preview": 2, "hold": True}, {"randomizer": "bag"}], ids=str)
def test_rows_under_the_window_change_nothing(settings):
    """Neither the choice, nor the price of another move."""
    stack = [[(x + 2 * y) % 5 != 0 for x in range(7)] for y in range(7)] + [[1, 1, 1, 0, 1, 0, 0]]
    found = []
    for height, buried in [(30, 1), (50, 25)]:
        rules = Rules(width=7, height=height, **settings)
        board = Board.from_cells(rules, [[0, 1, 1, 0, 1, 1, 1]] * buried + stack)
        position = Game(rules, 1).position._replace(board=board)
        agent, other = load_agent("best", rules), placement_for(board, position.piece, Move(1, 0))
        explanation = agent.explain_position(position)
        found.append((agent.decide(position), agent.price_move(position, other), explanation.candidates))
    assert found[0] == found[1]


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height"), [(4, 12), (6, 8), (4, 20), (8, 6), (11, 4), (18, 4)])
@pytest.mark.costly(every=3)
def test_best_outlives_the_published_agents_on_other_sizes(width, height):
    rules = Rules(width=width, height=height)
    ours, *others = (
        play_seeds(load_agent(name, rules), range(60)).games["lines"].mean() for name in ("best", *PUBLISHED)
    )
    assert ours > 1.2 * max(others)


@pytest.mark.parametrize("width", [5, 10, 32])
def test_best_fills_a_pit_far_deeper_than_its_bound(width):
    rules = Rules("tower", width=width)
    board = Board.from_cells(rules, [[0] + [1] * (width - 1)] * 500)
    assert load_agent("best", rules).choose(board, "i") == (1, 90)


@pytest.mark.slow
def test_every_size_has_a_model_and_the_models_stay_small():
    assert all(shipped_model(Rules("tower", width=width)) for width in range(3, 33))
    assert all(shipped_model(Rules(width=width, height=4 + 28 * (width % 3))) for width in range(3, 33))
    assert {path.name for path in FOLDER.iterdir()} == {model.name for model in SHIPPED}
    assert (
        sum(path.stat().st_size for folder in (FOLDER, small_models.FOLDER) for path in folder.iterdir()) < 15_000_000
    )


def test_a_model_serves_the_same_shapes_under_other_names(tmp_path):
    (tmp_path / "p.txt").write_text(
        "a  b   c   d   e   f\n#  ##  ##  #.  .#  ##\n#  ##  #.  ##  ##  .#\n#      #.  .#  #.  .#\n#\n"
    )
    rules = Rules("tower", width=8, pieces=tmp_path / "p.txt")
    assert isinstance(load_agent("best", rules), LearnedAgent)
    assert isinstance(load_agent(FOLDER / "tower-8-8.zip", rules), LearnedAgent)


def test_excess_curves_follow_the_board():
    agent, game = greedy(Rules("tower")), Game("tower", 5)
    excess = [(advance(agent, game, 1), game.board.excess)[1] for _ in range(60)]
    assert excess_curves(agent, range(5, 6), 60)[0] == pytest.approx(excess)
