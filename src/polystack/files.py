"""Reading text as people save it, and writing files so that a failure loses nothing."""

import hashlib
import json
import os
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from polystack.cancellation import INTERRUPTIONS
from polystack.checks import unique_keys
from polystack.errors import InputError
from polystack.text import phrase

Parsed = TypeVar("Parsed")

# What Hungarian Windows uses in place of UTF-8: for text that is saved as "ANSI", and for the names in a zip.
_WINDOWS_TEXT = "cp1250"
_WINDOWS_NAMES = "cp852"


def encoding_of(data: bytes, otherwise: str = _WINDOWS_TEXT) -> str:
    """What a byte order mark says; or else UTF-8, if the data is valid as that."""
    if data.isascii():  # this saves importing the library
        return "utf-8"
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", otherwise]).original_encoding or "utf-8"


def decode_name(name: bytes) -> str:
    """The name of a file in a zip, or of one that was unpacked from a zip."""
    return unicodedata.normalize("NFC", name.decode(encoding_of(name, _WINDOWS_NAMES), errors="replace"))


def read_bytes(path: Path, kind: str, limit: int) -> bytes:
    """A whole file of at most `limit` bytes. `kind` names it in errors, as in "piece file"."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the {kind} {path}: {reason_of(error)}") from None
    if len(data) > limit:
        raise InputError(f"the {kind} {path} is larger than the limit of {limit:,} bytes")
    return data


def digest_of_file(path: Path) -> str:
    """The SHA-256 of its contents; empty where there is no file to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def reason_of(error: OSError | ValueError) -> str:
    """Why a path could not be used. Python refuses some paths itself, with a `ValueError`."""
    return getattr(error, "strerror", None) or str(error)


def parse_file(path: Path, kind: str, parse: Callable[[str], Parsed], limit: int = 1 << 20) -> Parsed:
    """What `parse` makes of a text file. An `InputError` from it gets the file's name."""
    data = read_bytes(path, kind, limit)
    try:
        return parse(decode_text(data))
    except InputError as error:
        raise InputError(f"{kind} {path}: {error}") from None


def decode_text(data: bytes) -> str:
    """Text with LF line ends and no invisible marks, whatever its line ends and encoding."""
    text = data.decode(encoding_of(data), errors="replace")
    if "\0" in text:
        raise InputError(
            phrase("it is not a text file, or it is in UTF-16 without a byte order mark; save it as UTF-8")
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text.replace("\u200b", "").rstrip("\x1a"))


def json_problem(error: json.JSONDecodeError) -> str:
    """What is wrong with a JSON text, with the usual slips of typing named."""
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos :].strip()
    slips = {
        "the file is empty": not before and not rest,
        "the file is cut short": not rest,
        "the last item may have no comma after it": before.endswith(",") and rest.startswith(("}", "]")),
        "it allows no comments": rest.startswith(("/", "#")),
        "remove the lines with ```": rest.startswith("`"),
        "text takes plain double quotes": rest.startswith(("'", "\u201c", "\u201e")),
        "a minus must be the plain - of the keyboard": rest.startswith(("\u2212", "\u2013")),
        "it must start with {, and a table from a spreadsheet will not do": not before and not rest.startswith("["),
        "numbers take a decimal point, not a comma": before.endswith(",") and rest[:1].isdigit(),
    }
    return f"not valid JSON: {next((slip for slip, found in slips.items() if found), error.msg.lower())}"


def parse_json(text: str) -> Any:
    """A JSON value, or an error that says where the text goes wrong."""
    try:
        return json.loads(text, object_pairs_hook=unique_keys)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: {json_problem(error)}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds too long a number") from None


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, before the long work whose result is to go there."""
    try:
        is_folder = path.is_dir()
        is_device = path.exists() and not path.is_file()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {reason_of(error)}") from None
    if is_folder:
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not is_device and not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is read-only")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        reason = "a file has that name" if isinstance(error, FileExistsError) else reason_of(error)
        raise InputError(f"cannot make the folder {folder}: {reason}") from None


@contextmanager
def write_atomically(
    path: Path, *, keep_interrupted: bool = False, approve: Callable[[Path], None] = lambda new_file: None
) -> Iterator[BinaryIO]:
    """A file that replaces `path` when the block ends well, and vanishes otherwise. Users' files go through `saving`.

    `keep_interrupted` is for logs, whose start is worth having: an interruption then counts as ending well.
    `approve` is given the finished file just before it takes the place of `path`, and may raise.
    """
    check_writable(path)
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    interrupt = None
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as file:
                yield file
            return
        with partial.open("xb") as file:
            try:
                yield file
            except INTERRUPTIONS as caught:
                if not keep_interrupted:
                    raise
                interrupt = caught
            file.flush()
            os.fsync(file.fileno())
        approve(partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason_of(error)}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
    if interrupt:
        raise interrupt
