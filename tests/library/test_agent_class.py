"""A user's subclass of `Agent`, in this process and in a guest."""

import json
from pathlib import Path

import pytest

import polystack
from polystack import Rules

RULES = Rules("tower", width=4, pieces="o", max_pieces=3)
BOT = """
import json
import polystack

class Listener(polystack.Agent):
    def choose(self, board, piece):
        raise AssertionError("decide comes first")

    def decide(self, position):
        self.heard.append(["decide", position.board.pieces, *position[1:]])
        return 1, 0

    def on_start(self, board):
        self.heard = [["start", board.pieces]]

    def on_move(self, piece, placement):
        self.heard.append(["move", piece, *placement])

    def end_game(self):
        with open("heard.json", "w") as file:
            json.dump(self.heard, file)

agent = Listener("listener", polystack.Rules("tower", width=4, pieces="o", max_pieces=3))
"""


@pytest.mark.slow
@pytest.mark.parametrize("run", [polystack.play, lambda name, rules: polystack.compare([name], rules, games=1)])
def test_it_is_given_positions_and_hears_of_the_start_and_of_each_move(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)
    run("bot.py:agent", RULES)
    turns = [
        [["decide", n, "o", "", None, None, 0, [], False, 0, [], None], ["move", "o", 1, 0, 2 * n, "none", False]]
        for n in range(3)
    ]
    assert json.loads(Path("heard.json").read_text()) == [["start", 0], *(event for turn in turns for event in turn)]


class Faulty(polystack.Agent):
    def choose(self, board, piece):
        if self.name == "raises":
            raise KeyError(board.pieces)
        return (9 if self.name == "strays" else 1), 0

    def on_move(self, piece, placement):
        if placement.row:
            raise KeyError("hook")


@pytest.mark.parametrize(
    ("name", "end", "pieces", "words"),
    [
        ("raises", "crash", 0, "KeyError: 0"),
        ("strays", "illegal", 0, "not 9"),
        ("hears", "crash", 2, "KeyError: 'hook'"),
    ],
)
def test_its_fault_ends_only_its_game(name, end, pieces, words):
    outcome = polystack.play(Faulty(name, RULES), games=2, seed=0)
    assert (outcome.end.tolist(), outcome.pieces.tolist()) == ([end] * 2, [pieces] * 2)
    assert words in outcome.faults[0]
    assert polystack.compare([Faulty(name, RULES)], RULES, games=2).ranking[0].faults == {end: 2}
