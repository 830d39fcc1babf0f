"""What is in a round's folder: one submission for each pupil, however many downloads were unzipped there."""

import hashlib
import logging
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from polystack.agents.external.submissions.clutter import MOODLE_PREFIX
from polystack.agents.external.submissions.gathering import Submission, gather_project
from polystack.agents.external.submissions.project import Project
from polystack.agents.external.submissions.trees import open_zip
from polystack.agents.sources.file_kinds import is_submission
from polystack.arena.comparing.class_folder import author_of, file_name, uploads_in
from polystack.arena.comparing.entrants import MAX_ENTRANTS, plain_name
from polystack.course.classroom.names import outline_of, spelling_of
from polystack.errors import InputError
from polystack.files import digest_of_file
from polystack.text import printable

_log = logging.getLogger("polystack")


class HandIn(NamedTuple):
    path: Path
    digest: str  # of the files that the program gets, wherever they came from
    has_program: bool
    modified: float  # when the newest of those files was


def project_at(path: Path) -> Project:
    return gather_project(Submission(path, is_alone=True))


def hand_ins_in(folder: Path, class_list: Collection[str]) -> dict[str, HandIn]:
    """By the authors' names, as this round spells them. Of one author's submissions, the newest with a program counts."""
    by_author: dict[str, list[Path]] = {}
    for path in _uploads_in(folder):
        by_author.setdefault(spelling_of(plain_name(author_of(path))), []).append(path)
    if len(by_author) >= MAX_ENTRANTS:
        raise InputError(f"{folder} has {len(by_author):,} pupils' submissions, and a round takes {MAX_ENTRANTS - 1}")
    listed = [outline_of(name) for name in class_list]
    chosen: dict[str, HandIn] = {}
    for author, paths in by_author.items():
        people = (
            {plain_name(author_of(paths[0])): paths} if listed.count(outline_of(author)) == 1 else _namesakes(paths)
        )
        chosen |= {name: _newest(name, own) for name, own in people.items()}
    return chosen


def _uploads_in(folder: Path) -> Iterator[Path]:
    """A download may lie in a subfolder of its own, and its zip may have been left behind."""
    for path in uploads_in(folder):
        if not _is_a_download(path):
            yield path
        elif path.is_dir():
            yield from uploads_in(path)
        else:
            _log.warning("left out %s, which is a whole download; unzip it there if you have not", printable(str(path)))


def _is_a_download(path: Path) -> bool:
    names: Iterable[str] = []
    with suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        if path.is_dir():
            names = [each.name for each in path.iterdir()]
        elif path.suffix.lower() == ".zip":
            with open_zip(path) as archive:
                names = [name.partition("/")[0] for name in archive.namelist()]
    return not MOODLE_PREFIX.match(path.name) and any(map(MOODLE_PREFIX.match, names))


def _namesakes(paths: list[Path]) -> dict[str, list[Path]]:
    """Within one assignment, Moodle gives each person one number. So two numbers are two people."""
    author = plain_name(author_of(paths[0]))
    by_number: dict[str, list[Path]] = {}
    for path in paths:
        moodle = MOODLE_PREFIX.match(path.name)
        by_number.setdefault(moodle["upload"].rpartition("_")[2] if moodle else "", []).append(path)
    if len(by_number.keys() - {""}) < 2:
        return {author: paths}
    _log.warning(
        "%s has several pupils named %s, who are kept apart by Moodle's numbers. To follow them from round to round, give "
        "their folders different names. If they are one pupil, put that name on the class list",
        printable(str(paths[0].parent)),
        author,
    )
    return {f"{author} ({number})" if number else author: own for number, own in by_number.items()}


def _newest(name: str, paths: list[Path]) -> HandIn:
    newest = max(map(_hand_in_at, reversed(paths)), key=lambda each: (each.has_program, each.modified))
    if len(paths) > 1:
        graded = printable(file_name(newest.path))
        _log.warning("%s has %d submissions in %s; the newest, %s, counts", name, len(paths), paths[0].parent, graded)
    return newest


def _hand_in_at(path: Path) -> HandIn:
    if not is_submission(path):  # weights, a model, or a document
        return HandIn(path, digest_of_file(path), False, 0)
    try:
        project = project_at(path)
    except InputError as error:
        return HandIn(path, hashlib.sha256(ascii(str(error)).encode()).hexdigest(), False, 0)
    return HandIn(path, project.digest_with([]), True, max(source.modified for source in project.sources.values()))
