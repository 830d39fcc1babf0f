"""A process and its descendants: their memory and CPU time, and killing them."""

import threading
from contextlib import suppress

import psutil


class ProcessTree:
    """It remembers the descendants that it has seen, since one whose parent has ended can no longer be found."""

    def __init__(self, pid: int) -> None:
        self._counting = threading.RLock()  # or else an older count could replace a newer one
        self._members: set[psutil.Process] = set()
        self._cpu_seconds = 0.0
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

    def cpu_seconds(self) -> float:
        """A member's count takes in the children that it has waited for. The sum never goes back."""
        seconds = 0.0
        for member in self._members:
            with suppress(psutil.Error):
                if member.is_running():  # or else its number may be another process's by now
                    seconds += sum(member.cpu_times()[:4])
        self._cpu_seconds = max(self._cpu_seconds, seconds)
        return self._cpu_seconds

    def memory(self, limit: int) -> int:
        """The bytes in use. Telling shared pages apart is slow, so they count once only where the limit is at stake."""
        used = self._sum(shares_once=False)
        return self._sum(shares_once=True) if used > limit and len(self._members) > 1 else used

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
