"""Weights far below the range of single precision."""

import json

import numpy as np
import pytest

import polystack
from polystack import Game, Rules
from polystack.agents.linear.agent import PUBLISHED, LinearAgent
from polystack.export.entry import entry_for
from polystack.game.movement import placement_for

SIMPLE = {"landing_height": -1, "holes": -4, "bumpiness": -0.5}
TOWER = {"landing_height": -1, "waste": -11, "bumpiness": -1.5}
CASES = [
    (SIMPLE, Rules(height=8)),
    (PUBLISHED["dellacherie"], Rules(height=6)),
    (PUBLISHED["dt10"], Rules(height=6)),
    (SIMPLE, Rules(height=6, preview=2, hold=True, max_pieces=100)),
    (TOWER, Rules("tower", max_pieces=100)),
    (TOWER, Rules("tower", preview=2, max_pieces=100)),  # where the beam has a cost for each row of rise
]


def scaled(weights, factor):
    return {name: weight * factor for name, weight in weights.items()}


def agent_with(weights, rules, factor=1):
    return LinearAgent("mine", rules, scaled(weights, factor))


def last_boards(agent):
    games = [Game(agent.rules, seed) for seed in range(10)]
    for game in games:
        polystack.play(agent, game)
    return [(game.board.pieces, str(game.board)) for game in games]


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1e-40, 1e-50, 1e-300, 2.0**-200])
@pytest.mark.parametrize(("weights", "rules"), CASES)
@pytest.mark.costly(every=9)
def test_tiny_weights_make_the_same_moves(weights, rules, factor):
    assert last_boards(agent_with(weights, rules, factor)) == last_boards(agent_with(weights, rules))


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1e-12, 1e-50])
@pytest.mark.parametrize(("weights", "rules"), CASES)
def test_scores_and_prices_are_in_the_weights_own_scale(weights, rules, factor):
    position = Game(rules, 3).position
    usual = agent_with(weights, rules)
    tiny = agent_with(weights, rules, factor)
    candidates = usual.explain_position(position).candidates
    tiny_score = tiny.explain_position(position).candidates[0].values["score"]
    assert tiny_score / factor == pytest.approx(candidates[0].values["score"], rel=1e-4)
    poor = [each.move for each in candidates if len(each.move) == 2 and np.isfinite(each.values["score"])][-1]
    played = placement_for(position.board, position.piece, poor)
    loss = usual.price_move(position, played).loss
    in_points = factor if rules.clears else 1  # the tower's prices are in cells
    assert loss > 0 and tiny.price_move(position, played).loss / in_points == pytest.approx(loss, rel=1e-4)


def test_different_tiny_weights_have_different_identities():
    sets = [SIMPLE, scaled(SIMPLE, 1e-50), scaled(SIMPLE, 1e-60), scaled(SIMPLE | {"holes": -3}, 1e-50)]
    digests = {str(agent_with(weights, Rules()).stored_identity().parts) for weights in sets}
    assert len(digests) == len(sets)


def test_an_export_of_tiny_weights_is_that_of_the_usual_ones(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(scaled(TOWER, 1e-50)))
    assert entry_for(path, Rules("tower")).parameters[10].weights == pytest.approx(TOWER)
