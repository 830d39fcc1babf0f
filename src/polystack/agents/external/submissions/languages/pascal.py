"""Free Pascal, as its own editor, Lazarus and Delphi save it."""

import re
from pathlib import PurePath, PurePosixPath

from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.clutter import is_side_work
from polystack.agents.external.submissions.languages.language import BINARY, Language
from polystack.agents.external.submissions.project import Launch, Project

_UNIT = re.compile(r"^[ \t]*unit\s", re.IGNORECASE | re.MULTILINE)
_MODES = {".lpr": ["-Mobjfpc", "-Sh"], ".dpr": ["-Mdelphi"]}  # which those editors keep in their project files


class Pascal(Language):
    name = "Pascal"
    endings = (".pas", ".pp", ".lpr", ".dpr")
    usual_flags = ("-O2",)
    tools = ("fpc",)

    def mains(self, project: Project) -> list[PurePosixPath]:
        return [path for path, text in project.texts_with(self.endings).items() if not _UNIT.search(text)]

    def proper_name(self, path: PurePath, text: str) -> str:
        """The compiler finds a unit in lower case however `uses` spells it."""
        name = super().proper_name(path, text)
        return name.lower() if _UNIT.search(text) else name

    def build_commands(self, launch: Launch, project: Project, limits: Limits) -> list[list[str]]:
        """-B compiles the units afresh, whatever compiled ones came with them."""
        units = [path for path in project.texts_with(self.endings) if not is_side_work(path)]
        folders = dict.fromkeys(path.parent for path in sorted(units, key=launch.distance_to))
        options = [f"-Fu{launch.path_to(folder)}" for folder in folders]
        options += [*_MODES.get(launch.main.suffix, []), *self.flags]
        return [[self._tool("fpc"), "-l-", "-v0ew", "-B", *options, "-FE.", f"-o{BINARY}", launch.path_to(launch.main)]]
