"""The one way to stop work early.

Whoever starts work runs it under `cancel_when`. The work calls `check_cancelled` several times a second, also while it
waits. Ctrl-C reaches only the main thread, and an executor passes it on to its other threads in this way.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_conditions: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("cancel_conditions", default=())


class Cancelled(BaseException):
    """The work is no longer wanted. Like `KeyboardInterrupt`, it passes through `except Exception`."""


INTERRUPTIONS = (KeyboardInterrupt, Cancelled)


@contextmanager
def cancel_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Within the block, and in this thread, `check_cancelled` raises once the condition holds."""
    token = _conditions.set((*_conditions.get(), condition))
    try:
        yield
    finally:
        _conditions.reset(token)


def check_cancelled() -> None:
    for condition in _conditions.get():
        if condition():
            raise Cancelled
