"""What the report, the marks and the terminal say."""

import csv
import html
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import pytest
from compare.submissions import lay_out, python
from support import SANDBOX_OPTIONS

import polystack
from polystack import Rules, compare
from polystack.agents.external.processes.commands import split_command
from polystack.agents.external.processes.limits import Limits
from polystack.arena.reporting import plots
from polystack.game.records.replay import read_replay

TOWER = Rules("tower", max_pieces=50)


def crashes(board, piece):
    raise KeyError


def report():
    return Path("run/report.html").read_text("utf-8")


def marks(delimiter=","):
    with Path("run/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def first_replay_command():
    before, seed = re.search(r'data-before="([^"]*)".*?data-worst="(\d+)"', report(), re.DOTALL).groups()
    return split_command(html.unescape(before) + seed)[1:]


def links(page="run/report.html"):
    """The text and the file of each link that leaves the page."""
    found = re.findall(r'<a href="([^"#][^"]*)"[^>]*>([^<]*)</a>', Path(page).read_text("utf-8"))
    assert all(re.fullmatch(r"[\w%.-]+(/[\w%.-]+)*", address, re.ASCII) for address, _ in found)
    return {(html.unescape(text), unquote(address)) for address, text in found}


def results_in(folder):
    files = {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}
    return {name for name in files if not name.startswith(("report.", "results.", "."))}


def crashes_after_an_early_i(board, piece):
    if board.pieces < 3 and piece == "i":
        raise KeyError
    return 1, 0


def test_an_entrant_that_always_crashes_does_not_set_the_charts_scale(monkeypatch):
    limits, save = [], plots._svg
    monkeypatch.setattr(plots, "_svg", lambda axes: limits.append(axes.get_xlim()) or save(axes))
    ranking = compare(["greedy", "best", crashes], TOWER, games=10, seed=1, out="run").ranking
    assert len(limits) == 2 and all(right < 1.5 * ranking[1].mean < ranking[2].mean for _, right in limits)
    assert "200 with its faults, off the scale" in report()


def test_too_few_games_and_equal_scores_get_no_made_up_interval():
    text = compare(["greedy", "ctr1", crashes], TOWER, games=6, seed=1, out="run").to_text()
    for shown in (text, report()):
        assert "∞" not in shown and "it takes at least 7" in shown and "all equal" in shown
    result = compare(["greedy", "ctr1", crashes], TOWER, games=7, seed=1)
    assert not any(pair.tie for pair in result.pairs) and (result.ranking[2].low, result.ranking[2].high) == (200, 200)


@pytest.mark.slow
def test_an_agent_has_one_colour(monkeypatch):
    def first_if(width):
        return lambda board, piece: board.legal_moves(piece)[board.pieces % 3 * (board.rules.width == width)]

    legends, save = [], plots._svg

    def note(axes):
        if legend := axes.get_legend():
            legends.append(
                [
                    (text.get_text(), line.get_color())
                    for text, line in zip(legend.texts, legend.get_lines(), strict=True)
                ]
            )
        return save(axes)

    monkeypatch.setattr(plots, "_svg", note)
    compare({"a": first_if(7), "b": first_if(8)}, TOWER, widths=[7, 8], games=5, seed=1, out="run")
    assert legends[0] == legends[1][::-1]


@pytest.mark.slow
def test_a_large_field_draws_only_its_head(monkeypatch):
    monkeypatch.setattr("polystack.arena.reporting.report.MOST_DRAWN", 3)
    compare(["ctr1"] * 8, TOWER, games=2, out="run")
    assert report().count('<td class="tie"') == 6 and "pairs.csv</a> has every pair" in report() and len(marks()) == 8


@pytest.mark.slow
def test_the_replay_command_of_a_timeout_gives_the_same_timeout(cli):
    lay_out(
        ".", {"bot.py": "import time\ndef choose(board, piece): return time.sleep(3 * (board.pieces == 2)) or (1, 0)"}
    )
    options = ["--rules", "tower", "--max-pieces", 4, "--games", 1, "--move-time", 0.5, "--out", "run", "--json"]
    (fault,) = cli("compare", "bot.py:choose", *options).json["first_faults"]
    (game,) = cli(*first_replay_command(), "--json").json["games"]
    assert (game["end"], game["message"]) == ("timeout", fault["message"])


@pytest.mark.slow
def test_a_sequence_is_dealt_to_all_and_gives_places_without_intervals(cli):
    lay_out(".", {"pieces.txt": "start 5\n" + "item j\nitem o\nitem i\n" * 400, "bot.py": python()})
    result = cli(
        "compare", "greedy", "bot.py", "--rules", "tower", "--sequence", "pieces.txt", "--out", "run", "--json"
    ).json
    game = polystack.Game(Rules("tower", width=5, max_pieces=1200), sequence="joi" * 400)
    polystack.play("greedy", game)
    top, wall = result["ranking"]
    assert (top["mean"], top["excess"], top["games"], top["high"]) == (game.board.height, game.board.excess, 1, None)
    assert (wall["place"], wall["mean"]) == (2, 400 * (3 + 2 + 4))
    assert read_replay(Path("run/replays/bot_py/w5-worst.json")).board.height == wall["mean"]
    assert cli(*first_replay_command(), "--json").json["games"][0]["height"] == top["mean"]
    assert (
        "sequence"
        in cli("compare", "greedy", "--rules", "tower", "--width", 5, "--max-pieces", 1200, "--out", "run").err
    )
    with closing(sqlite3.connect("run/results.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (4,)


def test_a_store_of_format_2_extends():
    Path("run").mkdir()
    shutil.copy(Path(__file__).parents[1] / "data/results-2.sqlite", "run/results.sqlite")
    done, options = [], {"sequence": "ojlszi" * 3, "games": 3, "limits": Limits(game_seconds=5)}
    result = compare(["ctr1", "greedy"], TOWER, out="run", progress=lambda stored, _: done.append(stored), **options)
    assert done[0] == 4 and result.to_json() == compare(["ctr1", "greedy"], TOWER, **options).to_json()


def test_the_tower_shows_excess(cli):
    outcome = polystack.play("greedy", TOWER, games=5, seed=1)
    result = compare(["greedy"], TOWER, games=5, seed=1)
    assert result.ranking[0].excess == pytest.approx(outcome.height.mean() - 20) and "excess" in result.to_text()
    assert "excess" not in compare(["ctr1"], games=2).to_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "points"),
    [
        ([], ["100.0", "100.0", "50.0", "0.0"]),
        (["--points", "place", "--full-marks", 10], ["10.0", "10.0", "5.0", "0.0"]),
        (["--points", "9:3"], ["83.3", "83.3", "16.7", "0.0"]),
        (["--points", "7,5:4,5", "--decimal-comma"], ["100,0", "100,0", "0,0", "0,0"]),
    ],
)
def test_the_rule_for_points_can_be_changed(cli, options, points):
    two_piles = python("column = 4 - column; print('pos', column, 0, flush=True)", "column = 1")
    lay_out("class", {"a.py": two_piles, "b.py": two_piles, "c.py": python(), "d.rar": "Rar!"})
    call = ["compare", "class", "--rules", "tower", "--pieces", "o", "--max-pieces", 4, "--games", 1, "--out", "run"]
    assert cli(*call, "--decimal-point", *SANDBOX_OPTIONS, *options).status == 0
    rows = marks(";" if "--decimal-comma" in options else ",")
    assert [row["points"] for row in rows] == points and [row["place"] for row in rows] == ["1", "1", "3", ""]


@pytest.mark.parametrize("rule", ["best", "5:5", "1:nan", "400:500"])
def test_a_wrong_rule_for_points_is_refused_before_any_game(cli, rule):
    run = cli("compare", "greedy", "--rules", "tower", "--points", rule, "--out", "run")
    assert run.status == 2 and "points" in run.err and not Path("run").exists()


def test_tied_with_is_explained_wherever_a_table_has_it():
    tied = compare(["ctr1", "ctr1"], TOWER, games=2, seed=1, out="run")
    assert "tied with: the places (#) of the agents that these games cannot tell apart" in tied.to_text()
    assert "<b>tied with</b>: the places (#)" in report() and "<b>excess</b>" in report() and "<b>MB" not in report()
    assert "tell apart" not in str(tied.to_json())
    settled = compare(["greedy", "ctr1"], TOWER, games=10, seed=1)
    assert "tied with" not in settled.to_text()


def test_tied_with_is_explained_where_only_one_widths_table_has_it():
    def worse_at_8(board, piece):
        return (1, 90) if board.rules.width == 8 else (1 + board.pieces % 2 * 3, 90)

    def steady(board, piece):
        return 1 + board.pieces % 2 * 3, 90

    result = compare([worse_at_8, steady], TOWER, widths=[7, 8], games=10, seed=1)
    assert not result.ranking[0].tied_with and "tied with: the places" in result.to_text()


def test_the_report_links_to_every_result_after_a_move_and_whatever_the_names():
    names = ["Szűcs Győző", "a#b?c%20", '"><a href="x', "javascript:x", "../up"]
    compare(dict.fromkeys(names, crashes_after_an_early_i), TOWER, widths=[7, 8], games=8, seed=1, out="run")
    Path("run").rename("moved #1")
    found = links("moved #1/report.html")
    assert {file for _, file in found} == results_in("moved #1")
    for name in names:
        (page,) = [file for text, file in found if text == name]
        text = Path("moved #1", page).read_text("utf-8")
        assert html.unescape(re.search("<h1>(.*)</h1>", text)[1]) == name
        assert "<a " not in text and "Width 8: its worst game without a fault" in text
    first_faults = [read_replay(Path("moved #1", file)) for text, file in found if text == "replay"]
    assert len(first_faults) == 10 and all(each.result["end"] == "crash" for each in first_faults)


def test_the_links_follow_files_that_got_another_name(monkeypatch):
    monkeypatch.setattr("polystack.arena.reporting.report.MOST_DRAWN", 1)
    mine = ["marks.csv", "pairs.csv", "feedback/ctr1.html", "replays/ctr1/w10-worst.json"]
    lay_out("run", dict.fromkeys([*mine, "report.html"], "mine"))
    compare(["ctr1", "greedy"], TOWER, games=5, seed=1, out="run")
    found = links("run/report.new.html")
    assert {file for _, file in found} == results_in("run").difference(mine)
    assert {("ctr1", "feedback/ctr1.new.html"), ("worst game", "replays/ctr1/w10-worst.new.json")} <= found
    assert not re.search(r"(marks|pairs)\.csv", Path("run/report.new.html").read_text("utf-8"))


def test_in_versus_the_links_and_the_feedback_tell_whose_games_they_are():
    compare(["dt10", "ctr1", "ctr2"], Rules("versus", max_pieces=60), games=2, seed=1, out="run")
    assert {("duels.csv", "duels.csv")} <= links()
    assert 'against ctr1: <a href="replays/dt10/against-ctr1/w10-worst.json">first game (all 2 score' in report()
    assert "its hardest opponent" in Path("run/feedback/dt10.html").read_text("utf-8")


def test_the_button_the_replay_and_the_feedback_agree_on_the_worst_game(cli):
    lay_out(".", {"bot.py": "def choose(board, piece): return (1, 0) if board.pieces > 2 or piece != 'i' else 1 / 0"})
    compare(["bot.py:choose"], TOWER, games=8, seed=1, out="run")
    name = "worst game without a fault"
    (file,) = [file for text, file in links() if text == name]
    (game,) = cli(*first_replay_command(), "--json").json["games"]
    assert marks()[0]["crash"] != "0" and f'data-worst-name="{name}"' in report()
    assert (game["end"], game["height"]) == ("limit", read_replay(Path("run", file)).board.height)
    page = Path("run", marks()[0]["feedback"]).read_text("utf-8")
    assert f"<h2>Its {name}</h2>" in page and f"It is {game['height']} high" in page


@pytest.mark.parametrize(("games", "name"), [(1, "only game"), (3, "first game (all 3 score the same)")])
def test_a_game_that_is_both_the_best_and_the_worst_is_called_neither(games, name):
    compare({"a": "greedy"}, Rules("tower", pieces="o", max_pieces=9), games=games, seed=1, out="run")
    assert [text for text, file in links() if file.startswith("replays/")] == [name]
    page = Path("run/feedback/a.html").read_text("utf-8")
    assert f"<h2>Its {name}</h2>" in page and not re.search("(best|worst) game", page + report())
