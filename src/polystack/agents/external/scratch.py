"""Folders in which someone's files are built and run, so that the originals stay as they are."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from polystack.agents.external.sandbox import in_sandbox
from polystack.errors import InputError
from polystack.files import reason_of

MOST_WRITTEN_MB = 256


class ScratchFolder:
    """A temporary folder. It goes at `close`, or once nothing refers to it."""

    def __init__(self, origin: Path) -> None:
        """`origin` is the folder that the files come from, where other people's may be."""
        self._origin = origin
        self.root = Path(tempfile.mkdtemp(prefix="polystack-")).resolve()
        self.close = weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self.start = self.root  # where commands run

    def copy(self) -> "ScratchFolder":
        twin = ScratchFolder(self._origin)
        try:
            shutil.copytree(self.root, twin.root, symlinks=True, dirs_exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make a scratch copy in {twin.root}: {reason_of(error):.200}") from None
        twin.start = twin.root / self.start.relative_to(self.root)
        return twin

    def command_for(self, command: Sequence[str], sandbox: bool) -> list[str]:
        return in_sandbox(command, self.root, self.start, [self._origin]) if sandbox else list(command)

    @property
    def is_overfull(self) -> bool:
        size = 0
        for folder, _, names in os.walk(self.root):
            for name in names:
                with suppress(OSError):
                    size += Path(folder, name).lstat().st_size
        return size > MOST_WRITTEN_MB << 20
