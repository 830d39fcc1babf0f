import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from support import INTERRUPTIBLE


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test works in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def start():
    """Start `python -m MODULE ...`. Whatever is left of it is killed after the test."""
    started = []

    def start(module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | INTERRUPTIBLE | options
        started.append(psutil.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.Error):
            process.kill()
        process.communicate()


@pytest.fixture
def stored(here):
    """The rows of a folder's `results` view, or none before there is one."""

    def stored(folder, columns="*"):
        address = (here / folder / "results.sqlite").as_uri() + "?mode=rw"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute(f"SELECT {columns} FROM results ORDER BY agent, width, seed").fetchall()
        return []

    return stored
