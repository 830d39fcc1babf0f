"""`--pps`. The clock's own timer is replaced, so that no test depends on the machine's speed."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import polystack
from polystack import InputError, Rules
from polystack.agents.learned.shipped import FOLDER, GUIDELINE_FILE
from polystack.arena.running import clock
from polystack.errors import ReplayError
from polystack.game.records.replay import read_replay

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(autouse=True)
def timer(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    timer = SimpleNamespace(now=0.0, perf_counter=lambda: timer.now)
    monkeypatch.setattr(clock, "time", timer)
    return timer


def thinker(timer, rules, seconds):
    agent = polystack.load_agent("dt10", rules)

    def think(position):
        timer.now += seconds(position.board.pieces)
        return agent.decide(position)

    return think


@pytest.mark.parametrize(
    ("given", "held"), [(2, 2), ("2.5", 2.5), ("2,3", (2, 3)), ("2:3.5", (2, 3.5)), ([4, 4], 4), ((0.1, 60), (0.1, 60))]
)
def test_the_speeds_are_one_number_or_two(given, held):
    assert Rules("tetrio", pps=given).pps == held and Rules("versus").pps is None


@pytest.mark.parametrize("given", [0, -1, 61, "fast", "1,2,3", "", float("nan"), True, [], {"a": 1}, 10**400])
def test_other_speeds_are_refused(given):
    with pytest.raises(InputError, match="pieces a second"):
        Rules("versus", pps=given)


def test_a_game_for_one_has_no_clock(cli):
    run = cli("play", "--rules", "guideline", "--pps", 2)
    assert run.status == 2 and "it is for versus and tetrio" in run.err


@pytest.mark.parametrize(("pps", "pieces", "others", "seconds"), [("2,3", 20, 30, 10), ("7,2", 30, 8, 4.283)])
def test_each_player_keeps_its_speed_until_one_reaches_the_limit(cli, pps, pieces, others, seconds):
    players = ["--agent", "dt10", "--opponent", "dt20", "--rules", "tetrio", "--seed", 1]
    told = cli("play", *players, "--pps", pps, "--max-pieces", 30, "--record", "game.json", "--json").json
    (game,), (summary,) = told["games"], told["summaries"]
    assert (game["pieces"], game["opponent"]["pieces"], game["seconds"], game["points"]) == (
        pieces,
        others,
        seconds,
        0.5,
    )
    assert summary["pieces_per_second"] == pytest.approx(pieces / seconds, rel=1e-3)
    assert summary["opponent"]["attack_per_minute"] == pytest.approx(
        60 * game["opponent"]["attack"] / seconds, rel=1e-3
    )
    replay = read_replay(Path("game.json"))
    assert (replay.length, replay.opponent.length, replay.result["end"]) == (pieces, others, "limit")


@pytest.mark.parametrize("name", ["versus", "tetrio"])
def test_a_late_answer_places_its_piece_late(timer, name):
    rules = Rules(name, pps=2, max_pieces=21)
    slow, starting, quick = (
        polystack.play(thinker(timer, rules, seconds), rules, opponent="dt20", seed=1)
        for seconds in (lambda _: 1.0, lambda pieces: 0.25 if pieces else 100.0, lambda _: 0.5)
    )
    assert (slow.pieces[0], starting.pieces[0], quick.pieces[0]) == (11, 21, 21)
    assert slow.seconds[0] == quick.seconds[0] == 10.5
    assert (
        polystack.play(thinker(timer, rules, lambda _: 9.0), name, opponent="dt20", seed=1, max_pieces=21).pieces[0]
        == 21
    )


def test_a_comparison_keeps_the_games_as_they_were_timed_from_both_sides(timer):
    rules = Rules("tetrio", pps=(4, 3), max_pieces=60)
    agents = {"uneven": thinker(timer, rules, lambda pieces: 0.7 * (pieces % 3 == 0)), "best": "best@300"}
    comparison = polystack.compare(agents, rules, games=1, seed=2, out="run", workers=1)
    own, other = (read_replay(next(Path("run/replays", name).rglob("*best.json"))) for name in agents)
    assert (own.rules.pps, other.rules.pps) == ((4, 3), (3, 4))
    assert (own.result, own.opponent.result) == (other.opponent.result, other.result) and own.board.state["garbage"]
    speeds = {row.agent: row.pieces_per_second for row in comparison.ranking}
    assert 2.3 < speeds["uneven"] < 2.6 and speeds["best"] == pytest.approx(3, abs=0.1)
    with pytest.raises(InputError, match="first player"):
        polystack.compare(dict(reversed(agents.items())), rules, games=1, out="run")
    with pytest.raises(InputError, match="takes two agents"):
        polystack.compare(["dt10", "dt20", "ctr4"], rules)


def retimed(index, frame):
    return lambda moves: moves[index].__setitem__(-1 - (moves[index][-1] == "board:2"), f"frame:{frame}")


@pytest.mark.parametrize("change", [retimed(0, 1), retimed(4, 10**9), retimed(2, 5000)])
def test_a_replay_whose_moves_are_out_of_time_is_refused(change):
    data = json.loads((DATA / "replay-4-tetrio.json").read_text())
    assert read_replay(json.dumps(data).encode()).result == {
        key: data["result"][key] for key in data["result"].keys() - {"opponent"}
    }
    change(data["moves"])
    with pytest.raises(ReplayError, match="its frame must be"):
        read_replay(json.dumps(data).encode())


def test_without_a_clock_versus_gives_the_games_of_the_last_release():
    net = FOLDER / GUIDELINE_FILE
    outcome = polystack.play(f"{net}@2000", "versus", opponent=f"{net}@300", games=4, seed=0)
    assert (outcome.pieces.tolist(), outcome.attack.tolist()) == ([166, 103, 87, 71], [156, 103, 81, 67])
