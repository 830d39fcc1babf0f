"""The entrants in a folder of submissions, as it really arrives."""

import logging
import unicodedata
from collections import Counter
from pathlib import Path

from polystack.agents.external.submissions.languages import language_of
from polystack.agents.external.submissions.unpacking import MOODLE_PREFIX, is_clutter
from polystack.agents.file_kinds import is_submission
from polystack.agents.named_files import files_named_in
from polystack.arena.comparing.store import holds_store
from polystack.errors import InputError
from polystack.files import reason_of
from polystack.text import printable

_DOCUMENTS = {
    *(".txt", ".md", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".log", ".toml", ".ini"),
    *(".csv", ".xls", ".xlsx", ".ods", ".png", ".jpg", ".jpeg", ".gif", ".h", ".hpp", ".o", ".bak"),
}


def submissions_in(folder: Path) -> dict[str, Path]:
    """Each file, zip and subfolder, by its author's name. Documents and the programs' data are left out."""
    try:
        paths = sorted(path for path in folder.iterdir() if not is_clutter(path.name) and not holds_store(path))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {reason_of(error)}") from None
    data = {named for path in paths if language_of(path) for named in files_named_in(path) if not is_submission(named)}
    strays = [path for path in paths if path not in data and _is_stray(path)]
    if strays:
        names = printable(", ".join(path.name for path in strays))
        logging.getLogger("polystack").warning("left out, as no submissions: %.1000s", names)
    chosen = _one_for_each_upload([path for path in paths if path not in data and path not in strays])
    if not chosen:
        raise InputError(f"there are no submissions in the folder {folder}")
    counts = Counter(map(_author, chosen))
    return {_author(path) if counts[_author(path)] == 1 else path.name: path for path in chosen}


def _is_stray(path: Path) -> bool:
    if MOODLE_PREFIX.match(path.name):  # a student handed it in, so only the text of the form is no submission
        return "_assignsubmission_onlinetext" in path.name
    return path.suffix.lower() in _DOCUMENTS and not path.is_dir()


def _one_for_each_upload(paths: list[Path]) -> list[Path]:
    """Without folders, Moodle gives a student's files one prefix. A source file or a zip then stands for them all."""
    uploads: dict[str, Path] = {}
    for path in paths:
        moodle = MOODLE_PREFIX.match(path.name)
        key = moodle[0] if moodle and not path.is_dir() else path.name
        if key not in uploads or language_of(path) or path.suffix.lower() == ".zip":
            uploads[key] = path
    return list(uploads.values())


def _author(path: Path) -> str:
    moodle = MOODLE_PREFIX.match(path.name)
    return unicodedata.normalize("NFC", moodle["student"] if moodle else path.name if path.is_dir() else path.stem)
