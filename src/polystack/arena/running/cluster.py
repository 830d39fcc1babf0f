"""The executor for Dask distributed. The scheduler runs the work of a lost worker again.

Telling that work is cancelled takes a private part of Dask, a worker's `state`. So `pyproject.toml` bounds Dask's version,
and `tests/compare/test_cluster.py` covers it.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from polystack.arena.running.executors import Executor, Slot
from polystack.cancellation import Cancelled, cancel_when
from polystack.errors import InputError

try:
    import distributed
except ImportError:
    raise InputError("a scheduler needs Dask: install polystack with its extra, as polystack[cluster]") from None

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2

_client_log = logging.getLogger("distributed.client")

_slots: dict[int, Slot] = {}  # on a worker, by thread
_busy: set[int] = set()
_guard = threading.Lock()


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Filters Dask's tracebacks out of its log, since a lost scheduler gets a message of ours."""
    return not record.exc_info


def _is_cancelled() -> bool:
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def _run(work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    thread = threading.get_ident()
    with _guard:
        _busy.add(thread)
        slot = _slots.setdefault(thread, Slot())
    try:
        with slot.in_use(), cancel_when(_is_cancelled):
            return work(*arguments)
    except Cancelled:
        slot.close()
        raise distributed.Reschedule from None  # Dask drops this quietly, unless the work is wanted again
    finally:
        _busy.discard(thread)


def _close_idle_slots() -> None:
    with _guard:
        idle = [_slots.pop(thread) for thread in set(_slots) - _busy]
    for slot in idle:
        slot.close()


class ClusterExecutor(Executor):
    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address
        self._threads = -1
        self._counted = -float(_RECOUNT_SECONDS)
        _client_log.addFilter(_has_no_traceback)
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    @property
    def slots(self) -> int:
        """Workers may come and go, so they are counted again every few seconds."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception:
                raise self._lost() from None
            if self._threads and not threads:
                logging.getLogger("polystack").warning("the scheduler has no workers; waiting for one to join")
            self._threads = threads
            self._counted = time.monotonic()
        return max(self._threads, 1)

    def start(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._client.submit(_run, work, arguments, key=f"polystack-{secrets.token_hex(12)}")
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost() from None

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except distributed.KilledWorker:
            raise InputError("Dask's workers died again and again on the same work; their logs tell why") from None
        except (CancelledError, OSError):
            raise self._lost() from None
        except ImportError as error:
            raise InputError(f"install this release of polystack on the scheduler and every worker: {error}") from None

    def _lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}")

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone
            if self._client.status == "running":
                self._client.sync(self._client.run, _close_idle_slots, on_error="ignore", callback_timeout=0.5)
        with suppress(Exception):
            self._client.close(timeout=1)
        _client_log.removeFilter(_has_no_traceback)
