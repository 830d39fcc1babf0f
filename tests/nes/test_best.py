"""`best` where it plays for points: in the NES game, and under a `score`."""

import json
import pickle
import zipfile

import numpy as np
import pytest
from nes import slow_points
from nes.nes_boards import NES, drawn, ragged, ready_for_four

import polystack
from polystack import Board, Game, Hold, InputError, Position, Rules, load_agent
from polystack.agents.learned.points.agent import PointsAgent
from polystack.agents.learned.points.trees import DISCOUNT
from polystack.agents.learned.shipped import FOLDER
from polystack.game.movement import placement_for
from polystack.kernels.core.layout import HOLD

FOR_POINTS = Rules(score="nes", preview=1)
GAMES = [
    NES,
    Rules("nes", level=5, tap_rate=12),
    FOR_POINTS,
    Rules(width=8, height=13, pieces="tizsljo", score="0,10,90,100,110"),
    Rules("farady", score="1,11,41,91,161", preview=3, hold=True, randomizer="bag"),
    pytest.param(Rules(width=21, score="nes", preview=1), marks=pytest.mark.slow),
]


def a_position(random, rules):
    game = Game(rules, int(random.integers(1000)))
    game.board = ragged(random, rules, lines=int(random.choice([0, 128, 227, 330, 427])))
    return game.position._replace(hold="i" if rules.hold else None)


def full_cells(node, rules):
    return node["board"][: rules.width] >> np.arange(rules.height)[:, None] & 1 == 1


def made(agent, board, node, action):
    """The referee's board after one of a node's options."""
    after = board.copy()
    after.place(agent.letters[node["held" if action & HOLD else "piece"]], agent._move_of(action & ~HOLD))
    assert not after.overflowed
    return after


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_each_placement_gets_the_slow_nets_value(rules):
    random, agent = np.random.default_rng(0), load_agent("best", rules)
    for _ in range(6):
        position = a_position(random, rules)
        count, tree = len(agent._search(position, 1).actions), agent._room.tree
        root, stages = tree.nodes[0], tree.rules.stages
        pieces = {position.piece, position.hold} - {None}
        assert count == sum((~position.board.afterstates(piece).loses).sum() for piece in pieces)
        for option in tree.options[:count:3]:
            after = made(agent, position.board, root, option["action"])
            cleared = after.lines - position.board.lines
            stage = stages[stages[root["stage"]]["following"][cleared]]
            held = root["piece" if option["action"] & HOLD else "held"] + 1
            gains, risks = slow_points.gains_and_risks(
                agent.model, after.cells != 0, stage["mode"], stage["situation"], held
            )
            expected = stages[root["stage"]]["rewards"][cleared] + DISCOUNT * (
                stage["unit"] * gains - stage["price"] * risks
            )
            assert option["values"] == pytest.approx(expected, rel=1e-3, abs=1e-3 * float(stages[0]["unit"]))


def checked_value(agent, tree, index, board, ply, queue):
    """A node's value by the plain recursion, which also compares each board with the referee's."""
    node, rules = tree.nodes[index], board.rules
    stage = tree.rules.stages[node["stage"]]
    assert np.array_equal(full_cells(node, rules), board.cells != 0) and node["chances"].sum() == pytest.approx(1)
    assert ply >= len(queue) or node["chances"][agent.letters.index(queue[ply])] == 1
    values = []
    for option in tree.options[node["first"] : node["stop"]]:
        values.append(option["values"].astype(float))
        for piece in np.flatnonzero(option["children"]):
            child = option["children"][piece]
            assert node["chances"][piece] > 0 and tree.nodes[child]["piece"] == piece
            value = checked_value(agent, tree, child, made(agent, board, node, option["action"]), ply + 1, queue)
            values[-1][piece] = stage["rewards"][option["cleared"]] + DISCOUNT * value
    if not values:
        return -stage["price"]
    return np.max(values, axis=0) @ node["chances"] if rules.preview else np.max(values @ node["chances"])


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_the_tree_is_a_part_of_the_game_and_its_values_are_its_expectimax(rules):
    random, agent = np.random.default_rng(1), load_agent("best", rules)
    for _ in range(8):
        position = a_position(random, rules)
        agent._search(position, 40)
        tree = agent._room.tree
        expected = checked_value(agent, tree, 0, position.board, 0, position.queue)
        assert tree.nodes[0]["value"] == pytest.approx(
            expected, rel=1e-3, abs=1e-3 * float(tree.rules.stages[0]["unit"])
        )


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "least"), [(30, 2_400_000), (20, 1_800_000), (15, 1_500_000), (12, 1_200_000)])
def test_best_scores_well_at_each_tap_rate(rate, least):
    outcome = polystack.play("best@20", Rules("nes", tap_rate=rate), games=3, seed=1)
    assert outcome.score.mean() > least and not outcome.faults


@pytest.mark.parametrize(
    ("score", "aim"), [("nes", 4), ("1,11,41,91,161", 4), ("0,1,2,30,30", 3), ("0,1,20,20,20", 2), ("0,9,9,9,9", 1)]
)
def test_best_aims_for_the_clear_that_pays(score, aim):
    outcome = polystack.play("best", FOR_POINTS.replace(score=score), seed=1, max_pieces=300)
    assert outcome.end[0] == "limit" and outcome.clears[0, aim - 1] * aim > 0.6 * outcome.lines[0]


@pytest.mark.parametrize("settings", [{"score": "5,15,25,35,45"}, {"width": 4}, {"height": 6}, {"pieces": "szi"}])
def test_best_survives_where_it_has_no_points_to_aim_for_or_no_model(settings):
    rules = FOR_POINTS.replace(**settings)
    lines = [
        polystack.play("best", each, seed=1, max_pieces=100).lines for each in (rules, rules.replace(score="lines"))
    ]
    assert lines[0] == lines[1] and not isinstance(load_agent("best", rules), PointsAgent)


def test_best_fills_its_hold_and_plays_a_stack_that_is_taller_than_it_sees():
    rules = Rules(height=50, score="nes", preview=1, hold=True)
    cells = [[x != (y * 3) % 10 for x in range(10)] for y in range(40)]
    game, agent = Game.from_position(Position(Board.from_cells(rules, cells), "t", "o"), 1), load_agent("best", rules)
    assert isinstance(agent.decide(game.position), Hold)
    for _ in range(150):
        game.play(agent.decide(game.position))
    assert game.board.height < 45 and game.board.lines > 50


def test_an_agent_takes_any_height_but_no_other_game():
    agent = load_agent("best", FOR_POINTS)
    assert agent.choose(ready_for_four(Rules(height=5)), "i") == (10, 90)
    for other, rules in (
        (agent, Rules(width=9)),
        (agent, Rules("tower")),
        (load_agent("best", NES), Rules("nes", level=3)),
    ):
        with pytest.raises(InputError, match="other rules"):
            other.choose(Board(rules), "i")


def test_the_reasons_are_points_and_risk():
    agent = load_agent("best@50", NES)
    position = Position(ready_for_four(lines=100), "i", "t")
    explanation = agent.explain_position(position)
    points = [each.values["expected_points"] for each in explanation.candidates]
    assert explanation.move == agent.decide(position) == pickle.loads(pickle.dumps(agent)).decide(position)
    assert {each.move for each in explanation.candidates} == set(position.legal_moves())
    assert points == sorted(points, reverse=True) and 2_000_000 < points[0] < 3_300_000
    high = agent.explain_position(position._replace(board=drawn(*["####.####."] * 14, lines=340)))
    assert explanation.candidates[0].values["death_risk"] < 1 and high.candidates[0].values["death_risk"] > 50


@pytest.mark.parametrize("rules", [NES, FOR_POINTS], ids=str)
def test_a_covered_well_costs_points_and_the_choice_costs_none(rules):
    agent = load_agent("best", rules)
    position = Position(drawn(*["#########."] * 12, rules=rules), "i", "o")
    price = agent.price_move(position, placement_for(position.board, "i", (7, 0)))
    assert price.choice[:2] == (10, 90) and price.unit == "points" and price.loss > 500
    assert price.risks[0] > price.risks[1]
    assert agent.price_move(position, placement_for(position.board, "i", price.choice)).loss == 0


def test_the_effort_has_limits_and_a_model_its_tap_rate():
    with pytest.raises(InputError, match="nodes must be"):
        load_agent("best@100001", NES)
    for rules in Rules("nes", tap_rate=12), FOR_POINTS, Rules("guideline"):
        with pytest.raises(InputError, match="is for the nes rules at a tap rate of 30"):
            load_agent(FOLDER / "nes-30hz.zip", rules)


@pytest.mark.parametrize(
    "change",
    [
        {"paces": [[0.5, 0.1]] * 3},
        {"paces": [[2, 0.1]] * 4},
        {"scores": [[0, 1, 2, 3, 4]] * 4},
        {"scores": []},
        {"output": [0.0] * 65},
        {"height": 21, "heights": [20, 20]},
        {"widths": [10, 11]},
        {"table": [-1, 64]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_model_whose_sizes_are_wrong_is_refused(change, tmp_path):
    with zipfile.ZipFile(FOLDER / "nes-30hz.zip") as source, zipfile.ZipFile(tmp_path / "m.zip", "w") as target:
        target.writestr("model.json", json.dumps(json.loads(source.read("model.json")) | change))
        target.writestr("table.bin", source.read("table.bin"))
    with pytest.raises(InputError, match="cannot be used"):
        load_agent(tmp_path / "m.zip", NES)


def test_a_start_at_level_19_is_played_as_boldly_as_that_speed_is_from_18():
    outcome = polystack.play("best@10", Rules("nes", level=19, tap_rate=12), games=3, seed=1, max_pieces=250)
    assert outcome.extras["tetris_rate"].mean() > 0.6
