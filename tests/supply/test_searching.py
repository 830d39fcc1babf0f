"""Agents under a preview, a hold and a bag; and games from any position."""

import numpy as np
import pytest

import polystack
from polystack import Game, Hold, InputError, Rules
from polystack.agents.learned.known_piece_limits import stages_for_a_bag
from polystack.agents.learned.shipped import shipped_model

FULL = Rules(height=8, preview=2, hold=True, randomizer="bag", score="nes")


def mean_waste(agent, **settings):
    return polystack.play(agent, Rules("tower", width=6, max_pieces=300, **settings), games=20, seed=0).holes.mean()


@pytest.mark.parametrize("agent", ["best", "greedy"])
def test_the_more_is_shown_the_less_is_wasted(agent):
    assert mean_waste(agent) > 1.2 * mean_waste(agent, preview=1) > 2.4 * mean_waste(agent, preview=3, hold=True)


def test_with_one_piece_in_sight_a_narrow_tower_is_within_20_rows_of_full():
    outcome = polystack.play("best", Rules("tower", width=6, preview=1), games=150, seed=0)
    assert outcome.height.mean() - 4000 / 6 < 20


def test_a_store_tells_the_wide_beam_from_the_usual_one():
    def identity(width, preview):
        return polystack.load_agent("best", Rules("tower", width=width, preview=preview)).stored_identity()

    assert identity(8, 1) != identity(8, 2) == identity(8, 0)
    assert identity(9, 1) == identity(9, 0)


@pytest.mark.parametrize("width", [3, 4, 5, 7])
def test_a_long_preview_does_not_make_best_put_off_its_waste(width):
    rules = Rules("tower", width=width, max_pieces=1500)
    plain, *with_more = (
        polystack.play("best", rules.replace(**more), games=2, seed=0).height.mean()
        for more in ({}, {"preview": 6}, {"preview": 5, "hold": True})
    )
    assert max(with_more) < plain


@pytest.mark.parametrize("rules", [Rules("tower", width=5, randomizer="bag"), Rules(height=6, randomizer="bag")])
def test_best_heeds_what_is_left_in_the_bag(rules):
    best, game, differences = polystack.load_agent("best", rules), Game(rules, 0), 0
    while not game.over and game.board.pieces < 100:
        differences += best.decide(game.position._replace(bag="i")) != best.decide(game.position._replace(bag="s"))
        game.play(best.decide(game.position))
    assert differences > 3


def test_under_a_bag_no_margin_is_narrower_than_the_usual_one():
    model = shipped_model(Rules(height=10))
    assert [stage.margin for stage in model.stages[1:3]] == [0.4, 0.1]
    assert [stage.margin for stage in stages_for_a_bag(model)[1:3]] == [1.2, 0.5]


def lowest(board, piece):
    after = board.afterstates(piece)
    return after.best(-after["landing_height"] - 2 * after["holes"])


class Lowest(polystack.Agent):
    def choose(self, board, piece):
        return lowest(board, piece)


@pytest.mark.parametrize("agent", [lowest, Lowest("mine", FULL), "ctr4"])
def test_an_agent_of_the_first_release_ignores_the_extras(agent):
    bare = polystack.play("ctr4" if agent == "ctr4" else lowest, Rules(height=8, randomizer="bag"), games=3, seed=1)
    assert polystack.play(agent, FULL, games=3, seed=1).pieces.tolist() == bare.pieces.tolist()


def test_a_function_of_a_position_sees_it_all_and_may_hold():
    seen = []

    def always_holds(position):
        seen.append(position[1:])
        return Hold(*lowest(position.board, position.piece_after_hold))

    game = Game(FULL, 4)
    assert polystack.play(always_holds, FULL, seed=4).end == "overflow"
    for each in seen[:]:
        assert game.position[1:] == each
        game.play(always_holds(game.position))
    assert game.over and len(seen) > 10


def test_holding_where_there_is_no_hold_is_a_fault():
    outcome = polystack.play(lambda position: Hold(1, 0), seed=0)
    assert outcome.end == "illegal" and "these rules have no hold" in outcome.faults[0]


def position_after(moves, rules=FULL):
    game, agent = Game(rules, 9), polystack.load_agent("dt10", rules)
    for _ in range(moves):
        game.play(agent.decide(game.position))
    return game.position


def test_a_fresh_future_keeps_what_was_shown_and_finishes_the_bag():
    position = position_after(8)
    assert position.hold and 1 < len(position.bag) < 7
    futures = set()
    for seed in range(30):
        game = Game.from_position(position, seed)
        assert game.position[1:] == position[1:] and game.board is not position.board
        coming = game._deal.pieces(game._current_number + 3, len(position.bag) + 7)
        assert sorted(coming[:-7]) == sorted(position.bag) and sorted(coming[-7:]) == sorted(FULL.letters)
        futures.add(coming)
    assert len(futures) > 25


@pytest.mark.parametrize("agent", ["dt10", "ctr1", lowest])
@pytest.mark.parametrize("rules", [FULL, Rules(height=8), Rules("tower", preview=1, hold=True, max_pieces=20)])
def test_rollouts_are_the_games_from_a_position(agent, rules):
    if not rules.clears:
        agent = {"dt10": "greedy", lowest: lambda board, piece: (1, 0)}.get(agent, agent)
    game = Game(rules, 9)
    for column in (1, 5, 3):
        game.play((Hold if rules.hold else polystack.Move)(column, 0))
    position, before = game.position, game.board.cells
    outcome = polystack.rollouts(agent, position, games=6, pieces=25, seed=100, workers=2)
    assert np.array_equal(position.board.cells, before) and position.board.pieces == 3
    player = polystack.load_agent(agent, rules)
    for k in range(6):
        game = Game.from_position(position, 100 + k)
        player.join_game(game)
        while not game.over and game.board.pieces < 28:
            game.play(player.decide(game.position))
        assert (outcome.pieces[k], outcome.score[k], outcome.holes[k]) == (
            game.board.pieces,
            game.board.score,
            game.board.holes,
        )


@pytest.mark.slow
def test_no_rollouts_follow_the_end_of_a_game():
    game = Game(Rules(height=4), 0)
    polystack.play("ctr1", game)
    with pytest.raises(InputError, match="over"):
        polystack.rollouts("dt10", game.position, games=2)
