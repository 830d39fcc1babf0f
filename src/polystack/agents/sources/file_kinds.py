"""Telling what kind of agent a file or a folder holds, or what it is instead."""

import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from polystack.agents.external.processes.commands import find_program
from polystack.agents.external.submissions.languages import LANGUAGE_NAMES, language_of
from polystack.agents.external.submissions.trees import open_zip
from polystack.errors import InputError
from polystack.text import phrase

_MODELS_INDEX = 1 << 12  # bytes at most, since a model has only a few members
_MISTAKEN_FOR_AGENTS = {  # by their endings
    ".toml": "{file} is an entrants file, which only `polystack compare` takes whole; name one entrant, as FILE.toml:NAME",
    ".pt .pth .onnx .h5 .keras .pkl .pickle .npz .npy .safetensors .joblib": phrase(
        "{file} is another library's model; call it from a Python function, and name that as FILE.py:FUNCTION"
    ),
    ".rb .go .rs .kt .ts .php .lua .hs .vb .sh .bat .exe .jar .class": phrase(
        "{file} is not a source file in {languages}; name the command that runs it, as cmd:COMMAND"
    ),
    ".rar .7z .tar .gz .tgz .xz .bz2": phrase(
        "{file} is an archive that polystack cannot open; unpack it, or use a zip"
    ),
    ".pdf .doc .docx .odt .rtf .pages .md .html .htm .csv .xls .xlsx .ods .png .jpg .jpeg .gif .heic": phrase(
        "{file} is a document or a picture, not a source file in {languages}"
    ),
    ".ipynb": phrase("{file} is a notebook; export it as a Python script"),
    ".h .hpp": phrase("{file} is a header; put it in a folder or a zip with the program that includes it"),
}


def is_submission(path: Path) -> bool:
    """Whether it is a folder, a source file or a zip of such files."""
    return language_of(path) is not None or is_bundle(path)


def is_bundle(path: Path) -> bool:
    """Whether it is a folder or a zip of source files, which is how other people's programs arrive."""
    return os.path.isdir(path) or _is_zip_of_sources(path)  # noqa: PTH112 (`Path` may raise)


def _is_zip_of_sources(path: Path) -> bool:
    """A model is a zip too, and training writes weights under any name. Even a damaged one shows its kind at its start."""
    with suppress(OSError, ValueError):
        if path.suffix.lower() == ".zip" and path.is_file():
            with path.open("rb") as file:
                start = file.read(64)
            return not start.startswith(b"{") and b"model.json" not in start and not _holds_model(path)
    return False


def _holds_model(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), open_zip(path, _MODELS_INDEX) as archive:
        return "table.bin" in archive.namelist()
    return False


def starts_with_submission(words: Sequence[str]) -> bool:
    """Whether a command line's first word has to be built, since the system would not run it as it stands."""
    if not words or not os.path.exists(words[0]) or not is_submission(path := Path(words[0])):  # noqa: PTH110 (as above)
        return False
    with suppress(InputError, OSError), find_program(words, Path()).open("rb") as program:
        return language_of(path) is not None and program.read(2) != b"#!"  # some disks mark every file as executable
    return True


def what_else(path: Path, name: str) -> str | None:
    """Say what a file is that cannot be loaded, if it is something that people mistake for an agent."""
    found = (what for endings, what in _MISTAKEN_FOR_AGENTS.items() if path.suffix.lower() in endings.split())
    template = next(found, None) if os.path.isfile(path) else None  # noqa: PTH113 (as above)
    return template and template.format(file=name, languages=LANGUAGE_NAMES)
