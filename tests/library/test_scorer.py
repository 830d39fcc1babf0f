import gc
import inspect
import pickle

import numba
import numpy as np
import pytest
from numba.core import event

import polystack
from polystack import AgentError, Game, InputError, Rules

pytestmark = pytest.mark.slow

SMALL = Rules("classic", width=6, height=8)


@polystack.scorer
def by_features(after):
    return after.eroded_cells - after.landing_height - 3 * after.holes - after.bumpiness / 3 - after.diversity * 1e-9


def features_twin(after):
    gains = after["eroded_cells"] - after["landing_height"]
    return gains - 3 * after["holes"] - after["bumpiness"] / 3 - after["diversity"] * 1e-9


@numba.njit
def weigh_board(after):
    total = 0
    for x in range(len(after.heights)):
        total -= after.heights[x] ** 2
        for y in range(len(after.cells)):
            total += after.cells[y, x] * ((x + 2 * y) % 3)
    return total


@polystack.scorer
@numba.njit
def by_board(after):
    return weigh_board(after)  # only the callee names `heights` and `cells`


def board_twin(after):
    y, x = np.indices(after.cells.shape[1:])
    return (after.cells * ((x + 2 * y) % 3)).sum(axis=(1, 2)) - (after.heights**2).sum(axis=1)


@polystack.scorer
def by_skyline(after):
    return -8 * after.waste - after.landing_height - after.heights[0] % 2


def skyline_twin(after):
    return -8 * after["waste"] - after["landing_height"] - after.heights[:, 0] % 2


@polystack.scorer
def fragile(after):
    return np.nan if after.lines else -after.heights[int(after.holes)]


CLEARING = [Rules(width=width, height=height, max_pieces=150) for width, height in [(3, 4), (10, 6), (16, 7), (32, 5)]]


@pytest.mark.parametrize(
    ("scorer", "twin", "rules"),
    [(by_features, features_twin, rules) for rules in CLEARING]
    + [(by_board, board_twin, rules) for rules in CLEARING]
    + [(by_skyline, skyline_twin, Rules("tower", width=width, max_pieces=150)) for width in (3, 32)],
)
def test_a_scorer_plays_like_the_same_sum_over_afterstates(scorer, twin, rules):
    def choose(board, piece):
        after = board.afterstates(piece)
        return after.best(twin(after))

    compiled, plain = (
        polystack.play(scorer, rules, games=6, seed=0, workers=2),
        polystack.play(choose, rules, games=6, seed=0),
    )
    for name in ("pieces", "lines", "height", "holes", "end"):
        assert getattr(compiled, name).tolist() == getattr(plain, name).tolist()


def test_it_explains_its_choice():
    game, agent = Game(SMALL, 0), polystack.load_agent(by_features, SMALL)
    candidates = agent.explain(game.board, game.piece).candidates
    assert candidates[0].move == agent.choose(game.board, game.piece)
    assert [each.values["score"] for each in candidates] == sorted(features_twin(game.afterstates()), reverse=True)


def test_a_pickled_scorers_agent_outlives_the_scorer():
    agent = polystack.load_agent(pickle.loads(pickle.dumps(polystack.scorer(weigh_board))), SMALL)
    gc.collect()
    assert polystack.play(agent, seed=0).pieces == polystack.play(by_board, SMALL, seed=0).pieces


def misspelt(after):
    return after.hole


def forgetful(after):
    if after.holes:
        return 1
    return None


def importing(after):
    import os

    return len(os.sep)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (misspelt, r"(?s)has no 'hole'; it has landing_height.*return after\.hole"),
        (forgetful, "one number on every path"),
        (importing, "cannot compile the scorer importing"),
        (lambda board, piece: 0, "one argument"),
        ("dt10", "made from a function"),
    ],
)
def test_a_function_that_does_not_compile_is_refused_with_the_cause(function, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        polystack.load_agent(polystack.scorer(function))
    assert "\x1b" not in str(refusal.value)


@pytest.mark.parametrize(("pieces", "cause"), [("o", "returned NaN"), ("z", "raised IndexError")])
def test_a_failure_in_play_names_the_scorer_and_the_cause(pieces, cause):
    rules = Rules(width=3 if pieces == "z" else 4, pieces=pieces)
    cause = rf"fragile \(.*test_scorer.py, line \d+\) {cause}"
    agent = polystack.load_agent(fragile, rules)
    board = polystack.Board.from_cells(rules, [[1, 1, 0, 0]] if pieces == "o" else [[1, 0, 0]] * 3 + [[1, 1, 0]])
    with pytest.raises(AgentError, match=cause):
        agent.choose(board, pieces)
    with pytest.raises(AgentError, match="the scorer fragile"):
        polystack.play(agent, games=4, seed=0, workers=2)


def test_the_command_line_takes_it_and_reports_its_failure(cli, tmp_path):
    (tmp_path / "mine.py").write_text("import polystack\n@polystack.scorer\ndef f(after): return 1 / after.holes\n")
    run = cli("play", "--agent", f"{tmp_path}/mine.py:f", "--seed", 0)
    assert run.status == 1
    assert "mine.py, line 2) raised ZeroDivisionError" in run.out + run.err


def test_a_failure_loses_none_of_the_moves_before_it():
    rules = Rules(width=10, pieces="o")
    outcome = polystack.play(fragile, Game(rules, 0))
    game, agent = Game(rules, 0), polystack.load_agent(fragile, rules)
    with pytest.raises(AgentError):
        while True:
            game.play(agent.choose(game.board, game.piece))
    assert (outcome.end, outcome.pieces) == ("crash", game.board.pieces)


def test_in_a_comparison_its_failures_are_faults_as_a_functions_are():
    def twin(board, piece):
        after = board.afterstates(piece)
        safe = ~after.loses
        if after["lines"][safe].any():
            raise ArithmeticError
        heights = after.heights[np.arange(len(after)), np.where(safe, after["holes"], 0).astype(int)]
        return after.best(-heights)

    result = polystack.compare({"scorer": fragile, "function": twin}, SMALL, games=40, seed=0, workers=2)
    scorer, function = sorted(result.ranking, key=lambda row: row.agent != "scorer")
    assert (scorer.mean, scorer.faults) == (function.mean, function.faults) and scorer.faults["crash"] > 0
    assert "the scorer fragile" in result.first_faults[0].message


@pytest.mark.costly
def test_compare_takes_a_scorer_from_a_file_and_resumes(cli, tmp_path):
    (tmp_path / "mine.py").write_text("import polystack\n@polystack.scorer\ndef f(after): return -after.holes\n")
    call = ("compare", f"{tmp_path}/mine.py:f", "ctr2", "--height", 6, "--games", 3, "--seed", 0, "--workers", 1)
    first, second = (cli(*call, "--out", tmp_path / "out", "--json") for _ in range(2))
    assert (first.status, first.json["first_faults"], first.json["ranking"]) == (0, [], second.json["ranking"])


def with_numbers(after, holes=4.0, *, divisor=2, bonus=0.0):
    return bonus * after.eroded_cells - after.landing_height - holes * after.holes - after.bumpiness / divisor


def lines_of(agent):
    return polystack.play(agent, SMALL, games=20, seed=0).lines.tolist()


def twin_with(holes=4.0, divisor=2, bonus=0.0):
    def choose(board, piece):
        after = board.afterstates(piece)
        gains = bonus * after["eroded_cells"] - after["landing_height"]
        return after.best(gains - holes * after["holes"] - after["bumpiness"] / divisor)

    return choose


def test_new_values_of_float_parameters_need_no_compilation():
    scorer = polystack.scorer(with_numbers)
    first = polystack.load_agent(scorer, SMALL)
    for values in ({"holes": 0.1}, {"holes": 1, "bonus": np.float32(3)}):
        with event.install_recorder("numba:compile") as compilations:
            agent = polystack.load_agent(scorer.with_parameters(**values), SMALL)
        assert not compilations.buffer
        assert lines_of(agent) == lines_of(twin_with(**values)) != lines_of(first)
        assert agent.stored_identity().parts != first.stored_identity().parts
        assert pickle.loads(pickle.dumps(agent._scorer)).parameters == agent._scorer.parameters
    assert lines_of(first) == lines_of(twin_with())


def test_a_scorer_is_named_with_its_parameters(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(f"import polystack\n@polystack.scorer\n{inspect.getsource(with_numbers)}")
    assert lines_of(f"{path}:with_numbers(holes=0.5, divisor=7)") == lines_of(twin_with(0.5, 7))
    with pytest.raises(InputError, match="holes must be a finite float"):
        polystack.load_agent(f"{path}:with_numbers(holes=1e999)")
