"""The teacher's changes to the marks. polystack only reads this file."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from polystack.arena.reporting.tables import csv_text
from polystack.course.classroom.names import Roll, in_natural_order
from polystack.course.classroom.sheets import Row, rows_in
from polystack.errors import InputError
from polystack.files import parse_file
from polystack.text import quoted
from polystack.translation import LANGUAGES, Translator

FILE_NAME = "corrections.csv"

# In the order of `LANGUAGES`. Adding and setting have a column each, since a spreadsheet drops the plus of "+5".
_HEADINGS = {
    "round": ("round", "forduló"),
    "pupil": ("pupil", "tanuló", "name", "név"),
    "add": ("add", "hozzáadás"),
    "set": ("set", "új pontszám"),
    "reason": ("reason", "indoklás"),
}
_POINTS = re.compile(r"[+-]?[0-9]{1,9}(?:[.,][0-9]{1,2})?")


class Correction(NamedTuple):
    points: float
    is_added: bool  # or else they replace the mark
    reason: str


Corrections = dict[tuple[str, str], list[Correction]]  # by round and pupil, in the file's order


def corrected(points: float, corrections: Sequence[Correction]) -> float:
    for each in corrections:
        points = max(0.0, points + each.points if each.is_added else each.points)
    return round(points, 1)


def blank_file(words: Translator, decimal_comma: bool) -> str:
    headings = [names[LANGUAGES.index(words.language)] for names in _HEADINGS.values()]
    return "\ufeff" + csv_text([headings], decimal_comma)


def read_corrections(folder: Path, rounds: Sequence[str], roll: Roll) -> Corrections:
    path = folder / FILE_NAME
    return parse_file(path, "file", lambda text: parse_corrections(text, rounds, roll)) if path.exists() else {}


def parse_corrections(text: str, rounds: Sequence[str], roll: Roll) -> Corrections:
    rows = rows_in(text, _HEADINGS)
    if rows is None and text.strip():
        raise InputError(f"its first row must have the headings {', '.join(_HEADINGS)}")
    found: Corrections = {}
    for row in rows or []:
        try:
            key = _round_named(row.cells["round"], rounds), _pupil_named(row.cells["pupil"], roll)
            found.setdefault(key, []).append(_correction_in(row))
        except InputError as error:
            raise InputError(f"row {row.line}: {error}") from None
    return found


def _round_named(name: str, rounds: Sequence[str]) -> str:
    """A spreadsheet saves `01` as `1`."""
    alike = [each for each in rounds if in_natural_order(each) == in_natural_order(name)]
    if name not in rounds and len(alike) != 1:
        raise InputError(
            f"there is no round {quoted(name)} with submissions; the rounds are: {', '.join(rounds) or 'none'}"
        )
    return name if name in rounds else alike[0]


def _pupil_named(name: str, roll: Roll) -> str:
    if pupil := roll.find(name):
        return pupil
    similar = difflib.get_close_matches(name[:100], roll.pupils, n=1)
    hint = (
        f"did you mean {quoted(similar[0])}?" if similar else "one who has handed in nothing must be on the class list"
    )
    raise InputError(f"there is no pupil {quoted(name)}; {hint}")


def _correction_in(row: Row) -> Correction:
    cells = row.cells
    if bool(cells["add"]) == bool(cells["set"]):
        raise InputError('give a number either under "add", which may be negative, or under "set"')
    text = (cells["add"] or cells["set"]).lstrip("'").replace("\u2212", "-").replace("\u2013", "-")
    if not _POINTS.fullmatch(text):
        raise InputError(f"{quoted(text)} is not a number of points, with at most two decimals")
    if cells["set"] and text.startswith(("+", "-")):
        raise InputError(f'"set" takes the new points; to change them by {text}, use "add"')
    return Correction(float(text.replace(",", ".")), bool(cells["add"]), cells["reason"])
