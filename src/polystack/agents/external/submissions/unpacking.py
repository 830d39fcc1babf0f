"""Copying a submission's files into a scratch folder, with its zips unpacked. Nothing is written outside that folder.

Each tree is listed and held to the limits before any of it is written, so one that is too large costs no copying.
"""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from polystack.agents.external.submissions.clutter import MOODLE_PREFIX, is_made_by_tools, left_out_of
from polystack.agents.external.submissions.trees import MOST_LISTED, DiskNode, Node, TooLargeError, open_zip, tree_of
from polystack.errors import InputError
from polystack.files import reason_of
from polystack.text import phrase

MOST_MB = 64
MOST_FILES = 2000  # folders count too
MOST_DEPTH = 30

_RESULT_STORE = "results.sqlite"  # a folder of results tells the seed, so it is never part of an entry

_Placed = tuple[PurePosixPath, Node]


class Unpacker:
    """Fills one folder, within the limits."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._bytes_left = MOST_MB << 20
        self._files_left = MOST_FILES
        self._names_left = MOST_LISTED
        self.modified: dict[PurePosixPath, float] = {}  # when each file was last changed, as it was handed in

    def add(self, path: Path, name: str = "") -> None:
        """Copy a file or a folder in, under this relative name."""
        try:
            self._add_tree(DiskNode(path), PurePosixPath(name))
        except OSError as error:
            raise InputError(phrase("cannot copy {file}: {reason}", file=path.name, reason=reason_of(error))) from None

    def add_zip(self, path: Path, name: str = "") -> None:
        """Unpack a zip into the folder with this relative name."""
        try:
            with open_zip(path) as archive:
                self._add_tree(tree_of(archive), PurePosixPath(name))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError, ValueError) as error:
            reason = phrase("it has a password") if "password" in str(error) else f"{error!s:.200}"
            raise InputError(phrase("cannot unpack {file}: {reason}", file=path.name, reason=reason)) from None

    def unzip_all(self) -> None:
        """Replace each zip by what it holds."""
        for name in [name for name in self.modified if name.suffix.lower() == ".zip"]:
            del self.modified[name]
            aside = (self._root / name).replace(self._root.with_name(name.name))  # it may hold a file of its own name
            self.add_zip(aside, str(name.parent))
            aside.unlink()

    def _add_tree(self, tree: Node, name: PurePosixPath) -> None:
        try:
            listing = self._within_limits(self._walk(tree, name, is_lean=False))
        except TooLargeError:
            self._names_left = MOST_LISTED
            listing = self._within_limits(self._walk(tree, name, is_lean=True))
        for placed in listing:
            self._write(*placed)

    def _walk(self, node: Node, name: PurePosixPath, is_lean: bool, is_top: bool = True) -> Iterator[_Placed]:
        """With `is_lean`, what tools have made is left out."""
        if len(name.parts) > MOST_DEPTH:
            raise TooLargeError(phrase("its folders are nested deeper than the limit of {depth}", depth=MOST_DEPTH))
        children = {child.name: child for child in node.children()} if node.is_folder else {}
        self._names_left -= len(children)
        if _RESULT_STORE in children and not is_top:
            return
        _check_one_author(children)
        yield name, node
        for child_name in sorted(children.keys() - left_out_of(children)):
            child = children[child_name]
            if not (is_lean and is_made_by_tools(child_name, child.is_folder)):
                yield from self._walk(child, name / child_name, is_lean, is_top=False)

    def _within_limits(self, walk: Iterator[_Placed]) -> list[_Placed]:
        listing = []
        size = 0
        for name, node in walk:
            listing += [(name, node)] if name.parts else []
            size += node.size
            if size > self._bytes_left or len(listing) > self._files_left or self._names_left < 0:
                raise TooLargeError(
                    phrase(
                        "it is larger than the limit of {size} MB in {count:,} files and folders",
                        size=MOST_MB,
                        count=MOST_FILES,
                    )
                )
        self._bytes_left -= size
        self._files_left -= len(listing)
        return listing

    def _write(self, name: PurePosixPath, node: Node) -> None:
        target = self._root / name
        (target if node.is_folder else target.parent).mkdir(parents=True, exist_ok=True)
        if node.is_folder:
            return
        with node.open() as source, target.open("wb") as file:
            shutil.copyfileobj(source, file)  # `zipfile` gives no more than the size that it has listed
        if node.is_executable:
            target.chmod(0o755)
        self.modified[name] = node.modified


def _check_one_author(names: dict[str, Node]) -> None:
    """Refuse a whole class's uploads, of which one pupil's program would be graded and the others' dropped."""
    uploads = {moodle["upload"] for name in names if (moodle := MOODLE_PREFIX.match(name))}
    if len(uploads) > 1:
        raise InputError("it holds the submissions of a whole class; unpack it if it is a zip, and compare that folder")
