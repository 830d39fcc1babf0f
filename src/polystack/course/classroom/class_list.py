"""The optional list of the class: a name on each line, or a table such as Moodle's list of participants."""

from pathlib import Path
from typing import NamedTuple

from polystack.arena.comparing.entrants import plain_name
from polystack.course.classroom.names import spelling_of
from polystack.course.classroom.sheets import Row, rows_in
from polystack.errors import InputError
from polystack.files import parse_file
from polystack.text import quoted

FILE_NAMES = ("class.csv", "class.txt")
MOST_PUPILS = 1000

# Moodle can match a row of marks to a user by any of these.
IDENTIFIERS = {
    "Email address": ("email", "e-mail", "email address", "e-mail cím", "email cím"),
    "ID number": ("id", "id number", "azonosító", "azonosítószám", "ID-szám"),
    "Username": ("username", "felhasználónév"),
}
_HEADINGS = {
    "name": ("name", "full name", "pupil", "student", "név", "teljes név", "tanuló"),
    "first name": ("first name", "keresztnév", "utónév"),
    "last name": ("last name", "surname", "vezetéknév", "családnév"),
    "nickname": ("nickname", "becenév"),
    **IDENTIFIERS,
}


class Listed(NamedTuple):
    name: str
    nickname: str
    identifiers: dict[str, str]  # those that are given, by Moodle's heading


def read_class_list(folder: Path, surname_first: bool) -> list[Listed]:
    paths = [folder / name for name in FILE_NAMES if (folder / name).exists()]
    if len(paths) > 1:
        raise InputError(f"{folder} has both {' and '.join(FILE_NAMES)}; keep one")
    return parse_file(paths[0], "class list", lambda text: parse_class_list(text, surname_first)) if paths else []


def parse_class_list(text: str, surname_first: bool) -> list[Listed]:
    rows = rows_in(text, _HEADINGS)
    rows = _bare_names(text) if rows is None else rows
    if len(rows) > MOST_PUPILS:
        raise InputError(f"it has more than {MOST_PUPILS:,} pupils")
    pupils: dict[str, Listed] = {}
    nicknames = set()
    for line, cells in rows:
        parts = [cells["first name"], cells["last name"]]
        name = cells["name"] or " ".join(reversed(parts) if surname_first else parts).strip()
        if not name:
            raise InputError(f'row {line} has no name; the names go under the heading "name"')
        if spelling_of(name) in pupils:
            raise InputError(
                f"row {line}: {quoted(name)} is listed twice. Give namesakes different names, as in their folders"
            )
        if cells["nickname"] and spelling_of(cells["nickname"]) in nicknames:
            raise InputError(f"row {line}: two pupils have the nickname {quoted(cells['nickname'])}")
        nicknames.add(spelling_of(cells["nickname"]))
        identifiers = {heading: cells[heading] for heading in IDENTIFIERS if cells[heading]}
        pupils[spelling_of(name)] = Listed(plain_name(name), cells["nickname"], identifiers)
    return list(pupils.values())


def _bare_names(text: str) -> list[Row]:
    if any(mark in text for mark in ";\t@"):
        raise InputError("a table needs a first row of headings, such as: name, nickname, email")
    names = (line.strip(' ,"') for line in text.split("\n"))
    blank = dict.fromkeys(_HEADINGS, "")
    return [Row(line, blank | {"name": name}) for line, name in enumerate(names, 1) if name]
