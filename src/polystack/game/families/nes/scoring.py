"""The NES game's score, and the figures that its players go by."""

import numpy as np

from polystack.game.board import Board
from polystack.game.rules import Rules, points_of
from polystack.game.scoring import Extra, Scoring
from polystack.kernels.core.layout import Array
from polystack.kernels.nes.geometry import SPEED_LEVELS, level_at


class NesScoring(Scoring):
    name = result_key = "score"
    goal = "nes"
    figures = ("score", "lines", "height")
    extras = (
        Extra("tetris_rate", "tetris rate", ".1%", most=1),
        *(Extra(f"score_at_{level}", f"at level {level}", ",.0f") for level in SPEED_LEVELS),
    )

    def of_board(self, board: Board) -> int:
        return int(board.state["points"])

    def of_records(self, games: Array, rules: Rules) -> Array:
        return games["points"]

    def extras_of(self, games: Array, rules: Rules) -> list[Array]:
        levels = level_at(rules.level or 0, games["lines"])
        by_fours = 4 * games["clears"][..., 3] / np.where(games["lines"], games["lines"], np.nan)
        on_reaching = [
            np.where(levels >= level, games["milestones"][..., k], np.nan) for k, level in enumerate(SPEED_LEVELS)
        ]
        return [by_fours, *on_reaching]


def add_points(board: Board, rows: int) -> None:
    """After a move that has cleared so many rows."""
    start = board.rules.level or 0
    before = level_at(start, board.lines - rows)
    after = level_at(start, board.lines)
    board.state["points"] += points_of(board.rules)[rows] * (after + 1)
    if after > before and after in SPEED_LEVELS:
        board.state["milestones"][SPEED_LEVELS.index(after)] = board.state["points"]
