"""A process and its descendants: their memory, and killing them."""

import threading
from contextlib import suppress

import psutil


class ProcessTree:
    """It remembers the descendants that it has seen, since one whose parent has ended can no longer be found."""

    def __init__(self, pid: int) -> None:
        self._counting = threading.RLock()  # or else an older count could replace a newer one
        self._members: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._root = psutil.Process(pid)
            self._members = {self._root}

    def recount(self) -> None:
        """This reads the whole process table."""
        with self._counting:
            members = {member for member in self._members if member.is_running()}
            if members:
                with suppress(psutil.Error):
                    members.update(self._root.children(recursive=True))
            self._members = members

    def memory_beyond(self, limit: int) -> int | None:
        """The bytes in use if they exceed the limit. Pages that the members share count once."""
        used = self._sum(shares_once=False)
        if used > limit and len(self._members) > 1:  # telling shared pages apart is slow, so only now
            used = self._sum(shares_once=True)
        return used if used > limit else None

    def _sum(self, shares_once: bool) -> int:
        private, largest_shared = 0, 0
        for member in self._members:
            with suppress(psutil.Error):
                resident = member.memory_info().rss
                own = _unshared_bytes(member, resident) if shares_once else resident
                private, largest_shared = private + own, max(largest_shared, resident - own)
        return private + largest_shared

    def kill(self) -> None:
        for member in self._members:
            with suppress(psutil.Error):
                member.kill()


def _unshared_bytes(process: psutil.Process, resident: int) -> int:
    try:
        return min(resident, int(process.memory_full_info().uss))
    except (psutil.AccessDenied, OSError):  # macOS tells this only to root, and Wine to no one
        return resident
