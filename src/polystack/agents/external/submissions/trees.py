"""A folder on disk and a zip, as the same kind of tree. Listing one reads no file's contents."""

import io
import os
import re
import stat
import time
import unicodedata
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from polystack.errors import InputError
from polystack.files import decode_name
from polystack.text import phrase, quoted

MOST_LISTED = 30_000  # names in one submission, those that are left out included

LONGEST_INDEX = 3 << 20  # bytes, of a zip's list of its files
_NAMES_IN_UTF_8 = 0x800  # a flag of a zip's member
_DRIVE = re.compile(r"[A-Za-z]:")


class TooLargeError(InputError):
    """A submission is past a limit on its size or its depth."""


class Node(ABC):
    name: str
    is_folder: bool
    size = 0
    modified = 0.0  # in seconds
    is_executable = False

    @abstractmethod
    def children(self) -> list["Node"]:
        """Its files and folders. A link could lead anywhere, and is left out."""

    @abstractmethod
    def open(self) -> IO[bytes]: ...


class DiskNode(Node):
    def __init__(self, path: Path) -> None:
        self._path = path
        facts = path.stat()
        self.name = decode_name(os.fsencode(path.name))
        self.is_folder = stat.S_ISDIR(facts.st_mode)
        if not self.is_folder:
            self.size = facts.st_size
            self.modified = facts.st_mtime
            self.is_executable = bool(facts.st_mode & stat.S_IXUSR)

    def children(self) -> list[Node]:
        with os.scandir(self._path) as listing:
            entries = list(islice(listing, MOST_LISTED + 1))
        if len(entries) > MOST_LISTED:
            raise TooLargeError(
                phrase("its folder {name} holds more than {count:,} files", name=quoted(self.name), count=MOST_LISTED)
            )
        plain = (each for each in entries if each.is_dir(follow_symlinks=False) or each.is_file(follow_symlinks=False))
        return [DiskNode(Path(each.path)) for each in plain]

    def open(self) -> IO[bytes]:
        return self._path.open("rb")


_Member = tuple[str, zipfile.ZipInfo]  # its path from the node on; that of a folder ends with a slash


class ZipNode(Node):
    def __init__(self, archive: zipfile.ZipFile, name: str, members: list[_Member]) -> None:
        self._archive = archive
        self._members = members
        self.name = name
        self.is_folder = not members or any(path for path, _ in members)
        if not self.is_folder:
            info = members[-1][1]
            self.size = info.file_size
            self.modified = time.mktime((*info.date_time, 0, 0, -1))
            self.is_executable = bool(info.external_attr >> 16 & stat.S_IXUSR)

    def children(self) -> list[Node]:
        by_name: dict[str, list[_Member]] = {}
        for path, info in self._members:
            name, slash, rest = path.lstrip("/").partition("/")
            if name:
                by_name.setdefault(name, []).append((slash + rest, info))
        return [ZipNode(self._archive, name, members) for name, members in by_name.items()]

    def open(self) -> IO[bytes]:
        return self._archive.open(self._members[-1][1])


class _IndexLimit(io.BufferedReader):
    """`zipfile` takes in a zip's whole index with one read, and then makes an object for each name in it."""

    longest: int | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.longest and (size or 0) > self.longest:
            raise TooLargeError(
                phrase("its zip's list of files is longer than the limit of {size:,} bytes", size=self.longest)
            )
        return super().read(size)


@contextmanager
def open_zip(path: Path, longest_index: int = LONGEST_INDEX) -> Iterator[zipfile.ZipFile]:
    with _IndexLimit(io.FileIO(path)) as file:
        file.longest = longest_index
        with zipfile.ZipFile(file) as archive:
            file.longest = None
            yield archive


def tree_of(archive: zipfile.ZipFile) -> Node:
    if len(archive.infolist()) > MOST_LISTED:
        raise TooLargeError(phrase("its zip holds more than {count:,} files", count=MOST_LISTED))
    members = [(_path_of(info), info) for info in archive.infolist() if not stat.S_ISLNK(info.external_attr >> 16)]
    return ZipNode(archive, "", [(f"/{path}", info) for path, info in members])


def _path_of(info: zipfile.ZipInfo) -> str:
    """`zipfile` takes a name that is not marked as UTF-8 for code page 437, which keeps its bytes."""
    name = info.filename if info.flag_bits & _NAMES_IN_UTF_8 else decode_name(info.filename.encode("cp437", "replace"))
    path = unicodedata.normalize("NFC", name.replace("\\", "/"))
    parts = path.split("/")
    if path.startswith("/") or _DRIVE.match(path) or ".." in parts:
        raise InputError(phrase("its zip has a file that would land outside its folder: {name}", name=quoted(name)))
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
        raise InputError(phrase("its zip is packed by an unusual method; use the ordinary one, Deflate"))
    return "/".join(part for part in parts if part != ".").replace(":", "_")  # Windows allows no colon in a name
