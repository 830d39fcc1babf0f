"""The one way to spread work over threads: in the caller's own, on a local pool, or on a cluster (see `cluster`).

Work calls `check_cancelled` every so often, which is how an executor stops it. Threads suffice because kernels release
the interpreter lock, and a user's code that needs a process of its own is an agent that has one.
"""

import logging
import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol, Self, TypeVar, cast

from polystack.cancellation import Cancelled, cancel_when
from polystack.checks import whole_number
from polystack.text import count_of

MAX_WORKERS = 1024

_COLLECT_SECONDS = 0.2


class Closeable(Protocol):
    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Closeable)
Result = TypeVar("Result")


def count_workers(workers: int | None = None) -> int:
    """The number asked for, checked; by default the cores that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def warn_if_crowded(workers: int) -> None:
    """Warn of more workers than cores. That matters only to agents under time limits."""
    if workers > (cores := count_workers()):
        logging.getLogger("polystack").warning(
            "%d workers share %s. Limits are on CPU time, but a program that gets under a tenth of a core can time out",
            workers,
            count_of(cores, "core"),
        )


class Slot:
    """What one thread of an executor keeps from one piece of work to the next."""

    def __init__(self) -> None:
        self.kept: tuple[Hashable, Closeable] | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _current_slot.set(self)
        try:
            yield
        finally:
            _current_slot.reset(token)

    def close(self) -> None:
        kept = self.kept
        self.kept = None
        if kept:
            kept[1].close()


_current_slot: ContextVar[Slot] = ContextVar("slot")


def keep(key: Hashable, build: Callable[[], Kept]) -> Kept:
    """Called by work to get something costly that its thread's next work can use again, until the key changes."""
    slot = _current_slot.get()
    if slot.kept is None or slot.kept[0] != key:
        slot.close()
        slot.kept = key, build()
    return cast(Kept, slot.kept[1])


class Executor(ABC):
    """Use it in a `with` block, from one thread. Leaving the block stops whatever still runs."""

    def __init__(self) -> None:
        self._tags: dict[Any, Any] = {}  # by future
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()

    @property
    @abstractmethod
    def slots(self) -> int:
        """How much work runs at once."""

    @abstractmethod
    def start(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """The future of `work(*arguments)`."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def pending(self) -> int:
        """How much work has been submitted and not yet collected."""
        return len(self._tags)

    def submit(self, tag: Any, work: Callable[..., Any], *arguments: Any) -> None:
        """Start `work(*arguments)`. `collect` gives its result with the tag."""
        future = self.start(work, *arguments)
        self._tags[future] = tag
        future.add_done_callback(self._done.put)

    def collect(self) -> list[tuple[Any, Any]]:
        """The (tag, result) of all finished work, after a short wait for some. Its errors are raised."""
        try:
            futures = [self._done.get(timeout=_COLLECT_SECONDS)]
        except queue.Empty:
            return []
        futures += [self._done.get() for _ in range(self._done.qsize())]
        return [(self._tags.pop(future), self._result(future)) for future in futures]

    def map(
        self, work: Callable[[Any], Result], items: Iterable[Any], waiting: Callable[[], None] = lambda: None
    ) -> list[Result]:
        """`work(item)` for each item, in order. `waiting` is called several times a second, and may raise."""
        for index, item in enumerate(items):
            self.submit(index, work, item)
        results: dict[int, Result] = {}
        while self.pending:
            results.update(self.collect())
            waiting()
        return [results[index] for index in range(len(results))]

    def _result(self, future: Any) -> Any:
        return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InlineExecutor(Executor):
    """Does the work at once, in the caller's thread: for one worker, and for objects that are not safe to share."""

    slots = 1

    def __init__(self) -> None:
        super().__init__()
        self._slot = Slot()

    def start(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        with self._slot.in_use():
            future.set_result(work(*arguments))
        return future

    def close(self) -> None:
        self._slot.close()


class LocalExecutor(Executor):
    """Its threads are daemons, unlike the standard pool's, so one that is in the compiler never holds up an exit."""

    def __init__(self, workers: int) -> None:
        super().__init__()
        self._workers = workers
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._stopping = threading.Event()

    @property
    def slots(self) -> int:
        return self._workers

    def start(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, partial(work, *arguments)))
        if len(self._threads) < self._workers:
            thread = threading.Thread(target=self._serve, name="polystack", daemon=True)
            thread.start()
            self._threads.append(thread)
        return future

    def _serve(self) -> None:
        with closing(Slot()) as slot, slot.in_use(), cancel_when(self._stopping.is_set):
            while task := self._tasks.get():
                future, work = task
                if self._stopping.is_set():
                    future.cancel()
                _settle(future, work)
        self._tasks.put(None)  # so that the next thread stops too

    def stop(self) -> None:
        """Cancel all the work, without waiting for it."""
        self._stopping.set()
        self._tasks.put(None)

    def close(self) -> None:
        self.stop()
        for thread in self._threads:
            thread.join()


def _settle(future: Future[Any], work: Callable[[], Any]) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        future.set_result(work())
    except Cancelled:
        future.set_exception(CancelledError())
    except BaseException as error:
        future.set_exception(error)


def executor_for(workers: int) -> Executor:
    return InlineExecutor() if workers == 1 else LocalExecutor(workers)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Do one piece of work on a thread of its own."""
    future: Future[Result] = Future()
    threading.Thread(target=_settle, args=(future, work), daemon=True).start()
    return future
