"""The entrants in a folder of submissions, however untidy. Whatever someone may have handed in is an entrant."""

import logging
import os
from collections import Counter
from pathlib import Path

from polystack.agents.external.submissions.clutter import MOODLE_PREFIX, is_clutter
from polystack.agents.external.submissions.languages import language_of
from polystack.agents.sources.file_kinds import is_submission
from polystack.arena.comparing.store import holds_store
from polystack.errors import InputError
from polystack.files import decode_name, reason_of
from polystack.text import printable

# The names, without their endings, of what a teacher keeps beside the submissions.
_TEACHERS_OWN = {"readme", "task", "statement", "feladat", "olvassel"}
_ENVIRONMENTS = {"venv", "env"}


def submissions_in(folder: Path) -> dict[str, Path]:
    """Each file, zip and subfolder, by its author's name."""
    if not (paths := uploads_in(folder)):
        raise InputError(f"there are no submissions in the folder {folder}")
    return _by_name(paths)


def uploads_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name) and not _is_made_by_a_tool(path))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {reason_of(error)}") from None
    teachers = [path for path in paths if path.stem.lower() in _TEACHERS_OWN and not is_submission(path)]
    if teachers:
        names = printable(", ".join(path.name for path in teachers))
        logging.getLogger("polystack").warning("left out, as the teacher's own: %s", names)
    return _one_for_each_upload([path for path in paths if path not in teachers])


def _is_made_by_a_tool(path: Path) -> bool:
    """Whether it is a folder of results, or a Python environment."""
    if path.name in _ENVIRONMENTS:
        return os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 (`Path` raises on a folder that cannot be read)
    return holds_store(path) and not any(map(language_of, path.iterdir()))


def _one_for_each_upload(paths: list[Path]) -> list[Path]:
    """Moodle gives one prefix to a student's files and typed text. A program among them stands for them all."""
    uploads: dict[str, list[Path]] = {}
    for path in paths:
        moodle = MOODLE_PREFIX.match(path.name)
        uploads.setdefault(moodle["upload"] + "/" if moodle else path.name, []).append(path)
    return [
        max(reversed(each), key=lambda path: ("_onlinetext" not in path.name, is_submission(path)))
        for each in uploads.values()
    ]


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """Name each path after its author. An author's several paths go by their file names, but for an only program."""
    everything = Counter(map(author_of, paths))
    programs = Counter(map(author_of, filter(is_submission, paths)))
    named: dict[str, Path] = {}
    for path in paths:
        name = author_of(path)
        if everything[name] > 1 and not (programs[name] == 1 and is_submission(path)):
            name = file_name(path)
        while name in named:  # as with a folder `anna.py`, and the zip of it
            name = file_name(path) if name != file_name(path) else f"{name} (2)"
        named[name] = path
    return named


def file_name(path: Path) -> str:
    return decode_name(os.fsencode(path.name))


def author_of(path: Path) -> str:
    """`anna.py.zip` and `anna.py.txt` are Anna's."""
    name = Path(file_name(path))
    if moodle := MOODLE_PREFIX.match(name.name):
        return moodle["student"]
    if path.is_dir():
        return name.name
    stem = Path(name.stem)
    return stem.stem if language_of(stem) else stem.name
