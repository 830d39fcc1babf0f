"""The kinds of setting that rules can have. The settings themselves are the fields of `rules.Rules`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from polystack.checks import is_iterable, whole_number
from polystack.errors import InputError
from polystack.game.settings.piece_file import find_pieces
from polystack.game.settings.pieces import TETROMINOES, Piece
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.text import shown

MAX_POINTS = 10**6  # for one move
SLOWEST = 0.1  # pieces a second
FASTEST = 60
ATTACK = "attack"  # the score of the guideline game, and of no other
NES_DEALING = "nes"  # the randomizer of the NES game, and of no other
NAMED_POINTS = {"lines": (0, 1, 2, 3, 4, 5), "nes": (0, 40, 100, 300, 1200)}


@dataclass(frozen=True)
class Setting(ABC):
    """How a setting is checked, stored and offered on the command line."""

    help: str
    _: KW_ONLY
    default: Any = None  # for a rule set that does not name it. A file leaves out a setting that is at its default.

    is_common: bool = True  # or else only the games that name it in `own_settings` take it

    option_type: ClassVar[type]
    metavar: ClassVar[str]

    @property
    def is_option(self) -> bool:
        """Whether a game can do without it, so that files and descriptions leave it out."""
        return self.default is not None or not self.is_common

    @abstractmethod
    def check(self, name: str, value: Any) -> Any:
        """The value as `Rules` holds it, or an `InputError`."""

    def to_json(self, value: Any) -> Any:
        return value

    def from_json(self, data: Any) -> Any:
        """Something for `check`. The data may come from anyone, so this must never lead to a file being opened."""
        return data

    def from_text(self, text: str) -> Any:
        """The same, from a link."""
        return text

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

    def from_text(self, text: str) -> Any:
        return number_in(text)


@dataclass(frozen=True)
class Rate(Setting):
    """One of a few whole numbers."""

    choices: tuple[int, ...]

    option_type = int
    metavar = "HZ"

    def check(self, name: str, value: Any) -> int:
        with suppress(InputError):
            if (number := whole_number(name, value, 0, max(self.choices))) in self.choices:
                return number
        choices = ", ".join(map(str, self.choices))
        message = f"the {name.replace('_', ' ')} must be one of {choices}, not {shown(value)}"
        raise InputError(message, code="bad_rate", choices=choices)

    def from_text(self, text: str) -> Any:
        return number_in(text)


class Flag(Setting):
    option_type = bool
    metavar = ""

    def check(self, name: str, value: Any) -> bool:
        if getattr(value, "ndim", 0) or value not in (True, False):
            raise InputError(f"{name} must be true or false, not {shown(value)}", code="unknown_choice", field=name)
        return bool(value)

    def from_text(self, text: str) -> Any:
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)


class Randomizer(Setting):
    option_type = str
    metavar = "uniform|bag"

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in ("uniform", "bag", NES_DEALING):
            raise InputError(
                f"the {name} must be uniform or bag, not {shown(value)}", code="unknown_choice", field=name
            )
        return value


class Score(Setting):
    """It is held as text: a name, or the points with commas between them."""

    option_type = str
    metavar = "lines|nes|POINTS"

    def check(self, name: str, value: Any) -> str:
        if isinstance(value, str) and (value in NAMED_POINTS or value == ATTACK):
            return value
        parts = [number_in(part.strip()) for part in value.split(",")] if isinstance(value, str) else value
        with suppress(InputError):
            points = list(islice(parts, PIECE_SPAN + 2)) if is_iterable(parts) else []
            if 2 <= len(points) <= PIECE_SPAN + 1:
                return ",".join(str(whole_number(name, each, 0, MAX_POINTS)) for each in points)
        raise InputError(
            f"the score must be lines, nes, or the points for 0, 1, 2, ... rows, as in 1,11,41,91,161: up to "
            f"{PIECE_SPAN + 1} whole numbers from 0 to {MAX_POINTS:,}; not {shown(value)}",
            code="bad_score",
        )


class Speeds(Setting):
    """One number for both players, or a pair."""

    option_type = str
    metavar = "N|N,N"

    def check(self, name: str, value: Any) -> float | tuple[float, float]:
        parts = re.split("[,:]", value) if isinstance(value, str) else value if is_iterable(value) else [value]
        with suppress(TypeError, ValueError, OverflowError):
            speeds = [float(part) for part in islice(parts, 3) if not isinstance(part, bool)]
            if len(speeds) in (1, 2) and all(SLOWEST <= speed <= FASTEST for speed in speeds):
                first, second = (int(speed) if speed.is_integer() else speed for speed in (speeds[0], speeds[-1]))
                return first if first == second else (first, second)
        raise InputError(
            f"{name} is the pieces a second, from {SLOWEST} to {FASTEST}: one number for both players, as in 2.5, or one "
            f"for each, as in 2,3; not {shown(value)}",
            code="bad_pps",
        )

    def to_json(self, value: Any) -> Any:
        return ",".join(map(str, value)) if isinstance(value, tuple) else value


def number_in(text: Any) -> Any:
    """The number that text spells, or else whatever it is."""
    return int(text) if isinstance(text, str) and re.fullmatch(r"[0-9]{1,20}", text) else text


class PieceSet(Setting):
    option_type = str
    metavar = "LETTERS|FILE"

    def check(self, name: str, value: Any) -> tuple[Piece, ...]:
        if isinstance(value, str | PathLike):
            return find_pieces(value if isinstance(value, str) else Path(value))
        if not is_iterable(value):
            raise InputError(f"the pieces must be letters or the path of a piece file, not {shown(value)}")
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
    raise InputError(f"a piece in a list must be one letter out of {''.join(TETROMINOES)}, not {shown(item)}")


def _is_drawing(rows: Any) -> bool:
    return isinstance(rows, list) and all(isinstance(row, str) for row in rows)
