"""Running work on a pool of local threads, or on the threads of a Dask cluster.

A piece of work is a module-level function that takes a `Slot` and its own arguments. It calls `slot.check()` every
so often, which is how it is stopped. Threads suffice because kernels release the interpreter lock; work that runs
a user's code keeps a process for it in its slot (see `arena.hosting.host`).
"""

import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, Protocol, Self, TypeVar, cast

from polystack.game.rules import whole_number

MAX_WORKERS = 1024


class Closeable(Protocol):
    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Closeable)
Result = TypeVar("Result")


class Slot:
    """What one thread of an executor offers to the work that it runs."""

    def __init__(self, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self._is_cancelled = is_cancelled
        self._kept: tuple[Hashable, Closeable] | None = None

    def check(self, *_: int) -> None:
        """Raise if the work is no longer wanted. It can serve as the `progress` of `play_seeds`."""
        if self._is_cancelled():
            raise CancelledError

    def keep(self, key: Hashable, build: Callable[[], Kept]) -> Kept:
        """Something costly that the next work can use again. A slot keeps one, and closes it when the key changes."""
        if self._kept is None or self._kept[0] != key:
            self.close()
            self._kept = key, build()
        return cast(Kept, self._kept[1])

    def close(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            kept[1].close()


class Executor(ABC):
    """Use it in a `with` block, from one thread. Leaving the block stops whatever still runs."""

    def __init__(self) -> None:
        self._tags: dict[Any, Any] = {}  # by future
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()

    @property
    @abstractmethod
    def slots(self) -> int:
        """How much work runs at once."""

    @property
    def pending(self) -> int:
        """How much work has been submitted and not yet collected."""
        return len(self._tags)

    def submit(self, tag: Any, work: Callable[..., Any], *arguments: Any) -> None:
        """Start `work(slot, *arguments)`. `collect` gives its result with the tag."""
        future = self._start(work, arguments)
        self._tags[future] = tag
        future.add_done_callback(self._done.put)

    def collect(self, seconds: float = 0.2) -> list[tuple[Any, Any]]:
        """The (tag, result) of all finished work, after waiting up to `seconds` for some. Its errors are raised."""
        try:
            futures = [self._done.get(timeout=seconds)]
        except queue.Empty:
            return []
        futures += [self._done.get() for _ in range(self._done.qsize())]
        return [(self._tags.pop(future), self._result(future)) for future in futures]

    def map(
        self, work: Callable[[Slot, Any], Result], items: Iterable[Any], waiting: Callable[[], None] = lambda: None
    ) -> list[Result]:
        """`work(slot, item)` for each item, in order. `waiting` is called several times a second, and may raise."""
        for index, item in enumerate(items):
            self.submit(index, work, item)
        results: dict[int, Result] = {}
        while self.pending:
            results.update(self.collect())
            waiting()
        return [results[index] for index in range(len(results))]

    @abstractmethod
    def _start(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any: ...

    def _result(self, future: Any) -> Any:
        return future.result()

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LocalExecutor(Executor):
    def __init__(self, workers: int) -> None:
        super().__init__()
        self._workers = workers
        self._pool = ThreadPoolExecutor(workers, "polystack")
        self._stopping = threading.Event()
        self._slots: dict[int, Slot] = {}  # by thread

    @property
    def slots(self) -> int:
        return self._workers

    def _start(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return self._pool.submit(self._run, work, arguments)

    def _run(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return work(self._slots.setdefault(threading.get_ident(), Slot(self._stopping.is_set)), *arguments)

    def close(self) -> None:
        self._stopping.set()
        try:
            self._pool.shutdown(cancel_futures=True)
        finally:
            for slot in list(self._slots.values()):
                slot.close()


class InlineExecutor(Executor):
    """Does the work at once, in the caller's thread: for objects that need not be safe to share or to copy."""

    @property
    def slots(self) -> int:
        return 1

    def _start(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        future: Future[Any] = Future()
        future.set_result(work(Slot(), *arguments))
        return future

    def close(self) -> None:
        pass


def open_executor(workers: int | None = None, scheduler: str | None = None) -> Executor:
    """The Dask cluster at the address `scheduler`, or else a local pool, by default with a thread for each core."""
    if scheduler is not None:
        from polystack.arena.cluster import ClusterExecutor

        return ClusterExecutor(scheduler)
    if workers is None:
        return LocalExecutor(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    return LocalExecutor(whole_number("workers", workers, 1, MAX_WORKERS))
