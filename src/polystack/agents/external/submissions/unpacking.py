"""Copying a submission's files into a scratch folder, with its zips unpacked. Nothing is written outside that folder."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from polystack.errors import InputError
from polystack.files import reason_of
from polystack.text import quoted

MOST_MB = 64
MOST_FILES = 2000

# As Moodle names a student's folder, or starts the name of each of their files.
MOODLE_PREFIX = re.compile(r"(?P<student>.+?)_\d+_assignsubmission_[a-z]+(?:_|$)")

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "venv", "cmakefiles"}


def is_clutter(name: str) -> bool:
    """What systems and editors leave behind."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


class Unpacker:
    """Fills one folder, within the limits."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._bytes_left, self._files_left = MOST_MB << 20, MOST_FILES

    def add(self, path: Path, name: str = "") -> None:
        """A file or a folder, under this relative name. A link in a folder could lead anywhere, and is left out."""
        try:
            if path.is_dir():
                self._add_folder(path, self._root / name)
            else:
                self._add_file(path, self._root / name)
        except (OSError, RecursionError) as error:
            raise InputError(
                f"cannot copy {path.name}: {reason_of(error) if isinstance(error, OSError) else 'it is too deep'}"
            ) from None

    def _add_folder(self, folder: Path, target: Path) -> None:
        target.mkdir(parents=True, exist_ok=True)
        for path in sorted(folder.iterdir()):
            if is_clutter(path.name) or path.is_symlink() or path == self._root:
                continue
            if path.is_dir():
                self._add_folder(path, target / path.name)
            elif path.is_file():
                self._add_file(path, target / path.name)

    def _add_file(self, path: Path, target: Path) -> None:
        with path.open("rb") as source:
            self._write(source, target)
        if os.access(path, os.X_OK):
            target.chmod(0o755)

    def _write(self, source: IO[bytes], target: Path) -> None:
        data = source.read(self._bytes_left + 1)
        self._bytes_left, self._files_left = self._bytes_left - len(data), self._files_left - 1
        if self._bytes_left < 0 or self._files_left < 0:
            raise InputError(f"it is larger than the limit of {MOST_MB} MB in {MOST_FILES:,} files")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)

    def unzip_all(self) -> None:
        """Replace each zip by what it holds."""
        archives = sorted(path for path in self._root.rglob("*") if path.suffix.lower() == ".zip" and path.is_file())
        for path in archives:
            self._unzip(path)

    def _unzip(self, path: Path) -> None:
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    if (target := _target_of(member, path.parent)) and target != path:
                        with archive.open(member) as source:
                            self._write(source, target)
            path.unlink()
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            reason = "it has a password" if "password" in str(error) else f"{error!s:.200}"
            raise InputError(f"cannot unpack {path.name}: {reason}") from None


def _target_of(member: zipfile.ZipInfo, folder: Path) -> Path | None:
    """Where a member goes, or None for one that is of no use."""
    name = PurePosixPath(unicodedata.normalize("NFC", member.filename.replace("\\", "/")))
    if name.is_absolute() or any(part == ".." or ":" in part for part in name.parts):
        raise InputError(f"its zip has a file that would land outside its folder: {quoted(member.filename)}")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
        raise InputError("its zip is packed by an unusual method; use the ordinary one, Deflate")
    is_file = not member.filename.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)
    return folder.joinpath(*name.parts) if is_file and name.parts and not any(map(is_clutter, name.parts)) else None
