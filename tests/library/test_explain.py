"""Explanations agree with their own numbers."""

import pytest

import polystack
from polystack import Board, Game, InputError, Rules, load_agent
from polystack.game.moves.forms import first_alike

CASES = [
    ("best", Rules("tower"), "expected_cost", 1),
    ("best", Rules("tower", width=5), "expected_cost", 1),
    ("best", Rules(), "risk", 1),
    ("best", Rules(height=10), "risk", 1),
    ("best", Rules(height=6), "risk", 1),
    ("best", Rules(height=16), "score", -1),  # by a window
    ("dt20", Rules(height=6), "score", -1),
    ("greedy", Rules("tower"), "score", -1),
]


@pytest.mark.parametrize(("name", "rules", "value", "sign"), CASES, ids=str)
def test_every_move_is_listed_in_the_order_of_its_value(name, rules, value, sign):
    agent, game = load_agent(name, rules), Game(rules, 3)
    while not game.over and game.board.pieces < 150:
        explanation = agent.explain(game.board, game.piece, every_move=True)
        assert sorted(each.move for each in explanation.candidates) == sorted(game.legal_moves())
        assert explanation.move == agent.choose(game.board, game.piece)
        valued = [each.values for each in explanation.candidates if each.values]
        assert len(valued) == (~game.afterstates().loses).sum() or game.afterstates().loses.all()
        numbers = [sign * values.get(value, 0) for values in valued]
        assert numbers == sorted(numbers) and len({values.get("pieces_ahead") for values in valued}) <= 1
        if len(numbers) > 1 and not explanation.choice_rank:
            assert explanation.tied == (numbers.count(numbers[0]) if numbers[0] == numbers[1] else 0)
            assert (explanation.decided_by == value) == (not explanation.tied)
        game.play(explanation)


def test_values_at_one_depth_are_those_that_the_search_found_in_play():
    agent, game, compared = load_agent("best", "tower"), Game("tower", 5), 0
    for _ in range(60):
        in_play = agent.explain(game.board, game.piece).candidates
        full = dict(agent.explain(game.board, game.piece, every_move=True).candidates)
        for move, values in in_play[1:]:
            if values["pieces_ahead"] == in_play[0].values["pieces_ahead"]:
                gap = full[move]["expected_cost"] - full[in_play[0].move]["expected_cost"]
                assert gap == pytest.approx(values["expected_cost"], abs=1e-6)
                compared += 1
        game.play(in_play[0].move)
    assert compared > 30


@pytest.mark.parametrize(
    ("name", "piece", "decided_by", "tied"),
    [
        ("dellacherie", "o", "column", 2),
        ("best", "o", "column", 2),
        ("ctr2", "o", "pivot_column", 9),
        ("dt10", "j", "score", 0),
    ],
)
def test_a_tie_names_what_broke_it(name, piece, decided_by, tied):
    explanation = load_agent(name).explain(Board(Rules()), piece)
    assert (explanation.decided_by, explanation.tied) == (decided_by, tied)


def test_a_controllers_list_has_each_placement_once():
    board = Board.from_cells(Rules(height=4), [[1] * 5 + [0] * 5] * 3)
    listed = load_agent("ctr4", board.rules).explain(board, "s", every_move=True).candidates
    assert sorted(first_alike(board.rules.piece("s"), each.move) for each in listed) == sorted(board.legal_moves("s"))


def test_above_what_its_net_sees_best_shows_the_screen_that_decides():
    board = Board.from_cells(Rules(height=40), [[1] * 9 + [0]] * 25)
    agent = load_agent("best", board.rules)
    explanation = agent.explain(board, "t", every_move=True)
    assert (explanation.choice_rank, explanation.move) == (0, agent.choose(board, "t"))
    assert all("score" in each.values for each in explanation.candidates)


def test_a_function_gives_scores_and_reasons_and_plays_the_same():
    def plain(board, piece):
        after = board.afterstates(piece)
        return after.best(-after["holes"])

    def with_reasons(board, piece):
        after = board.afterstates(piece)
        return after.explain(-after["holes"], height=after["height"])

    explanation = load_agent(with_reasons).explain(Board(Rules()), "t")
    assert explanation.candidates[0] == ((1, 0), {"score": 0, "height": 2})
    assert (explanation.decided_by, explanation.tied) == ("column", 8)
    first, second = (polystack.play(each, games=3, seed=1).pieces.tolist() for each in (plain, with_reasons))
    assert first == second


@pytest.mark.slow
def test_a_scorer_gives_the_features_that_it_reads():
    @polystack.scorer
    def score(after):
        return -after.holes - after.landing_height

    values = load_agent(score).explain(Board(Rules()), "i").candidates[0].values
    assert values == {"score": -values["landing_height"], "holes": 0, "landing_height": values["landing_height"]}


def test_a_reason_needs_a_number_for_each_placement():
    after = Board(Rules()).afterstates("o")
    with pytest.raises(InputError, match="each of the 9 placements"):
        after.explain(after["holes"], mine=[1, 2])
