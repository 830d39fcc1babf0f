"""`compare` under the guideline and versus rules."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from guideline.test_tbp_frontend import mock

import polystack
from polystack.arena.statistics import share_interval
from polystack.errors import InputError
from polystack.game.records.replay import read_replay

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parents[1]
ATTACKERS = TESTS / "guideline" / "attackers.py"
FIELD = ["best@400", "best@1", "ctr2"]
CALL = ["compare", "--rules", "versus", "--seed", 1, "--max-pieces", 60, "--json"]


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_every_pair_plays_the_games_that_play_gives(cli):
    result = cli(*CALL, *FIELD, "--games", 6, "--out", "run").json
    assert [row["agent"] for row in result["ranking"]] == FIELD and len(result["duels"]) == 3
    shares = {name: [] for name in FIELD}
    for duel in result["duels"]:
        first, second = duel["first"], duel["second"]
        alone = polystack.play(second, "versus", opponent=first, games=6, seed=1, max_pieces=60)
        assert [duel[key] for key in ("lost", "drawn", "won")] == [
            (alone.score == points).sum() for points in (1, 0.5, 0)
        ]
        assert duel["second_attack"] == alone.attack.sum() / alone.pieces.sum()
        assert duel["low"] <= duel["share"] == pytest.approx(1 - alone.score.mean())
        shares[first].append(duel["share"])
        shares[second].append(1 - duel["share"])
    for row in result["ranking"]:
        assert row["mean"] == pytest.approx(sum(shares[row["agent"]]) / 2) and row["low"] < row["high"]
        assert row["games"] == 12 and not row["faults"]
    assert len(rows_of("run/games.csv")) == 36 and rows_of("run/duels.csv")[0]["first"] == "best@400"
    assert "Head to head" in Path("run/report.html").read_text("utf-8")
    assert "--opponent ctr2" in Path("run/report.html").read_text("utf-8")
    replay = read_replay(Path("run/replays/ctr2/against-best_400/w10-worst.json"))
    assert (replay.agent, replay.result["end"], replay.opponent.result["end"]) == ("ctr2", "overflow", "won")


@pytest.mark.costly
def test_it_resumes_in_any_order_and_with_a_newcomer(cli, stored):
    cli(*CALL, *FIELD[:2], "--games", 2, "--out", "run", "--workers", 1)
    resumed = cli(*CALL, *FIELD[::-1], "--games", 4, "--out", "run")
    assert "2 of 12 games are already stored" in resumed.err
    assert resumed.json == cli(*CALL, *FIELD, "--games", 4, "--out", "whole").json and stored("run") == stored("whole")
    assert "think" in cli(*CALL, *FIELD, "--out", "run", "--think", 1).err


def test_an_agent_against_itself_draws():
    (duel,) = polystack.compare(
        ["best@100", "best@100"], polystack.Rules("versus", max_pieces=30), games=2, seed=1
    ).duels
    assert (duel.won, duel.drawn, duel.lost, duel.share) == (0, 2, 0, 0.5)


def test_a_fault_loses_and_can_be_played_again(cli):
    call = [*CALL, "dt10", f"{ATTACKERS}:fails_later", "--games", 2, "--out", "run"]
    first = cli(*call).json
    assert [(row["mean"], row["faults"]) for row in first["ranking"]] == [(1, {}), (0, {"crash": 2})]
    assert "ZeroDivisionError" in first["first_faults"][0]["message"]
    assert cli(*call, "--retry-faults").json == first
    assert read_replay(next(Path("run/replays").rglob("w10-crash-1.json"))).opponent.result["end"] == "won"


def test_a_bot_that_keeps_timing_out_forfeits_the_rest(cli):
    limits = ["--move-time", 0.01, "--startup-time", 0, "--think", 0]
    result = cli(*CALL, mock("silent"), "ctr1", "--games", 50, *limits, "--out", "run").json
    assert [(row["mean"], row["faults"]) for row in result["ranking"]] == [(1, {}), (0, {"timeout": 50})]


def test_guideline_ranks_by_attack(cli):
    call = ["compare", "best@300", f"{ATTACKERS}:greedy", "--rules", "guideline", "--games", 3, "--max-pieces", 50]
    result = cli(*call, "--seed", 1, "--out", "run", "--json").json
    attack = polystack.play("best@300", "guideline", games=3, seed=1, max_pieces=50).attack
    best = result["ranking"][0]
    assert (result["score"], best["mean"], best["attack"]) == ("attack", attack.mean(), attack.sum() / 150)
    assert [int(row["attack"]) for row in rows_of("run/games.csv")[:3]] == attack.tolist()
    assert read_replay(Path("run/replays/best_300/w10-best.json")).result["attack"] == attack.max()


def test_the_stored_sample_opens_whole(cli):
    Path("run").mkdir()
    shutil.copy(TESTS / "data" / "results-3.sqlite", "run/results.sqlite")
    run = cli("compare", "dt10", "ctr2", "--rules", "versus", "--max-pieces", 200, "--out", "run", "--json")
    assert "3 of 3 games are already stored" in run.err
    fresh = cli(
        "compare", "dt10", "ctr2", "--rules", "versus", "--max-pieces", 200, "--seed", 1, "--games", 3, "--json"
    )
    not_stored = {"attack_per_minute", "pieces_per_second", "garbage_cleared"}
    ranking = [{key: row[key] for key in row.keys() - not_stored} for row in fresh.json["ranking"]]
    assert run.json == fresh.json | {"ranking": ranking}
    assert json.loads(next(Path("run/replays").rglob("*.json")).read_text())["format"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "best", "--rules", "versus"], "at least two agents"),
        (["compare", "best", "dt10", "--rules", "versus", "--sequence", "pieces.txt"], "no fixed sequence"),
        (["play", "--opponent", "dt10"], "only the versus and tetrio rules have an opponent"),
        (["play", "--rules", "versus", "--opponent", "greedy"], "greedy plays tower"),
        (["lifetime", "--rules", "guideline"], "use compare"),
        (["train", "--rules", "versus", "--method", "cma", "--out", "w.json"], "leave it out"),
    ],
)
def test_what_cannot_be_is_refused(cli, arguments, message):
    Path("pieces.txt").write_text("ojlszit")
    run = cli(*arguments)
    assert run.status == 2 and message in run.err


def test_the_interval_of_a_share_is_wilsons():
    assert share_interval([1] * 98 + [0] * 2)[1:] == pytest.approx((0.9300, 0.9945), abs=1e-4)
    assert share_interval([0] * 10)[:2] == (0, 0)


@pytest.mark.parametrize(("options", "workers"), [([], 4), (["--think", 0], 8), (["--workers", 7], 7)])
def test_bots_that_think_by_the_wall_clock_get_a_core_each(cli, monkeypatch, options, workers):
    def stop(count):
        raise InputError(f"{count} workers")

    monkeypatch.setattr("polystack.arena.run.count_workers", lambda given=None: given or 8)
    monkeypatch.setattr("polystack.arena.run.open_executor", stop)
    assert f"{workers} workers" in cli("compare", "tbp:./bot", "best", "--rules", "versus", *options).err
