"""Piece sets from letters or from a file: lines of one-letter names, each with its drawing below it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from polystack.errors import InputError
from polystack.files import parse_file
from polystack.game.settings.pieces import TETROMINOES, Piece

FILE_LIMIT = 1 << 16


def find_pieces(source: str | Path) -> tuple[Piece, ...]:
    """The tetrominoes with these letters, or the pieces in this file. Letters win where a file has such a name."""
    if isinstance(source, str):
        letters = re.sub(r"[ ,]", "", source.lower())
        if set(letters) <= set(TETROMINOES):
            return tuple(TETROMINOES[letter] for letter in letters)
        if letters.isalpha() and not os.path.exists(source):  # noqa: PTH110 (`Path` raises on a name that is too long)
            raise InputError(f"pieces {source!r}: not a file, and not letters out of {''.join(TETROMINOES)}")
    return parse_file(Path(source), "piece file", parse_pieces, FILE_LIMIT)


def piece_file_text(pieces: Iterable[Piece]) -> str:
    """What `parse_pieces` reads."""
    return "\n".join("\n".join([piece.name, *piece.drawing(), ""]) for piece in pieces)


def parse_pieces(text: str) -> tuple[Piece, ...]:
    drawings: dict[str, list[tuple[int, str]]] = {}  # for each name, its rows with the column where each starts
    names: dict[int, str] = {}  # the latest line of names, by column
    previous = 0  # the number of the last line that was not blank
    spacing = None  # of the lines under those names. A wider gap ends the drawings, also in a double-spaced file.
    text = re.sub("[;,]", "\t", text.replace('"', ""))  # a spreadsheet saves its columns with these between them
    for number, line in enumerate(text.expandtabs().split("\n"), 1):
        if not (words := list(re.finditer(r"\S+", line))):
            continue
        if all(word[0].isalpha() and len(word[0]) == 1 for word in words):
            names = {word.start(): word[0].lower() for word in words}
            spacing = None
            for name in names.values():
                if name in drawings:
                    raise InputError(f"line {number}: two pieces are named {name}")
                drawings[name] = []
        elif not names or (spacing is not None and number - previous > spacing):
            raise InputError(f"line {number}: expected one-letter piece names, found {line.strip()[:40]!r}")
        else:
            spacing = number - previous
            for name, word in _assign(words, names, number).items():
                drawings[name].append((word.start(), word[0]))
        previous = number
    if not drawings:
        raise InputError("there are no pieces in it")
    return tuple(Piece.from_drawing(name, _aligned(rows)) for name, rows in drawings.items())


def _assign(words: list[re.Match[str]], names: dict[int, str], number: int) -> dict[str, re.Match[str]]:
    """Give each run of marks to the name that stands above it, or else to the nearest name on its left."""
    assigned: dict[str, re.Match[str]] = {}
    for word in words:
        above = [column for column in names if word.start() <= column < word.end()]
        before = [column for column in names if column < word.end()]
        if len(above) > 1 or not before or names[before[-1]] in assigned:
            raise InputError(
                f"line {number}: cannot tell which piece {word[0][:20]!r} belongs to; "
                "start each drawing under its name, and write . for an empty cell"
            )
        assigned[names[before[-1]]] = word
    return assigned


def _aligned(rows: list[tuple[int, str]]) -> list[str]:
    left = min((start for start, _ in rows), default=0)
    return ["." * (start - left) + marks for start, marks in rows]
