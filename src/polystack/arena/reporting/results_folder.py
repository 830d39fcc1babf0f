"""Writing the files beside a store. What someone else has put or changed there is kept."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from polystack.errors import InputError
from polystack.files import digest_of_file, make_folder, reason_of
from polystack.ledger import Ledger
from polystack.saving import FileKind, free_name, saving
from polystack.text import printable

REPORT = "report.html"
MARKS = "marks.csv"
PAGES = "feedback"
REPLAYS = "replays"

_RESULT = FileKind("a result")
_EARLIER = "earlier"
_TABLES = [MARKS, "comparison.json", "ranking.csv", "pairs.csv", "duels.csv", "games.csv"]
_OUTPUTS = [*_TABLES, f"{PAGES}/*.html", f"{REPLAYS}/**/w*.json", REPORT]

_log = logging.getLogger("polystack")


@dataclass
class ResultsFolder:
    path: Path
    ledger: Ledger
    written: dict[str, Path] = field(default_factory=dict)  # where each file of this run went, by its usual name

    @contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """If the file with this relative name must be kept, the new one gets another beside it."""
        usual = self.path / name
        make_folder(usual.parent)
        path = self.written[name] = free_name(usual, _RESULT, self.ledger)
        if path != usual:
            _log.warning(
                "%s was edited or is not polystack's, so it is kept; the new one is %s",
                printable(str(usual)),
                printable(path.name),
            )
        with saving(path, _RESULT, ledger=self.ledger) as file:
            yield file

    def write(self, name: str, contents: str | bytes) -> Path:
        """A file that has these contents already is left as it is, whoever wrote it."""
        data = contents.encode(errors="replace") if isinstance(contents, str) else contents
        digest = hashlib.sha256(data).hexdigest()
        if digest_of_file(self.path / name) == digest:
            self.written[name] = self.path / name
            if not self.ledger.is_as_written(self.path / name):
                self.ledger.note(self.path / name, _RESULT.name, digest)
        else:
            with self.writing(name) as file:
                file.write(data)
        return self.written[name]

    def name_given(self, name: str) -> str:
        """The relative name under which this run wrote the file that usually has this one."""
        return self.written[name].relative_to(self.path).as_posix()

    def remove_outdated(self) -> None:
        """Remove the files that only an earlier run wrote, such as the page of an entrant that has left."""
        current = set(self.written.values())
        for path in self.ledger.paths():
            if path not in current and self.ledger.is_as_written(path):
                with suppress(OSError):
                    path.unlink()
                    self.ledger.forget(path)
                    self._remove_empty_folders(path)

    def _remove_empty_folders(self, removed: Path) -> None:
        for folder in removed.relative_to(self.path).parents[:-1]:
            with suppress(OSError):  # the folder is not empty
                (self.path / folder).rmdir()

    def migrate(self) -> None:
        """Move aside the results of a store that predates the ledger.

        Its report was written last, so a newer file has been edited, and stays. The others are moved rather than
        replaced, since copying a folder can change its dates.
        """
        try:
            written_at = (self.path / REPORT).stat().st_mtime_ns
        except OSError:
            return
        try:
            for path in [path for pattern in _OUTPUTS for path in self.path.glob(pattern)]:
                aside = self.path / _EARLIER / path.relative_to(self.path)
                if path.stat().st_mtime_ns <= written_at and not aside.exists():
                    make_folder(aside.parent)
                    path.rename(aside)
                    self._remove_empty_folders(path)
        except OSError as error:
            raise InputError(f"cannot move the earlier results in {self.path}: {reason_of(error)}") from None
        _log.warning("the earlier report, marks and feedback are now in %s", printable(str(self.path / _EARLIER)))
