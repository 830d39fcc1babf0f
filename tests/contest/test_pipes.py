"""Both ways to talk to a child. Outside Windows, no other test has the one with threads."""

import subprocess

import pytest
from support import BARE_PYTHON

from polystack.agents.external.processes.pipes import STDERR, STDOUT, Pipes, ThreadedPipes

ECHO = """
import sys
while data := sys.stdin.buffer.read1():
    sys.stdout.buffer.write(data)
    sys.stderr.buffer.write(data)
"""


@pytest.mark.parametrize("kind", dict.fromkeys([Pipes, ThreadedPipes]))
def test_more_than_the_pipes_hold_goes_in_and_comes_out(kind):
    pipe = subprocess.PIPE
    child = subprocess.Popen([*BARE_PYTHON, "-c", ECHO], stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
    pipes = kind(child)
    assert pipes.receive(0.01) is None and not pipes.backlog
    sent = bytes(range(256)) * 20_000
    pipes.send(sent)
    assert pipes.is_backed_up
    pipes.close_input()
    heard, ended = {STDOUT: b"", STDERR: b""}, set()
    while len(ended) < 2:
        if chunk := pipes.receive(1):
            heard[chunk[0]] += chunk[1]
            ended |= set() if chunk[1] else {chunk[0]}
    pipes.close()
    assert (child.wait(), heard[STDOUT] == sent, len(heard[STDERR])) == (0, True, len(sent))
    assert not pipes.is_backed_up
