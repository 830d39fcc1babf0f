"""The process that runs a user's agent for `arena.hosting.host`. Each line of JSON on its input gets one in answer."""

import json
import os
import select
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from polystack.errors import InputError


def main(folder: str, shared_file: str) -> None:
    _leave_a_guard()
    from polystack.arena.hosting.guest_games import Guest  # only now, so that the guard stays small

    os.chdir(folder)
    # The agent gets neither end of the conversation, whatever it prints or reads.
    with os.fdopen(os.dup(0)) as requests, os.fdopen(os.dup(1), "w") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        guest = Guest(Path(shared_file))
        print("{}", file=answers, flush=True)
        for line in requests:
            action, arguments = json.loads(line)
            try:
                answer = getattr(guest, action)(**arguments)
            except InputError as error:
                answer = {"refused": str(error)}
            print(json.dumps(answer), file=answers, flush=True)


def _leave_a_guard() -> None:
    """Fork a process that ends this one and its descendants once the host is gone, however busy the agent is."""
    if not hasattr(os, "fork"):
        return
    guest = psutil.Process()
    if os.fork():
        return
    try:
        os.closerange(1, 3)
        hang_up = select.poll()
        hang_up.register(0, select.POLLHUP)
        hang_up.poll()
        guest.suspend()
        for descendant in guest.children(recursive=True):
            if descendant.pid != os.getpid():
                with suppress(psutil.Error):
                    descendant.kill()
    finally:
        os.killpg(guest.pid, signal.SIGKILL)  # the guest leads a group of its own, and the guard is in it
