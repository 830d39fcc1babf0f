"""A fumen on the command line: the text itself, or a file that holds it."""

import os
from contextlib import suppress
from pathlib import Path

from polystack.errors import InputError
from polystack.files import parse_file
from polystack.game.records.fumen.pages import LARGEST_FILE, is_fumen


def fumen_in(argument: str) -> str | None:
    """None if it is neither. A pipe is not looked into, since that would use it up."""
    if not os.path.isfile(argument):  # noqa: PTH113 (`Path` raises on a name that is too long)
        return argument if is_fumen(argument) else None
    with suppress(InputError):  # from a file that is too large for a fumen, or is no text
        if is_fumen(text := parse_file(Path(argument), "fumen", str, LARGEST_FILE)):
            return text
    return None
