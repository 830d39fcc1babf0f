"""How each language's files are told apart, built and run."""

import os
import re
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path, PurePath

from polystack.agents.external.commands import WINDOWS, split_command
from polystack.agents.external.limits import Limits
from polystack.errors import InputError

Texts = Mapping[Path, str]  # the source files of one language

_BINARY = "polystack-entry.exe" if WINDOWS else "polystack-entry"
_CLASSES = "polystack-classes"
_COMMENTS = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")


class Language(ABC):
    """Commands run in the folder of the main file."""

    name: str
    key: str  # POLYSTACK_<key>_FLAGS replaces `usual_flags`
    endings: tuple[str, ...]
    usual_flags: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        given = os.environ.get(f"POLYSTACK_{self.key}_FLAGS")
        return list(self.usual_flags) if given is None else split_command(given)

    @abstractmethod
    def is_main(self, path: Path, texts: Texts) -> bool:
        """Whether the program could start from this file."""

    def proper_name(self, path: Path, text: str) -> str:
        """The name that the compiler wants the file to have."""
        return path.stem + path.suffix.lower()

    def build_command(self, main: Path, texts: Texts) -> list[str] | None:
        return None

    def run_command(self, main: Path, text: str, limits: Limits) -> list[str]:
        return [f"./{_BINARY}"]

    def _tool(self, *names: str) -> str:
        if found := next(filter(None, map(shutil.which, names)), None):
            return str(Path(found).absolute())
        raise InputError(f"it is in {self.name}, which needs {' or '.join(names)} on the PATH")


def _from(main: Path, path: Path) -> str:
    """A relative path that no compiler takes for an option."""
    return os.curdir + os.sep + os.path.relpath(path, main.parent)


class C(Language):
    name, key, endings = "C", "C", (".c",)
    usual_flags: tuple[str, ...] = ("-O2",)
    compilers = ("gcc", "clang", "cc")

    def is_main(self, path: Path, texts: Texts) -> bool:
        return bool(re.search(r"\bmain\s*\(", _COMMENTS.sub("", texts[path])))

    def build_command(self, main: Path, texts: Texts) -> list[str]:
        included = {PurePath(name).name for text in texts.values() for name in re.findall(r'include\s*"(.+?)"', text)}
        parts = [path for path in texts if path.name not in included and not self.is_main(path, texts)]
        files = [_from(main, path) for path in dict.fromkeys([main, *parts])]
        return [self._tool(*self.compilers), *files, *self.flags, "-o", _BINARY, "-lm"]


class Cpp(C):
    name, key, endings = "C++", "CPP", (".cpp", ".cc", ".cxx")  # type: ignore[assignment]
    usual_flags = ("-O2", "-std=c++17")
    compilers = ("g++", "clang++", "c++")


class Pascal(Language):
    name, key, endings, usual_flags = "Pascal", "PASCAL", (".pas", ".pp", ".lpr"), ("-O2",)

    def is_main(self, path: Path, texts: Texts) -> bool:
        return not re.search(r"^\s*unit\s", texts[path], re.IGNORECASE | re.MULTILINE)

    def build_command(self, main: Path, texts: Texts) -> list[str]:
        return [self._tool("fpc"), "-l-", "-v0ew", *self.flags, f"-o{_BINARY}", _from(main, main)]


class Java(Language):
    name, key, endings = "Java", "JAVA", (".java",)

    def is_main(self, path: Path, texts: Texts) -> bool:
        return bool(re.search(r"\bvoid\s+main\s*\(", _COMMENTS.sub("", texts[path])))

    def proper_name(self, path: Path, text: str) -> str:
        """A file that was renamed after its author must be named after its public class again."""
        public = [name for name, is_public, _ in _java_types(text) if is_public]
        return f"{public[0] if public else path.stem}.java"

    def build_command(self, main: Path, texts: Texts) -> list[str]:
        files = [_from(main, path) for path in texts if path == main or not self.is_main(path, texts)]
        return [self._tool("javac"), "-J-XX:+UseSerialGC", "-encoding", "UTF-8", *self.flags, "-d", _CLASSES, *files]

    def run_command(self, main: Path, text: str, limits: Limits) -> list[str]:
        """Java lets garbage grow to fill its heap, so the heap must fit well within the memory limit."""
        name = next((name for name, _, has_main in _java_types(text) if has_main), main.stem)
        package = re.search(r"^\s*package\s+([\w.]+)\s*;", text, re.MULTILINE)
        options = [f"-Xmx{max(16, min(limits.memory_mb, 1 << 16) * 2 // 3)}m", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
        return [self._tool("java"), *options, "-cp", _CLASSES, f"{package[1]}.{name}" if package else name]


def _java_types(text: str) -> list[tuple[str, bool, bool]]:
    """Each outermost type's name, whether it is public, and whether it has a `main`."""
    code = re.sub(rf""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|{_COMMENTS.pattern}""", "", text)
    types: list[tuple[str, bool, bool]] = []
    depth, is_public = 0, False
    for word in re.finditer(r"[{}]|\bpublic\b|\b(?:class|interface|enum|record)\s+(\w+)|\bvoid\s+main\s*\(", code):
        if word[0] in "{}":
            depth, is_public = depth + (1 if word[0] == "{" else -1), False
        elif word[0] == "public":
            is_public = True
        elif word[1] and depth == 0:
            types.append((word[1], is_public, False))
        elif not word[1] and depth == 1 and types:
            types[-1] = (*types[-1][:2], True)
    return types


class Python(Language):
    name, key, endings = "Python", "PYTHON", (".py",)

    def is_main(self, path: Path, texts: Texts) -> bool:
        imports = re.compile(rf"^[ \t]*(?:import|from)\b.*\b{re.escape(path.stem)}\b", re.MULTILINE)
        is_imported = any(imports.search(text) for other, text in texts.items() if other != path)
        return not is_imported and path.stem != "__init__"

    def run_command(self, main: Path, text: str, limits: Limits) -> list[str]:
        function = re.search(r"^def (\w+)\(board\b", text, re.MULTILINE)
        if function and not re.search(r"\binput\b|stdin|\bopen\(0|__main__", text):
            raise InputError(
                f"it reads no input, so it is no program; name the function too, as in {main.name}:{function[1]}"
            )
        return [sys.executable, *self.flags, _from(main, main)]


class JavaScript(Language):
    name, key, endings = "JavaScript", "JAVASCRIPT", (".js", ".mjs", ".cjs")

    def is_main(self, path: Path, texts: Texts) -> bool:
        imports = re.compile(rf"""/{re.escape(path.stem)}(?:\.[cm]?js)?['"]""")
        return not any(imports.search(text) for other, text in texts.items() if other != path)

    def run_command(self, main: Path, text: str, limits: Limits) -> list[str]:
        return [self._tool("node", "nodejs"), *self.flags, _from(main, main)]


LANGUAGES = (C(), Cpp(), Java(), Pascal(), Python(), JavaScript())
LANGUAGE_NAMES = ", ".join(language.name for language in LANGUAGES)


def language_of(path: PurePath) -> Language | None:
    return next((language for language in LANGUAGES if path.suffix.lower() in language.endings), None)
