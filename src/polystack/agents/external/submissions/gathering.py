"""From what someone handed in to a `Project`: its files in a scratch folder, with the sources in UTF-8."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from polystack.agents.external.processes.scratch import ScratchFolder
from polystack.agents.external.submissions.clutter import MOODLE_PREFIX, is_clutter, is_library
from polystack.agents.external.submissions.languages import LANGUAGE_NAMES, language_of
from polystack.agents.external.submissions.languages.language import Language
from polystack.agents.external.submissions.named_files import files_named_in
from polystack.agents.external.submissions.project import Project, SourceFile
from polystack.agents.external.submissions.unpacking import Unpacker
from polystack.errors import InputError
from polystack.files import decode_name, parse_file
from polystack.text import phrase, printable

SOURCE_BYTES = 1 << 24

_ZIP_DEPTH = 3  # a zip in a zip in a zip
_CODING_LINE = re.compile(r"\A((?:#.{0,200}\n)?#.{0,200}coding[:=][ \t]*)[-\w.]+")  # as Python declares an encoding


class Submission(NamedTuple):
    path: Path  # a source file, a zip or a folder
    own_folder: Path | None = None  # holds the source file, and belongs wholly to its author
    is_alone: bool = False  # whether a source file must do without the files beside it that it names


def gather_project(submission: Submission) -> Project:
    if not os.path.exists(submission.path):  # noqa: PTH110 (`Path` raises on a name that is too long)
        raise InputError("there is no such file or folder")
    files = ScratchFolder(submission.path.absolute().parent)
    unpacker = Unpacker(files.root)
    main = _copy_files(submission, unpacker)
    for _ in range(_ZIP_DEPTH):
        if not any(map(language_of, unpacker.modified)):  # beside source files, a zip is data
            unpacker.unzip_all()
    return _with_plain_sources(files, unpacker.modified, main)


def _copy_files(submission: Submission, unpacker: Unpacker) -> PurePosixPath | None:
    """Copy what was handed in, and return the main file if it is known already."""
    path = submission.path
    if path.is_dir():
        unpacker.add(path)
    elif moodle := MOODLE_PREFIX.match(path.name):
        for each in sorted(path.parent.iterdir()):
            if each.name.startswith(moodle[0]) and each.is_file() and not is_clutter(each.name):
                unpacker.add(each, decode_name(os.fsencode(each.name.removeprefix(moodle[0]) or each.name)))
    elif not language_of(path):
        unpacker.add_zip(path)
    elif submission.own_folder and path.is_relative_to(submission.own_folder):
        unpacker.add(submission.own_folder)
        return PurePosixPath(path.relative_to(submission.own_folder).as_posix())
    else:
        name = decode_name(os.fsencode(path.name))
        unpacker.add(path, name)
        for each in [] if submission.is_alone else files_named_in(path):
            unpacker.add(each, each.relative_to(path.parent).as_posix())
        return PurePosixPath(name)
    return None


def _with_plain_sources(
    files: ScratchFolder, modified: dict[PurePosixPath, float], main: PurePosixPath | None
) -> Project:
    """A file that only has the ending of a source file is passed over, if there is another."""
    names: list[PurePosixPath] = []
    sources: dict[PurePosixPath, SourceFile] = {}
    problems: list[InputError] = []
    for name in sorted(modified):
        proper = name
        if (language := language_of(name)) and not is_library(name):
            try:
                proper, text = _make_plain(files.root, name, language)
                sources[proper] = SourceFile(text, str(name), modified[name])
            except InputError as error:
                problems.append(error)
        names.append(proper)
        main = proper if name == main else main
    if not sources or (main and main not in sources):
        raise problems[0] if problems else InputError(_why_no_program(names))
    return Project(files, names, sources, main)


def _make_plain(root: Path, name: PurePosixPath, language: Language) -> tuple[PurePosixPath, str]:
    """Save a source file as compilers want it: in UTF-8, and under its proper name."""
    path = root / name
    try:
        text = _CODING_LINE.sub(r"\1utf-8", parse_file(path, "file", str, SOURCE_BYTES))
        proper = name.with_name(language.proper_name(name, text)[-200:])
        if (root / proper).exists() and not path.samefile(root / proper):
            proper = name.with_name(f"{name.name}.d") / proper.name  # as for `Bot (1).java` beside `Bot.java`
            (root / proper).parent.mkdir()
        path.replace(root / proper).write_bytes(text.encode())
    except (InputError, OSError) as error:
        raise InputError(str(error).replace(str(path), name.name)) from None
    return proper, text


def _why_no_program(names: list[PurePosixPath]) -> str:
    if not names:
        return phrase("it is empty")
    if [name.name for name in names] == ["onlinetext.html"]:
        return phrase("it is text that was typed into Moodle's form; hand in the source as a file")
    shown = ", ".join([printable(str(name)[:80]) for name in names[:5]] + (["..."] if names[5:] else []))
    problem = phrase("it has no source file in {languages}, only {files}", languages=LANGUAGE_NAMES, files=shown)
    if any(name.suffix in (".pth", ".pkl", ".h5", ".npy") for name in names):
        return f"{problem}. " + phrase(
            "If it is another library's model, call that from a Python function, and name FILE.py:FUNCTION"
        )
    return problem
