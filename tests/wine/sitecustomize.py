"""Makes Wine 8 behave as Windows does, for the tests. docs/install.md tells how to use it."""

import time

import psutil


def coarse_time():
    """Dask's clock waits for several readings within one tick."""
    return time.time_ns() // 15_625_000 / 64


def cpu_times(process):
    """For any process, Wine gives the caller's own times. Those of its threads are right."""
    threads = process.threads()
    return sum(thread.user_time for thread in threads), sum(thread.system_time for thread in threads), 0.0, 0.0


time.time = coarse_time
psutil.Process.cpu_times = cpu_times
