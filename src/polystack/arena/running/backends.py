"""Choosing between this machine and a cluster."""

from polystack.arena.running.executors import Executor, LocalExecutor, count_workers


def open_executor(workers: int | None = None, scheduler: str | None = None) -> Executor:
    """The Dask cluster at the address `scheduler`, or else a local pool, by default with a thread for each core."""
    if scheduler is None:
        return LocalExecutor(count_workers(workers))
    from polystack.arena.running.cluster import ClusterExecutor  # Dask is optional, and slow to import

    return ClusterExecutor(scheduler)
