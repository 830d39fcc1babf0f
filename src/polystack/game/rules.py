"""Rule sets."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from polystack.errors import InputError
from polystack.game.piece_file import find_pieces
from polystack.game.pieces import TETROMINOES, Piece
from polystack.kernels.layout import CLEARING_FEATURES, MAX_HEIGHT, MAX_WIDTH, TOWER_FEATURES

MIN_WIDTH = 3
MIN_HEIGHT = 4
MAX_TOWER_PIECES = 200_000_000  # keeps twice the tallest tower within 32 bits
MAX_CLEARING_PIECES = 10**18


class Preset(NamedTuple):
    width: int
    height: int | None  # None: an open top, and full rows stay
    pieces: str
    max_pieces: int | None


PRESETS = {
    "tower": Preset(10, None, "ojlszi", 1000),
    "farady": Preset(15, 25, "ojlszit", None),
    "classic": Preset(10, 20, "ojlszit", None),
}


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """The value as an int, or an error that gives the range."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.40}")
    return operator.index(value)


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """A rule set: "tower", "farady" or "classic", with any of its settings overridden.

    `pieces` is a string of tetromino letters or the path of a piece file. `max_pieces` ends the game after that many.
    """

    name: str
    width: int
    height: int | None
    pieces: tuple[Piece, ...]
    max_pieces: int | None

    def __init__(
        self,
        name: str = "classic",
        *,
        width: int | None = None,
        height: int | None = None,
        pieces: str | Path | Iterable[Piece] | None = None,
        max_pieces: int | None = None,
    ) -> None:
        if not isinstance(name, str) or name not in PRESETS:
            raise InputError(f"there are no rules named {name!r:.40}; choose from {', '.join(PRESETS)}")
        preset = PRESETS[name]
        if preset.height is None and height is not None:
            raise InputError(f"the {name} rules have an open top, so they take no height")
        most = MAX_TOWER_PIECES if preset.height is None else MAX_CLEARING_PIECES
        pieces = preset.pieces if pieces is None else pieces
        vars(self).update(
            name=name,
            width=preset.width if width is None else whole_number("width", width, MIN_WIDTH, MAX_WIDTH),
            height=preset.height if height is None else whole_number("height", height, MIN_HEIGHT, MAX_HEIGHT),
            pieces=find_pieces(pieces) if isinstance(pieces, str | Path) else tuple(pieces),
            max_pieces=preset.max_pieces if max_pieces is None else whole_number("max pieces", max_pieces, 1, most),
        )
        self._check_pieces()

    def _check_pieces(self) -> None:
        if not self.pieces:
            raise InputError("the piece set is empty")
        for piece in self.pieces:
            if self.letters.count(piece.name) > 1:
                raise InputError(f"piece {piece.name} is in the set twice")
            if all(shape.width > self.width for shape in piece.shapes):
                raise InputError(f"piece {piece.name} is wider than the board ({self.width} columns) in every rotation")

    @property
    def clears(self) -> bool:
        """Whether full rows clear. They do in every game but the tower."""
        return self.height is not None

    @cached_property
    def letters(self) -> str:
        """The pieces' names, in order."""
        return "".join(piece.name for piece in self.pieces)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of an afterstate's features, in order."""
        return CLEARING_FEATURES if self.clears else TOWER_FEATURES

    def piece(self, letter: str) -> Piece:
        return self.pieces[piece_number(self, letter)]

    def replace(self, **changes: Any) -> "Rules":
        """The same rules with some settings changed."""
        settings = {key: getattr(self, key) for key in ("width", "height", "pieces", "max_pieces")}
        return Rules(self.name, **(settings | changes))

    def __str__(self) -> str:
        size = f"{self.width} x {self.height}" if self.clears else f"width {self.width}"
        return f"{self.name}, {size}, pieces {self.letters}"

    def __repr__(self) -> str:
        return f"<Rules: {self}>"


def piece_number(rules: Rules, letter: str) -> int:
    """A piece's place in the set."""
    number = rules.letters.find(letter) if isinstance(letter, str) and len(letter) == 1 else -1
    if number < 0:
        raise InputError(f"there is no piece {letter!r:.40}; the pieces are {', '.join(rules.letters)}")
    return number


def rules_to_json(rules: Rules) -> dict[str, Any]:
    """Everything needed to rebuild the rules, with no reference to a file."""
    standard = all(TETROMINOES.get(piece.name) == piece for piece in rules.pieces)
    pieces = rules.letters if standard else {piece.name: piece.drawing() for piece in rules.pieces}
    size = {"width": rules.width, "height": rules.height}
    return {"name": rules.name, **size, "pieces": pieces, "max_pieces": rules.max_pieces}


def rules_from_json(data: Any) -> Rules:
    """The inverse of `rules_to_json`. It never opens a file, so the data may come from anyone."""
    if not isinstance(data, Mapping) or "name" not in data:
        raise InputError('the rules must be an object with a "name"')
    settings = {key: data.get(key) for key in ("width", "height", "max_pieces")}
    return Rules(data["name"], pieces=_pieces_from_json(data.get("pieces")), **settings)


def _pieces_from_json(data: Any) -> list[Piece] | None:
    if data is None:
        return None
    if isinstance(data, str) and set(data) <= set(TETROMINOES):
        return [TETROMINOES[letter] for letter in data]
    if isinstance(data, Mapping) and all(
        isinstance(rows, list) and all(isinstance(row, str) for row in rows) for rows in data.values()
    ):
        return [Piece.from_drawing(name, rows) for name, rows in data.items()]
    raise InputError(f"the pieces must be letters out of {''.join(TETROMINOES)}, or a drawing for each name")
