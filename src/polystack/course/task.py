"""A course's `task.toml`. Its format number is that of the whole course folder."""

import hashlib
import hmac
import math
import tomllib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec

from polystack.agents.external.processes.limits import Limits
from polystack.arena.grading.points import SKILL, Marking
from polystack.checks import check_format, known_keys, whole_number
from polystack.errors import InputError
from polystack.files import parse_file
from polystack.game.rules import SETTINGS, Rules, rules_from_json, rules_to_json
from polystack.text import quoted, shown
from polystack.translation import Translator, check_language, translator_for

FILE_NAME = "task.toml"
FORMAT = 1
MOST_GAMES = 1000

_SHORTEST_SECRET = 16
_SEED_BYTES = 7
_SETTINGS = [name for name in SETTINGS if name != "width"]


class Contest(msgspec.Struct, frozen=True):
    """All that decides a round's games, but for the pieces' order. A round that has been graded keeps its own."""

    rules: dict[str, Any]  # as JSON, at the first width
    widths: list[int]
    games: int
    limits: dict[str, Any]  # by the fields of `Limits`

    @classmethod
    def of(cls, variants: list[Rules], games: int, limits: Limits) -> Self:
        rules = variants[0]
        if rules.scoring.is_a_share:
            raise InputError(f"a score in {rules.name} depends on classmates, so a course cannot mark it; use compare")
        if rules.max_pieces is None:
            raise InputError("max_pieces must be set, or a good entry would play for ever")
        games = whole_number("games", games, 1, MOST_GAMES)
        return cls(rules_to_json(rules), [each.width for each in variants], games, limits.amounts())

    @property
    def variants(self) -> list[Rules]:
        return [rules_from_json(self.rules | {"width": width}) for width in self.widths]

    @property
    def middle_variant(self) -> Rules:
        """What a page opens with."""
        return self.variants[len(self.widths) // 2]


@dataclass(frozen=True)
class Task:
    contest: Contest
    secret: str
    marking: Marking
    grades: dict[str, float]  # the least points for each, from the lowest on
    language: str
    title: str = ""
    nicknames: bool = False
    page: bool = True

    @property
    def words(self) -> Translator:
        return translator_for(self.language)

    def drawn(self, purpose: str) -> int:
        """A number that is fixed for this course and purpose, and tells nothing of the secret or of any other."""
        digest = hmac.digest(self.secret.encode(), purpose.encode(), hashlib.sha256)
        return int.from_bytes(digest[:_SEED_BYTES])

    def grade_for(self, points: float) -> str:
        """It is empty below the lowest threshold."""
        return next((grade for grade, least in reversed(self.grades.items()) if round(points, 1) >= least), "")


class _Written(msgspec.Struct, kw_only=True):
    """The file's keys, but for the settings of the rules."""

    secret: str
    rules: str
    widths: list[int] | int
    games: int
    startup_time: float
    move_time: float
    memory: int
    game_time: float | None = None
    starter_marks: float = 0
    full_marks: float = 100
    grades: dict[str, float] = {}
    language: str = "en"
    title: str = ""
    nicknames: bool = False
    decimal_comma: bool = False
    page: bool = True


def read_task(folder: Path) -> Task:
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} has no {FILE_NAME}, so it is no course; `polystack course new FOLDER` makes one")
    return parse_file(folder / FILE_NAME, "task file", partial(parse_task, folder=folder))


def parse_task(text: str, folder: Path) -> Task:
    """A piece file's path starts from `folder`."""
    data = _keys_in(text)
    settings = {name: data.pop(name) for name in _SETTINGS if name in data}
    try:
        written = msgspec.convert(data, _Written)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`").replace("Object missing required field", "it needs")) from None
    if len(written.secret) < _SHORTEST_SECRET:
        raise InputError(
            f"the secret must have at least {_SHORTEST_SECRET} characters, or pupils could guess the pieces"
        )
    limits = Limits(written.startup_time, written.move_time, written.memory, game_seconds=written.game_time)
    contest = Contest.of(_variants(written, settings, folder), written.games, limits)
    language = check_language(written.language)
    return Task(
        contest,
        written.secret,
        _marking(written),
        _grades(written),
        language,
        written.title,
        written.nicknames,
        written.page,
    )


def _keys_in(text: str) -> dict[str, Any]:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "Text takes plain double quotes, a number a decimal point, and a list square brackets"
        raise InputError(f"not valid TOML: {error!s:.200}. {hint}") from None
    check_format(data.pop("format", FORMAT), FORMAT)
    names = [*_Written.__struct_fields__, *_SETTINGS]
    found = known_keys({"widths" if key == "width" else key: value for key, value in data.items()}, names)
    if unknown := found.keys() - names:
        raise InputError(f"there is no key {quoted(min(unknown))}; the keys are {', '.join(names)}")
    return found


def _variants(written: _Written, settings: dict[str, Any], folder: Path) -> list[Rules]:
    pieces = settings.get("pieces")
    if isinstance(pieces, str) and "." in pieces:
        settings["pieces"] = folder / pieces
    widths = [written.widths] if isinstance(written.widths, int) else sorted(set(written.widths))
    if not widths:
        raise InputError("widths must list at least one width")
    return [Rules(written.rules, **settings, width=width) for width in widths]


def _marking(written: _Written) -> Marking:
    marking = Marking(SKILL, written.full_marks, written.decimal_comma, written.starter_marks)
    if not 0 <= marking.starter_marks < marking.full_marks:
        raise InputError(f"starter_marks must be at least 0 and below full_marks, not {shown(marking.starter_marks)}")
    return marking


def _grades(written: _Written) -> dict[str, float]:
    for grade, least in written.grades.items():
        if math.isnan(least) or least > written.full_marks:
            raise InputError(
                f"the grade {quoted(grade)} needs {least:g} points, but full_marks is {written.full_marks:g}"
            )
    if len(set(written.grades.values())) < len(written.grades):
        raise InputError("two grades need the same points")
    return dict(sorted(written.grades.items(), key=lambda each: each[1]))
