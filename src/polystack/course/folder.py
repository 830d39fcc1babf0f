"""A course's folder.

task.toml  class.csv  corrections.csv  rounds/NAME/      the teacher's
handout/  results/                                       polystack's
earlier/                                                 the results of rounds that were graded afresh
.polystack.sqlite                                        tells polystack's files from those that were edited
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from polystack.arena.reporting.results_folder import ResultsFolder
from polystack.errors import InputError
from polystack.ledger import Ledger
from polystack.locks import try_to_lock

HANDOUT = "handout"
ROUNDS = "rounds"
RESULTS = "results"
EARLIER = "earlier"

_NOTES = ".polystack.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS made (name TEXT PRIMARY KEY, stamp TEXT, json TEXT)"


class CourseFolder:
    def __init__(self, path: Path, notes: sqlite3.Connection) -> None:
        self.path = path
        self.files = ResultsFolder(path, Ledger(notes, path))  # all that polystack writes, but for the rounds' results
        self._notes = notes
        notes.execute(_TABLE)

    def recall(self, name: str, stamp: str) -> Any:
        """What was noted of a slow step under this stamp, or None if the step must be done again."""
        row = self._notes.execute("SELECT json FROM made WHERE name = ? AND stamp = ?", (name, stamp)).fetchone()
        return row and json.loads(row[0])

    def note(self, name: str, stamp: str, value: Any) -> None:
        with self._notes:
            self._notes.execute("INSERT OR REPLACE INTO made VALUES (?, ?, ?)", (name, stamp, json.dumps(value)))

    def write_all(self, step: str, stamp: str, files: Mapping[str, str | bytes]) -> None:
        """Write a slow step's files, and note them for `reuse`."""
        for name, contents in files.items():
            self.files.write(name, contents)
        self.note(step, stamp, {name: self.files.name_given(name) for name in files})

    def reuse(self, step: str, stamp: str) -> bool:
        """Whether the step has been done under this stamp, and its files are there. They then count as this run's."""
        names = self.recall(step, stamp)
        if names is None or not all((self.path / given).exists() for given in names.values()):
            return False
        self.files.written |= {name: self.path / given for name, given in names.items()}
        return True


@contextmanager
def open_course(path: Path) -> Iterator[CourseFolder]:
    """One command at a time may hold a course."""
    try:
        if not (lock := try_to_lock(path / ".lock")):
            raise InputError(f"another command is at work in {path}, or its file system cannot lock files")
        with closing(lock), closing(sqlite3.connect(path / _NOTES)) as notes:
            yield CourseFolder(path, notes)
    except sqlite3.Error as error:
        advice = "If the folder is writable and the disk is not full, delete that file; it holds no marks"
        raise InputError(f"cannot use {path / _NOTES}: {error}. {advice}") from None


def stamp_of(*inputs: Any) -> str:
    """A digest of all that a step's result is made from, this release included."""
    return hashlib.sha256(msgspec.json.encode([version("polystack"), inputs])).hexdigest()
