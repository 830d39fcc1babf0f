"""A program's dialogue as a text file. Each line starts with > (sent), < (received), ! (standard error) or #."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from polystack.agents.base import Agent
from polystack.files import write_atomically
from polystack.text import printable


@contextmanager
def saving_dialogue(path: Path, agent: Agent) -> Iterator[Callable[[str], None]]:
    """Save what is said within the block, even if Ctrl-C ends it. Yields a way to add a comment."""
    with write_atomically(path, keep_interrupted=True) as file:

        def write(mark: str, text: str) -> None:
            for line in text.expandtabs().splitlines() or [""]:
                file.write(f"{mark} {printable(line)}\n".encode())

        agent.dialogue_listener = write
        try:
            yield partial(write, "#")
        finally:
            agent.dialogue_listener = None
