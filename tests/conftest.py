import io
import json
import logging
import os
import signal
import sys
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from polystack.cli.main import main

# Seeded, and with no deadline, since the first example may have to compile a kernel.
settings.register_profile(
    "polystack", deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("polystack")

# What a command prints must not depend on which test happens to compile a kernel first.
os.environ["POLYSTACK_QUIET"] = "1"
# The tests keep every core busy already, and NumPy's idle threads would spin in each child process.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A run that was started in the background inherits an ignored Ctrl-C, and would pass that on to the commands it tests.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--sampled", action="store_true", help="leave out the cases that the marker `costly` names")


def pytest_collection_modifyitems(config, items):
    seen = Counter()

    def is_in_the_sample(item):
        if not (mark := item.get_closest_marker("costly")):
            return True
        seen[item.function] += 1
        return "every" in mark.kwargs and (seen[item.function] - 1) % mark.kwargs["every"] == 0

    if config.getoption("sampled"):
        items[:] = filter(is_in_the_sample, items)


@pytest.fixture(scope="session", autouse=True)
def own_ledger(tmp_path_factory):
    """Files that earlier runs of the tests wrote must not count as polystack's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run a `polystack` command in this process: `cli("play", "--games", 3)`."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        notices, logger = logging.StreamHandler(sys.stderr), logging.getLogger("polystack")
        logger.addHandler(notices)
        try:
            with pytest.raises(SystemExit) as leaving:
                main([str(argument) for argument in arguments])
        finally:
            logger.removeHandler(notices)
        return Run(leaving.value.code or 0, *capfd.readouterr())

    return run
