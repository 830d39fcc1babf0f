"""The task as the class reads it. `statement.html` has the words."""

import shlex
from typing import NamedTuple

from polystack.agents.builtin.starter import Starter
from polystack.agents.external import contest_protocol
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.languages import LANGUAGE_NAMES
from polystack.arena.grading.skill import ENOUGH, Anchors, result_at
from polystack.arena.reporting.templates import render
from polystack.course.task import Task
from polystack.game.board import Board
from polystack.game.draw import PALETTE
from polystack.game.game import Game
from polystack.game.moves.forms import Move
from polystack.game.rules import Rules, most_rows_cleared, points_of, rules_to_options

PIECE_FILE = "pieces.txt"

_EXAMPLE_MOVES = 6
_LEVELS = (0, 0.25, 0.5, 0.75, 1)


class Exchange(NamedTuple):
    """One move of the worked dialogue."""

    sent: str
    answer: str
    move: Move
    cells: dict[tuple[int, int], int]  # of the board after it, by (x, y): the piece's place in the set
    board: Board


def render_statement(task: Task, anchors: dict[int, Anchors], has_page: bool) -> str:
    """`anchors` are by width, on pieces that no round has. Without them, the statement shows no scale."""
    contest = task.contest
    rules = contest.variants[0]
    limits = Limits(**contest.limits)
    return render(
        f"course/handout/goals/{rules.scoring.goal}.html",
        task.words,
        task=task,
        rules=rules,
        limits=limits,
        start_line=contest_protocol.start_line(rules),
        dialogue=_worked_dialogue(rules),
        points_by_rows=lambda: points_of(rules)[: most_rows_cleared(rules) + 1],
        levels=_LEVELS,
        scale={width: [result_at(level, ends) for level in _LEVELS] for width, ends in anchors.items()},
        judge_command=_judge_command(task, rules, limits),
        has_page=has_page,
        LANGUAGE_NAMES=LANGUAGE_NAMES,
        PALETTE=PALETTE,
        ENOUGH=ENOUGH,
    )


def _worked_dialogue(rules: Rules) -> list[Exchange]:
    """The starter plays the pieces in the set's order, which a bag could deal too."""
    game = Game(rules, 0, sequence=rules.letters * (_EXAMPLE_MOVES + rules.preview))
    starter = Starter(rules)
    exchanges: list[Exchange] = []
    while len(exchanges) < _EXAMPLE_MOVES and not game.over:
        sent = contest_protocol.item_line(game.position)
        move = starter.choose(game.board, game.piece)
        game.play(move)
        rows = enumerate(game.board.cells.tolist())
        cells = {(x, y): cell - 1 for y, row in rows for x, cell in enumerate(row) if cell}
        exchanges.append(Exchange(sent, contest_protocol.pos_line(move), move, cells, game.board.copy()))
    return exchanges


def _judge_command(task: Task, rules: Rules, limits: Limits) -> str:
    options = rules_to_options(rules, PIECE_FILE)
    if "--width" in options:
        options[options.index("--width") + 1] = ",".join(map(str, task.contest.widths))
    options += ["--games", str(task.contest.games), *limits.to_options()]
    return shlex.join(["polystack", "judge", *options, "--", "starters/bot.py"])
