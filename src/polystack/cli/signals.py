"""Ending on a signal. SIGTERM, SIGHUP and Ctrl-Break act like Ctrl-C, so that programs are stopped and files finished."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_INTERRUPTED = 128 + signal.SIGINT


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn the signals into `KeyboardInterrupt`, and that into an exit with 128 plus the signal's number."""
    received: list[signal.Signals] = []
    usual_hook = sys.unraisablehook

    def interrupt(number: int, _: object) -> None:
        received.append(signal.Signals(number))
        raise KeyboardInterrupt

    def interrupt_again(lost: Any) -> None:
        """The compiler calls back into Python from C, where an exception cannot be raised."""
        if received and lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main, [received[0]]).start()
        elif not received:
            usual_hook(lost)

    heeded = [number for number in _SIGNALS if signal.getsignal(number) is not signal.SIG_IGN]  # as under nohup
    usual = {number: signal.signal(number, interrupt) for number in heeded}
    sys.unraisablehook = interrupt_again
    try:
        yield
    except SystemExit as leaving:
        if received and leaving.code == _INTERRUPTED:
            sys.exit(128 + received[0])
        raise
    except (KeyboardInterrupt, Exception):  # an interrupted import or compilation fails in ways of its own
        if received:
            sys.exit(128 + received[0])
        raise
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in usual.items():
            signal.signal(number, handler)
