"""`compare --sprt`, and the Elo ratings of a fight's ranking."""

import csv
import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import xlogy

import polystack
from polystack import InputError, Rules
from polystack.arena.comparing.sequential import Hypotheses, sequential_test
from polystack.arena.ratings import elo_ratings

SMALL = ["--height", 6, "--seed", 1, "--json"]


def share_at(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def half_points(random, elo, draws, games):
    share = share_at(elo)
    draw = 2 * draws * min(share, 1 - share)
    return np.searchsorted([1 - share - draw / 2, 1 - share + draw / 2], random.random(games))


@pytest.mark.parametrize("counts", [(5, 3, 2), (7, 0, 6), (0, 9, 0), (4, 0, 0), (0, 2, 5)])
def test_the_ratio_is_that_of_the_likeliest_shares_of_draws(counts):
    def likelihood(share):
        def cost(draw):
            return -xlogy(counts, [share - draw / 2, draw, 1 - share - draw / 2]).sum()

        return -minimize_scalar(cost, bounds=(0, 2 * min(share, 1 - share)), options={"xatol": 1e-10}).fun

    result = sequential_test(np.repeat([2, 1, 0], counts), Hypotheses(-5, 20))
    assert result.llr == pytest.approx(likelihood(share_at(20)) - likelihood(share_at(-5)), abs=1e-5)
    assert (result.verdict, result.games, result.won, result.drawn, result.lost) == (None, sum(counts), *counts)


@pytest.mark.parametrize("draws", [0, 0.4])
def test_each_wrong_verdict_comes_in_about_one_test_of_twenty(draws):
    random, hypotheses = np.random.default_rng(0), Hypotheses(0, 50)
    for truth, wrong in zip(hypotheses, ["h1", "h0"], strict=True):
        verdicts = [sequential_test(half_points(random, truth, draws, 2500), hypotheses).verdict for _ in range(1500)]
        assert None not in verdicts and abs(verdicts.count(wrong) / len(verdicts) - 0.05) <= 0.015


@pytest.mark.parametrize(("truth", "draws"), [([-25, 25], 0), ([-175, -75, 25, 225], 0.3)])
def test_the_intervals_of_ratings_cover_the_truth_95_times_in_100(truth, draws):
    random, covered = np.random.default_rng(0), []
    for _ in range(600):
        points = {}
        for first, second in combinations(range(len(truth)), 2):
            points[first, second] = half_points(random, truth[first] - truth[second], draws, 100) / 2
            points[second, first] = 1 - points[first, second]
        covered += [low <= truth[name] <= high for name, (_, low, high) in elo_ratings(points).items()]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_a_clean_sweep_has_a_finite_rating():
    ratings = elo_ratings({("a", "b"): np.ones(100), ("b", "a"): np.zeros(100)})
    assert ratings["a"].mean == pytest.approx(200 * math.log10(201)) == -ratings["b"].mean
    assert 0 < ratings["a"].low < ratings["a"].high < 1000


def test_the_first_agent_is_the_one_on_trial(cli):
    better, worse = (
        cli("compare", *agents, "--sprt", "0:50", *SMALL).json for agents in (["dt10", "ctr2"], ["ctr2", "dt10"])
    )
    assert (better["sprt"]["verdict"], worse["sprt"]["verdict"]) == ("h1", "h0")
    assert better["sprt"]["llr"] >= math.log(19) and better["sprt"]["games"] == better["ranking"][0]["games"]
    tower = cli("compare", "greedy", "ctr1", "--rules", "tower", "--max-pieces", 50, "--sprt", "0:50")
    assert "H1 is accepted: the lead of greedy over ctr1 is more than 0 Elo" in tower.out


def test_it_resumes_to_the_same_verdict_at_the_same_game(cli, tmp_path):
    call = ["compare", "dt10", "dt20", "--sprt", "0:40", *SMALL]
    cut = cli(*call, "--out", tmp_path, "--games", 20).json["sprt"]
    resumed = cli(*call, "--out", tmp_path)
    assert (cut["verdict"], cut["games"]) == (None, 20) and "resuming" in resumed.err
    assert resumed.json["sprt"] == cli(*call, "--workers", 1).json["sprt"] and resumed.json["sprt"]["verdict"]
    assert "Sequential test of 0 against 40 Elo" in (tmp_path / "report.html").read_text("utf-8")
    assert cli("compare", "dt10", "dt20", *SMALL, "--out", tmp_path).json["ranking"][0]["games"] == 1000


def test_an_agent_is_no_better_than_itself():
    test = polystack.compare({"new": "ctr4", "old": "ctr4"}, Rules(height=6), sprt=(0, 10), seed=0).sprt
    assert (test.verdict, test.drawn, test.games) == ("h0", 101, 101)


@pytest.mark.parametrize("sprt", ["10:0", "5", "0:1:2", "a:b", "0:inf", (0, 0), 7, "nan:1"])
def test_wrong_hypotheses_are_refused(sprt):
    with pytest.raises(InputError, match="two leads in Elo"):
        polystack.compare(["dt10", "dt20"], sprt=sprt)


def test_it_takes_two_agents_and_fresh_pieces():
    for agents, options in ((["dt10"], {}), (["dt10", "dt20", "ctr4"], {}), (["dt10", "dt20"], {"sequence": "ot"})):
        with pytest.raises(InputError, match="sequential test"):
            polystack.compare(agents, sprt="0:10", **options)


def test_a_fights_ranking_has_ratings_and_the_communitys_figures(cli, tmp_path):
    call = ["compare", "best@300", "dt10", "--rules", "tetrio", "--sprt", "0:200", "--seed", 0, "--out", tmp_path]
    told = cli(*call, "--json").json
    first, second = told["ranking"]
    outcome = polystack.play("best@300", "tetrio", opponent="dt10", games=first["games"], seed=0)
    assert told["sprt"]["verdict"] == "h1" and first["elo_low"] < first["elo"] == pytest.approx(-second["elo"])
    assert first["attack_per_minute"] == pytest.approx(60 * outcome.attack.sum() / outcome.seconds.sum())
    assert (first["pieces_per_second"], first["garbage_cleared"]) == (3, outcome.garbage_cleared.mean())
    with Path(tmp_path, "ranking.csv").open(encoding="utf-8-sig") as file:
        assert float(next(csv.DictReader(file))["elo_high"]) == first["elo_high"]
    assert all("attack a minute" in text for text in (cli(*call).out, (tmp_path / "report.html").read_text("utf-8")))
