"""C and C++."""

import re
from pathlib import PurePosixPath

from polystack.agents.external.processes.commands import WINDOWS, stack_mb_for
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.clutter import is_library, is_side_work
from polystack.agents.external.submissions.languages.language import BINARY, Language, code_of
from polystack.agents.external.submissions.project import Launch, Project

HEADER_ENDINGS = (".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp")

_MAIN = re.compile(r"\bmain\s{0,99}\(")
_INCLUDE = re.compile(r'include[ \t]{0,99}"([^"\n]{1,200})"')
_MOST_HEADER_FOLDERS = 50


class C(Language):
    name = "C"
    endings: tuple[str, ...] = (".c",)
    usual_flags: tuple[str, ...] = ("-O2",)
    tools: tuple[str, ...] = ("gcc", "clang", "cc")

    def mains(self, project: Project) -> list[PurePosixPath]:
        return [path for path, text in project.texts_with(self.endings).items() if _has_main(text)]

    def build_commands(self, launch: Launch, project: Project, limits: Limits) -> list[list[str]]:
        """Build the main file with those that seem to be its parts, and then alone, in case one is a stray draft."""
        options = [*self.flags, *_header_options(launch, project), "-o", BINARY, "-lm"]
        if WINDOWS:
            options.append(f"-Wl,--stack,{stack_mb_for(limits.memory_mb) << 20}")
        command = [self._tool(*self.tools), launch.path_to(launch.main)]
        parts = [launch.path_to(path) for path in self._parts(launch, project)]
        alone = [*command, *options]
        return [[*command, *parts, *options], alone] if parts else [alone]

    def _parts(self, launch: Launch, project: Project) -> list[PurePosixPath]:
        """The other files without a `main` that nothing includes. Of several with one name, the nearest."""
        texts = project.texts_with((*self.endings, *C.endings))
        included = {re.split(r"[/\\]", name)[-1].lower() for text in texts.values() for name in _INCLUDE.findall(text)}
        nearest: dict[str, PurePosixPath] = {}
        for path in sorted(texts, key=lambda path: (launch.distance_to(path), len(path.parts))):
            is_stray = is_side_work(path) and not is_side_work(launch.main)
            if not (path == launch.main or path.name.lower() in included or is_stray or _has_main(texts[path])):
                nearest.setdefault(path.name, path)
        return list(nearest.values())


class Cpp(C):
    name = "C++"
    endings = (".cpp", ".cc", ".cxx", ".c++")
    usual_flags = ("-O2", "-std=c++17")
    tools = ("g++", "clang++", "c++")


def _has_main(text: str) -> bool:
    return "main" in text and bool(_MAIN.search(code_of(text)))


def _header_options(launch: Launch, project: Project) -> list[str]:
    """Name the headers' folders, as an editor's project would. `<time.h>` stays the system's, whatever they hold."""
    headers = [name for name in project.names if name.suffix.lower() in HEADER_ENDINGS and not is_library(name)]
    folders = dict.fromkeys(folder for name in sorted(headers, key=launch.distance_to) for folder in name.parents[:2])
    paths = [launch.path_to(folder) for folder in folders][:_MOST_HEADER_FOLDERS]
    return [word for path in paths for word in ("-iquote", path, "-idirafter", path)]
