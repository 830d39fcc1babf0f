"""Standard output, and whether a person is looking at it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_STDOUT, _STDERR = 1, 2


def shows_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


@contextmanager
def private_stdout() -> Iterator[int]:
    """Send to standard error all that a user's code prints, from C or a child process too. Yields the real output."""
    sys.stdout.flush()
    real = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        yield real
    finally:
        sys.stdout.flush()
        os.dup2(real, _STDOUT)
        os.close(real)
