"""What every language can tell."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from pathlib import Path, PurePath, PurePosixPath

from polystack.agents.external.processes.commands import WINDOWS, split_command
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.project import Launch, Project
from polystack.errors import InputError
from polystack.text import phrase

BINARY = "polystack-entry.exe" if WINDOWS else "polystack-entry"

# Each may lack its end, so that one left open is passed over once, and not searched again from each of its characters.
_STRINGS_AND_COMMENTS = re.compile(r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|//.*|/\*(?s:.*?)(?:\*/|\Z)""")


def code_of(text: str) -> str:
    """The text of a language like C, without its strings and comments."""
    return _STRINGS_AND_COMMENTS.sub(" ", text)


def _without_txt(path: PurePath) -> PurePath:
    """Notepad saves `bot.py` as `bot.py.txt`."""
    return path.with_suffix("") if path.suffix.lower() == ".txt" else path


def ending_of(path: PurePath) -> str:
    return _without_txt(path).suffix.lower()


class Language(ABC):
    """How one language's programs are found, built and run. Its commands run in `Launch.folder`."""

    name: str
    endings: tuple[str, ...]
    usual_flags: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()  # any of which can build or run it

    @property
    def is_installed(self) -> bool:
        return not self.tools or any(map(shutil.which, self.tools))

    @property
    def flags(self) -> list[str]:
        """A variable such as POLYSTACK_JAVA_FLAGS, or POLYSTACK_CPP_FLAGS for C++, replaces `usual_flags`."""
        given = os.environ.get(f"POLYSTACK_{self.name.upper().replace('+', 'P').replace('#', 'SHARP')}_FLAGS")
        return list(self.usual_flags) if given is None else split_command(given)

    @abstractmethod
    def mains(self, project: Project) -> list[PurePosixPath]:
        """The files from which a program could start."""

    def proper_name(self, path: PurePath, text: str) -> str:
        """The name that the compiler wants the file to have."""
        return _without_txt(path).stem + ending_of(path)

    def support_files(self) -> dict[str, str]:
        """The texts that its tools need in the folder where it is built, by name."""
        return {}

    def build_commands(self, launch: Launch, project: Project, limits: Limits) -> list[list[str]]:
        """The commands that could build the program. They are tried in turn, until one succeeds."""
        return []

    def run_command(self, launch: Launch, project: Project, limits: Limits) -> list[str]:
        return [f"./{BINARY}"]

    def variables(self, launch: Launch, limits: Limits) -> dict[str, str]:
        """The variables to add to the program's environment."""
        return {}

    def _tool(self, *names: str, or_else: str = "") -> str:
        """`or_else` names another tool that would do."""
        if found := next(filter(None, map(shutil.which, names)), None):
            return str(Path(found).absolute())
        tools = " / ".join(filter(None, [*names, or_else]))
        raise InputError(
            phrase("it is in {language}, which needs {tools} on the PATH", language=self.name, tools=tools)
        )
