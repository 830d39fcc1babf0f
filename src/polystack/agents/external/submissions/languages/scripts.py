"""Python and JavaScript, which need no build. Any of their files could be the program."""

import os
import re
import sys
from pathlib import PurePosixPath

from polystack.agents.external.processes.commands import FOLDER_NAME, stack_mb_for
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.languages.language import Language
from polystack.agents.external.submissions.project import Launch, Project
from polystack.errors import InputError
from polystack.text import phrase

_IMPORT_LINE = re.compile(r"^[ \t]*(?:import|from)\b.*", re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\.+)", re.MULTILINE)
_ACTS_AS_A_PROGRAM = re.compile(r"\binput\b|stdin|\bopen\(0|__main__")
_MOVE_FUNCTION = re.compile(r"^def (\w+)\(board\b", re.MULTILINE)

_REQUIRED_NAME = re.compile(r"""/([\w -]{1,99})(?:\.[cm]?js)?['"]""")
_READS_INPUT = re.compile(r"stdin|require\.main|\(0\b")


class Python(Language):
    name = "Python"
    endings = (".py", ".pyw")

    def mains(self, project: Project) -> list[PurePosixPath]:
        """All but the modules that another file imports and that do nothing by themselves."""
        texts = project.texts_with(self.endings)
        import_lines = " ".join(line for text in texts.values() for line in _IMPORT_LINE.findall(text))
        modules = {"__init__", *re.findall(r"\w+", import_lines)}
        return [path for path, text in texts.items() if path.stem not in modules or _ACTS_AS_A_PROGRAM.search(text)]

    def run_command(self, launch: Launch, project: Project, limits: Limits) -> list[str]:
        text = project.sources[launch.main].text
        function = _MOVE_FUNCTION.search(text)
        if function and not _ACTS_AS_A_PROGRAM.search(text):
            example = f"{launch.main.name}:{function[1]}"
            raise InputError(
                phrase(
                    "it reads no input, so it is no program; name the function too, as in {example}", example=example
                )
            )
        module = _module_name(launch.main, project)
        return [sys.executable, *self.flags, *(["-m", module] if module else [launch.path_to(launch.main)])]

    def variables(self, launch: Launch, limits: Limits) -> dict[str, str]:
        """PyCharm lets a file import from the project's top, so here it can from every folder above it."""
        folders = [launch.path_to(folder) for folder in launch.main.parents]
        above_the_project = os.path.join(folders[-1], os.pardir)  # noqa: PTH118 (`Path` would drop the dot)
        users_own = None if limits.sandbox else os.environ.get("PYTHONPATH")
        return {"PYTHONPATH": os.pathsep.join(filter(None, [*folders, users_own, above_the_project]))}


def _module_name(main: PurePosixPath, project: Project) -> str | None:
    """The module's name, if the file has relative imports and so must run as part of its package."""
    levels = max(map(len, _RELATIVE_IMPORT.findall(project.sources[main].text)), default=0)
    if not levels:
        return None
    folders = list(main.parents)
    while levels < len(folders) and folders[levels] / "__init__.py" in project.sources:
        levels += 1
    return ".".join([FOLDER_NAME, *main.with_suffix("").parts][-levels - 1 :])


class JavaScript(Language):
    name = "JavaScript"
    endings = (".js", ".mjs", ".cjs")
    tools = ("node", "nodejs")

    def mains(self, project: Project) -> list[PurePosixPath]:
        texts = project.texts_with(self.endings)
        modules = {name.lower() for text in texts.values() for name in _REQUIRED_NAME.findall(text)}
        return [path for path, text in texts.items() if path.stem.lower() not in modules or _READS_INPUT.search(text)]

    def run_command(self, launch: Launch, project: Project, limits: Limits) -> list[str]:
        """Node must be told of the stack that it has, which outside Linux is not polystack's to set."""
        stack = [f"--stack-size={stack_mb_for(limits.memory_mb) * 1000}"] if sys.platform == "linux" else []
        return [self._tool(*self.tools), *stack, *self.flags, launch.path_to(launch.main)]
