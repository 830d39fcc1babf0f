"""The languages that an entry can be written in. It is quick to import, so the command line's help can use it."""

from enum import StrEnum
from pathlib import Path

from polystack.errors import InputError


class ExportLanguage(StrEnum):
    CPP = "cpp"
    PYTHON = "python"


_BY_ENDING = {
    ".cpp": ExportLanguage.CPP,
    ".cc": ExportLanguage.CPP,
    ".cxx": ExportLanguage.CPP,
    ".py": ExportLanguage.PYTHON,
}


def language_for(path: Path, asked: ExportLanguage | None) -> ExportLanguage:
    """The language that was asked for, or else the one that the file's name implies."""
    language = asked or _BY_ENDING.get(path.suffix.lower())
    if language is None:
        raise InputError(f"cannot tell the language from the name {path}; end it in .cpp or .py, or give --lang")
    return language
