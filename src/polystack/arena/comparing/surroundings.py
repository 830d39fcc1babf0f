"""Noting the files around an agent that runs where it lies, since it may read any of them."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from polystack.agents.external.submissions.clutter import left_out_of
from polystack.agents.sources.base import AgentSource
from polystack.arena.comparing.store import holds_store
from polystack.files import digest_of_file

MOST_NOTED = 1000  # files and folders within each of an agent's folders, the nearest first

_MOST_DIGESTED = 1 << 18  # bytes. A larger file is known by its size and its date.

# By a file's path: its mark, or None for one that changes while games are played, as a log does.
Snapshot = dict[str, Any]


def folders_of(source: AgentSource) -> list[Path]:
    """The folder that the agent runs in, and the folders of the files in its name."""
    home = source.folder or Path.cwd()
    named = [path.absolute() for path in source.named_paths if os.path.isfile(path)]  # noqa: PTH113 (`Path` may raise)
    scripts = [path for path in named if path.parent not in map(Path, os.get_exec_path())]
    return list(dict.fromkeys([home, *(path.parent for path in scripts)]))


def snapshot_of(folder: Path) -> Snapshot:
    """The files in a folder and below it, but for those that take this process's own output."""
    outputs = []
    for descriptor in (1, 2):
        with suppress(OSError):
            outputs.append(os.fstat(descriptor))
    snapshot: Snapshot = {}
    for path in islice(_paths_in(folder), MOST_NOTED):
        with suppress(OSError, ValueError):  # on Windows, a path on another drive has no relative form
            facts = path.stat()
            if path.is_file() and not any(os.path.samestat(facts, output) for output in outputs):
                is_small = facts.st_size <= _MOST_DIGESTED
                mark = digest_of_file(path)[:16] if is_small else f"{facts.st_size} {facts.st_mtime_ns}"
                snapshot[os.path.relpath(path)] = mark
    return snapshot


def _paths_in(top: Path) -> Iterator[Path]:
    folders = deque([top])
    while folders:
        folder = folders.popleft()
        with suppress(OSError):
            names = [path.name for path in islice(folder.iterdir(), MOST_NOTED)]
            for name in sorted(set(names) - left_out_of(names)):
                path = folder / name
                yield path
                if path.is_dir() and not path.is_symlink() and not holds_store(path):
                    folders.append(path)


def changed_files(before: Snapshot, now: Snapshot) -> list[str]:
    """The files that have changed or gone. A new file does not count, since it may be a late entrant."""
    noted = (name for name, mark in before.items() if mark is not None)
    return [name for name in noted if (now[name] != before[name] if name in now else not os.path.exists(name))]  # noqa: PTH110


def without_logs(before: Snapshot, now: Snapshot) -> Snapshot:
    """The snapshot from the end of a run, with None for each file that changed during the run."""
    return {name: mark if before.get(name) == mark else None for name, mark in now.items()}
