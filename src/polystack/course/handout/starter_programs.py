"""The starter programs, from the templates in `starters/`. Each makes the moves of `agents.builtin.starter`."""

from polystack.arena.reporting.templates import render
from polystack.game.rules import Rules
from polystack.game.settings.pieces import Shape
from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.translation import Translator

FILE_NAMES = ("bot.c", "bot.cpp", "Bot.cs", "Bot.java", "bot.js", "bot.pas", "bot.py")


def starter_programs(rules: Rules, words: Translator) -> dict[str, str]:
    """By file name. They serve every width. Where rows clear, they keep the cells too, with room for a piece on top."""
    values = {
        "drawings": {piece.name: [*map(_drawing_of, piece.shapes)] for piece in rules.pieces},
        "rows": rules.height and rules.height + PIECE_SPAN,
        "most_cells": max(len(piece.shapes[0].cells) for piece in rules.pieces),
        "MAX_WIDTH": MAX_WIDTH,
    }
    return {name: render(f"course/handout/starters/{name}.jinja", words, **values) for name in FILE_NAMES}


def _drawing_of(shape: Shape) -> str:
    """As in `#../###`."""
    rows = (["#" if (x, y) in shape.cells else "." for x in range(shape.width)] for y in range(shape.height))
    return "/".join(reversed([*map("".join, rows)]))
