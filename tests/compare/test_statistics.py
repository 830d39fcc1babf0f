import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from polystack.arena.comparing.lifetimes import mean_lines
from polystack.arena.comparing.ranking import rank
from polystack.arena.statistics import mean_interval, paired_difference
from polystack.game.figures import ENDS, GAME, LIMIT, OVERFLOW
from polystack.game.rules import Rules

SAMPLES = 1500
SHORTEST = 40  # pieces that it takes to fill the board


def lives(pieces, cap=None):
    """Games on 10 x 20 that last so many pieces, unless the cap comes first."""
    games = np.zeros(len(pieces), GAME)
    died = pieces <= (cap or math.inf)
    games["pieces"], games["end"] = np.where(died, pieces, cap or 0), np.where(died, OVERFLOW, LIMIT)
    games["lines"] = np.maximum(4 * games["pieces"] - np.where(died, 160, 30), 0) // 10
    games["cells"] = 4 * games["pieces"] - 10 * games["lines"]
    return games


def draw(rng, count, mean=5000):
    return SHORTEST + rng.geometric(1 / mean, count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "cap"), [(20, None), (200, None), (30, 10_000), (100, 5000), (100, 1500), (1000, 1000)]
)
def test_intervals_cover_the_mean_lifetime(count, cap):
    rng, rules, truth = np.random.default_rng(1), Rules(max_pieces=cap), 0.4 * 5000 - 0.4
    estimates = [mean_lines(lives(draw(rng, count), cap), rules) for _ in range(SAMPLES)]
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.97


@pytest.mark.parametrize(
    ("law", "count"), [(stats.norm(400, 3), 10), (stats.expon(400, 20), 30), (stats.poisson(0.2), 300)]
)
def test_intervals_cover_the_mean_of_other_scores(law, count):
    intervals, truth = map(mean_interval, law.rvs((SAMPLES, count), random_state=2)), law.mean()
    assert 0.93 <= np.mean([low <= truth <= high for _, low, high in intervals]) <= 0.97


def test_a_lower_bound_holds_when_deaths_are_rare():
    rng, rules = np.random.default_rng(3), Rules(max_pieces=20_000)
    for mean in (300_000, 600_000, 3_000_000):
        estimates = [mean_lines(lives(draw(rng, 100, mean), 20_000), rules) for _ in range(500)]
        assert np.mean([each.low <= 0.4 * mean <= each.high for each in estimates]) >= 0.92
    assert any(each.lower_bound for each in estimates)


def test_a_short_cap_is_not_extrapolated_from():
    """Nobody dies in the first 100 pieces, which says nothing about the 300th."""
    estimate = mean_lines(lives(np.full(1000, 300), 100), Rules(max_pieces=100))
    assert estimate.lower_bound and estimate.low <= 40


def test_a_rising_risk_widens_the_interval_downwards():
    pieces = np.random.default_rng(4).gamma(10, 300, 20_000).astype(int)
    estimate = mean_lines(lives(pieces, 3500), Rules(max_pieces=3500))
    assert estimate.low < lives(pieces)["lines"].mean() < estimate.high


@pytest.mark.slow
@pytest.mark.parametrize(("agents", "count", "cap"), [(2, 5, None), (2, 100, None), (2, 100, 1000), (6, 40, None)])
def test_equal_agents_are_seldom_called_different(agents, count, cap):
    rng, rules, samples = np.random.default_rng(5), Rules(max_pieces=cap), 1000 if agents == 2 else 400
    split = 0
    for _ in range(samples):
        table, _ = rank({str(agent): [lives(draw(rng, count), cap)] for agent in range(agents)}, [rules])
        split += not all(pair.tie for pair in table.pairs)
    assert split / samples <= 0.06


def test_the_paired_test_is_students_with_bonferronis_correction():
    differences = np.random.default_rng(6).normal(0.3, 1, 200)
    expected, found = stats.ttest_1samp(differences, 0), paired_difference(differences, 10)
    assert found.p == pytest.approx(10 * expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval(0.995)))


def test_two_games_that_agree_settle_nothing():
    assert not paired_difference([1, 1]).settled
    assert paired_difference([1] * 6).settled


def test_the_games_asked_for_usually_settle_a_tie():
    rng = np.random.default_rng(7)
    first = stats.zscore(rng.normal(size=50)) + 0.15
    more = paired_difference(first).more_games
    settled = [paired_difference(rng.normal(0.15, 1, 50 + more)).settled for _ in range(500)]
    assert 0.72 <= np.mean(settled) <= 0.88


def test_what_is_left_on_the_board_does_not_part_two_survivors():
    tidy = lives(np.full(500, 10**6), 2000)
    messy = tidy.copy()
    messy["lines"] -= 3
    table, _ = rank({"tidy": [tidy], "messy": [messy]}, [Rules(max_pieces=2000)])
    assert table.pairs[0].tie


@pytest.mark.slow
@given(st.lists(st.integers(1, 6000), min_size=2, max_size=30), st.data())
def test_quitting_never_raises_a_score_or_a_place(pieces, data):
    rules, played = Rules(max_pieces=3000), lives(np.array(pieces), 3000)
    quitter, game = played.copy(), data.draw(st.integers(0, len(pieces) - 1))
    quitter["lines"][game] = data.draw(st.integers(0, int(played["lines"][game])))
    quitter["pieces"][game] = min(quitter["lines"][game] * 10 // 4, played["pieces"][game] - 1)
    quitter["end"][game] = ENDS.index("crash")
    scores = rules.scoring.within_limit
    assert (scores(quitter, rules) <= scores(played, rules)).all()
    table, _ = rank({"quitter": [quitter], "player": [played]}, [rules])
    assert table.ranking[0].agent == "player" or table.pairs[0].lead == 0


@given(st.lists(st.lists(st.integers(1, 3000), min_size=8, max_size=8), min_size=1, max_size=3), st.data())
def test_any_results_give_ordered_intervals_and_strict_json(agents, data):
    count, cap = data.draw(st.integers(1, 8)), data.draw(st.sampled_from([1, 50, 1000, 2500]))
    played = {str(name): [lives(np.array(pieces[:count]), cap)] * 2 for name, pieces in enumerate(agents)}
    overall, by_width = rank(played, [Rules(max_pieces=cap), Rules(max_pieces=cap, width=9)])
    for table in (overall, *by_width.values()):
        json.dumps(table.to_json(), allow_nan=False)
        assert all(0 <= row.low <= row.mean <= row.high for row in table.ranking)
        assert all((pair.low <= 0 <= pair.high) == pair.tie for pair in table.pairs)
