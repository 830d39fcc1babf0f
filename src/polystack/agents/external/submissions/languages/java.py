"""Java, as single files or as the projects of IntelliJ, Eclipse, NetBeans, BlueJ, Maven and Gradle."""

import os
import re
from pathlib import PurePath, PurePosixPath
from typing import NamedTuple

from polystack.agents.external.processes.commands import stack_mb_for
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.languages.language import Language, code_of
from polystack.agents.external.submissions.project import Launch, Project

_CLASSES = "polystack-classes"
_MAIN = r"\bvoid\s{1,99}main\s{0,99}\("
_LANDMARK = re.compile(rf"[{{}}]|\bpublic\b|\b(?:class|interface|enum|record)\s{{1,99}}(\w+)|{_MAIN}")
_PACKAGE = re.compile(r"\bpackage\s{1,99}([\w.]{1,999})\s{0,99};")


class _JavaType(NamedTuple):
    name: str
    is_public: bool
    has_main: bool = False


class Java(Language):
    name = "Java"
    endings = (".java",)
    tools = ("javac",)

    def mains(self, project: Project) -> list[PurePosixPath]:
        return [path for path, text in project.texts_with(self.endings).items() if re.search(_MAIN, code_of(text))]

    def proper_name(self, path: PurePath, text: str) -> str:
        """A file that was renamed after its author must be named after its public class again."""
        public = [each.name for each in _outermost_types(text) if each.is_public]
        return f"{public[0]}.java" if public else super().proper_name(path, text)

    def build_commands(self, launch: Launch, project: Project, limits: Limits) -> list[list[str]]:
        """Without -proc:none, the compiler would run code that came with the submission."""
        options = ["-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8", *self.flags]
        options += ["-cp", _class_path(launch, project), "-sourcepath", _CLASSES, "-d", _CLASSES]
        files = [launch.path_to(path) for path in _files_used(launch, project.texts_with(self.endings))]
        return [[self._tool("javac"), *options, *files]]

    def run_command(self, launch: Launch, project: Project, limits: Limits) -> list[str]:
        """Java lets garbage grow to fill its heap, so the heap must fit well within the memory limit."""
        text = project.sources[launch.main].text
        name = next((each.name for each in _outermost_types(text) if each.has_main), launch.main.stem)
        heap_mb = max(16, min(limits.memory_mb, 1 << 16) * 2 // 3)
        options = [f"-Xmx{heap_mb}m", f"-Xss{stack_mb_for(limits.memory_mb)}m", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        return [self._tool("java"), *options, "-cp", _class_path(launch, project), _package_of(text) + name]


def _package_of(text: str) -> str:
    """The file's package with a dot after it, or nothing if it has no package."""
    package = _PACKAGE.search(code_of(text))
    return f"{package[1]}." if package else ""


def _class_path(launch: Launch, project: Project) -> str:
    """The classes, the jars that came with them, and the folders in which `getResource` may look for data."""
    jars = [name for name in project.names if name.suffix == ".jar"]
    resources = [folder for name in project.names for folder in name.parents if folder.name == "resources"]
    places = dict.fromkeys([*jars, *resources, *launch.main.parents])
    return os.pathsep.join([_CLASSES, *map(launch.path_to, places)])


def _files_used(launch: Launch, texts: dict[PurePosixPath, str]) -> list[PurePosixPath]:
    """The main file, and those whose types it names, directly or not. So tests and drafts stay out.

    Of two files that declare the same type, the nearer counts.
    """
    homes: dict[str, dict[str, PurePosixPath]] = {}  # by a type's name, and then by its package
    for path in sorted(texts, key=lambda path: (path != launch.main, launch.distance_to(path), len(path.parts))):
        package = _package_of(texts[path])
        for each in _outermost_types(texts[path]):
            homes.setdefault(each.name, {}).setdefault(package, path)
    used = [launch.main]
    for path in used:  # the list grows as it is read
        named = homes.keys() & set(re.findall(r"\w+", code_of(texts[path])))
        used += sorted({home for name in named for home in homes[name].values()} - set(used))
    return used


def _outermost_types(text: str) -> list[_JavaType]:
    types: list[_JavaType] = []
    depth = 0
    is_public = False
    for landmark in _LANDMARK.finditer(code_of(text)):
        word, type_name = landmark.group(0, 1)
        if word in "{}":
            depth += 1 if word == "{" else -1
            is_public = False
        elif word == "public":
            is_public = True
        elif type_name and depth == 0:
            types.append(_JavaType(type_name, is_public))
        elif not type_name and depth == 1 and types:
            types[-1] = types[-1]._replace(has_main=True)
    return types
