"""The values in an explanation, and those behind a review's price, come from one depth of search."""

import math

import numpy as np
import pytest
from guideline.boards import ATTACKER, GUIDELINE, VERSUS, drawn, nearly_full, position_on, ragged
from guideline.test_best import slow_score

from polystack import Game, Placement, Position, load_agent
from polystack.agents.learned import guideline_agent
from polystack.game.moves.packed import any_move_of
from polystack.kernels.guideline.geometry import HEIGHT
from polystack.kernels.guideline.searching.search import ANY_ACTION, LOST

pytestmark = pytest.mark.xdist_group("guideline")

EFFORTS = [1, 100, 200, 300, 3000]


def positions_for(agent, count=12):
    """Those of its own game, and then as many that are made up, with tall stacks, garbage and short queues."""
    game = Game(VERSUS, 1)
    for _ in range(count):
        yield game.position
        game.play(agent.decide(game.position))
    random = np.random.default_rng(2)
    for number in range(count):
        position = position_on(ragged(random, VERSUS), random)
        if position.board.legal_moves(position.piece):
            yield position._replace(queue=position.queue[: number % 6], pending_garbage=(3,) * (number % 2))


@pytest.fixture
def searches(monkeypatch):
    """For each call of the kernel: its first move, the depth that this reached, and the nodes."""
    calls = []
    search = guideline_agent.search

    def noting(searcher, state, rival, pending, budget, only_action):
        found = search(searcher, state, rival, pending, budget, only_action)
        calls.append((only_action, int(searcher.roots["ply"][found.choice]), found.nodes))
        return found

    monkeypatch.setattr(guideline_agent, "search", noting)
    return calls


@pytest.mark.parametrize("nodes", EFFORTS)
@pytest.mark.parametrize(
    ("name", "value"), [(ATTACKER, "expected_attack"), ("best", "win_chance")], ids=["attack", "win"]
)
def test_the_values_are_in_order_and_of_one_depth_that_the_search_reached(name, value, nodes):
    agent = load_agent(f"{name}@{nodes}", VERSUS)
    for position in positions_for(agent):
        found, roots = agent.search(position, nodes)
        depth = roots["ply"][found.choice]
        explanation = agent.explain_position(position)
        assert explanation.move == agent.decide(position) and len(explanation.candidates) == found.roots
        depths = {values["pieces_ahead"] for _, values in explanation.candidates if values}
        assert len(depths) <= 1 and max(depths, default=0) <= depth
        scores = [values.get(value, -math.inf) for _, values in explanation.candidates]
        assert scores == sorted(scores, reverse=True)
        assert (explanation.choice_rank > 0) == (scores[explanation.choice_rank] < scores[0])
        assert (explanation.decided_by == "search_order") == (scores[1:2] == scores[:1] and not explanation.choice_rank)


@pytest.mark.parametrize("nodes", EFFORTS)
def test_the_page_has_values_for_four_moves_and_for_one_that_holds(nodes):
    agent = load_agent(f"best@{nodes}", VERSUS)
    for position in list(positions_for(agent))[:12]:
        valued = [move for move, values in agent.explain_position(position).candidates if values]
        assert len(valued) >= 4
        assert any(move.hold for move in valued) or position.piece == position.piece_after_hold


def test_a_choice_that_was_settled_at_once_is_the_best_by_the_values_that_settled_it():
    agent = load_agent("best@300", GUIDELINE)
    random = np.random.default_rng(3)
    settled = 0
    for _ in range(8):
        position = position_on(nearly_full(random), random)._replace(piece="j", hold="t")
        if np.count_nonzero(agent.search(position, 300)[1]["ply"]) == 1:
            explanation = agent.explain_position(position)
            assert explanation.choice_rank == 0 and all(values for _, values in explanation.candidates)
            for move, values in explanation.candidates[:4]:
                assert values["expected_attack"] == pytest.approx(slow_score(agent.model, position, move, 1), abs=1e-3)
            settled += 1
    assert settled > 2


def test_a_move_that_the_beam_dropped_has_the_oracles_value():
    agent = load_agent("best@200", GUIDELINE)
    random = np.random.default_rng(7)
    position = position_on(nearly_full(random), random)._replace(piece="t", queue="s", hold="t")
    dropped = {any_move_of(action) for action, _, ply in agent.search(position, 200)[1].tolist() if not ply}
    shown = agent.explain_position(position).candidates[:4]
    assert dropped.intersection(move for move, _ in shown)
    for move, values in shown:
        assert values["expected_attack"] == pytest.approx(slow_score(agent.model, position, move, 2), abs=1e-3)


@pytest.mark.parametrize("nodes", [300, 3000])
def test_an_explanation_values_about_five_times_the_nodes_of_a_move(nodes, searches):
    agent = load_agent(f"best@{nodes}", VERSUS)
    positions = list(positions_for(agent))[:12]
    searches.clear()
    for position in positions:
        agent.explain_position(position)
    of_moves = sum(count for action, _, count in searches if action == ANY_ACTION)
    assert sum(count for *_, count in searches) < 6 * of_moves


@pytest.mark.parametrize("nodes", EFFORTS)
def test_a_price_compares_both_moves_at_the_depth_that_the_choice_had(nodes, searches):
    agent = load_agent(f"best@{nodes}", VERSUS)
    for position in list(positions_for(agent))[:12]:
        for played in position.legal_moves()[::9]:
            searches.clear()
            assert agent.price_move(position, played).choice == agent.decide(position)
            last_depths = {action: depth for action, depth, _ in searches}
            assert set(last_depths.values()) == {last_depths[ANY_ACTION]}


@pytest.mark.parametrize(
    ("rows", "garbage", "played"),
    [(16, (9,), Placement(1, 0, 16)), (19, (), Placement(4, 0, 19))],
    ids=["after garbage", "at the spawn"],
)
def test_a_move_that_dies_costs_what_a_death_does(rows, garbage, played):
    agent = load_agent(f"{ATTACKER}@3000", VERSUS)
    board = drawn(*["#########."] * rows, rules=VERSUS)
    position = Position(board, "o", "szj", "i", pending_garbage=garbage)
    found, roots = agent.search(position, 3000)
    chosen = roots["score"][found.choice]
    assert agent.price_move(position, played).loss == pytest.approx(chosen + 30, abs=2)
    fighter = load_agent("best@3000", VERSUS)
    found, roots = fighter.search(position, 3000)
    chance = 100 / (1 + math.exp(-roots["score"][found.choice]))
    assert fighter.price_move(position, played).loss == pytest.approx(chance, abs=5)


def test_a_move_that_garbage_pushes_out_costs_no_more_than_another_death():
    agent = load_agent(f"{ATTACKER}@1", VERSUS)
    position = Position(drawn(*["#########."] * 16, rules=VERSUS), "i", pending_garbage=(HEIGHT - 15,))
    scores = agent.search(position, 1)[1]["score"]
    assert scores.min() == LOST < scores.max()
    assert agent.price_move(position, Placement(1, 0, 16)).loss == pytest.approx(scores.max() + 30)
