"""The kinds of setting that rules can have. The settings themselves are the fields of `rules.Rules`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from polystack.checks import is_iterable, whole_number
from polystack.errors import InputError
from polystack.game.piece_file import find_pieces
from polystack.game.pieces import TETROMINOES, Piece


@dataclass(frozen=True)
class Setting(ABC):
    """How a setting is checked, stored and offered on the command line."""

    help: str
    _: KW_ONLY
    default: Any = None  # in a rule set that does not name it
    since_format: int = 1  # of the stored files; a later setting is stored only where it is not at its default

    option_type: ClassVar[type]
    metavar: ClassVar[str]

    @abstractmethod
    def check(self, name: str, value: Any) -> Any:
        """The value as `Rules` holds it, or an `InputError`."""

    def to_json(self, value: Any) -> Any:
        return value

    def from_json(self, data: Any) -> Any:
        """Something for `check`. The data may come from anyone, so this must never lead to a file being opened."""
        return data

    def as_field(self) -> Any:
        return field(metadata={"setting": self})


@dataclass(frozen=True)
class Number(Setting):
    low: int
    high: int

    option_type = int
    metavar = "N"

    def check(self, name: str, value: Any) -> int:
        return whole_number(name.replace("_", " "), value, self.low, self.high)


class PieceSet(Setting):
    option_type = str
    metavar = "LETTERS|FILE"

    def check(self, name: str, value: Any) -> tuple[Piece, ...]:
        if isinstance(value, str | PathLike):
            return find_pieces(value if isinstance(value, str) else Path(value))
        if not is_iterable(value):
            raise InputError(f"the pieces must be letters or the path of a piece file, not {value!r:.40}")
        return tuple(map(_one_piece, value))

    def to_json(self, value: tuple[Piece, ...]) -> str | dict[str, list[str]]:
        if all(TETROMINOES.get(piece.name) == piece for piece in value):
            return "".join(piece.name for piece in value)
        return {piece.name: piece.drawing() for piece in value}

    def from_json(self, data: Any) -> list[Piece]:
        if isinstance(data, str) and set(data) <= set(TETROMINOES):
            return [TETROMINOES[letter] for letter in data]
        if isinstance(data, Mapping) and all(map(_is_drawing, data.values())):
            return [Piece.from_drawing(name, rows) for name, rows in data.items()]
        message = f"the pieces must be letters out of {''.join(TETROMINOES)}, or a drawing for each name"
        raise InputError(message, code="piece_letters")


def _one_piece(item: Any) -> Piece:
    if isinstance(item, Piece):
        return item
    if isinstance(item, str) and item.lower() in TETROMINOES:
        return TETROMINOES[item.lower()]
    raise InputError(f"a piece in a list must be one letter out of {''.join(TETROMINOES)}, not {item!r:.40}")


def _is_drawing(rows: Any) -> bool:
    return isinstance(rows, list) and all(isinstance(row, str) for row in rows)
