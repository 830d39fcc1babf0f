"""C#, with the .NET SDK's compiler where that is installed, and otherwise with Mono's, which knows only C# 7."""

import json
import re
import shutil
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.clutter import is_side_work
from polystack.agents.external.submissions.languages.language import Language, code_of
from polystack.agents.external.submissions.project import Launch, Project

_ASSEMBLY = "polystack-entry.exe"
_USINGS = "polystack-usings.cs"
_REFERENCES = "polystack-references.rsp"

_MAIN = re.compile(r"\bstatic\b[^;{}()]{1,99}\bMain\s{0,99}\(")
_HEADING = re.compile(r"^[ \t]*(?:#.*|(?:global[ \t]+)?using[ \t]+(?:static[ \t]+)?[\w.]+[ \t]*[;=].*)", re.MULTILINE)
_DECLARATION = re.compile(r"\[|(?:\w+\s+){0,4}(?:namespace|class|struct|record|interface|enum|delegate)\s")
_IMPLICIT_USINGS = ("", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks")  # after "System"


class _Sdk(NamedTuple):
    dotnet: Path
    compiler: Path
    libraries: Path  # in a folder named as net8.0 is


class CSharp(Language):
    name = "C#"
    endings = (".cs",)
    usual_flags = ("-optimize+",)
    tools = ("dotnet", "mcs")

    def mains(self, project: Project) -> list[PurePosixPath]:
        return [path for path, text in self._own_texts(project).items() if _is_a_program(text)]

    def _own_texts(self, project: Project) -> dict[PurePosixPath, str]:
        """Visual Studio writes source files of its own into `obj`."""
        return {path: text for path, text in project.texts_with(self.endings).items() if "obj" not in path.parts}

    def support_files(self) -> dict[str, str]:
        """They stand for what a project file would tell the SDK."""
        if not (sdk := _find_sdk()):
            return {}
        framework = {"name": "Microsoft.NETCore.App", "version": sdk.libraries.name.removeprefix("net") + ".0"}
        settings = {"System.Globalization.Invariant": True, "System.GC.Concurrent": False}
        options = {"framework": framework, "rollForward": "Major", "configProperties": settings}
        return {
            _USINGS: "".join(f"global using System{name};\n" for name in _IMPLICIT_USINGS),
            _REFERENCES: "".join(f'-r:"{path}"\n' for path in sorted(sdk.libraries.glob("*.dll"))),
            "polystack-entry.runtimeconfig.json": json.dumps({"runtimeOptions": options}),
        }

    def build_commands(self, launch: Launch, project: Project, limits: Limits) -> list[list[str]]:
        """Build the main file with those that are no programs, and then alone, in case one is a stray draft."""
        if sdk := _find_sdk():
            command = [
                str(sdk.dotnet),
                str(sdk.compiler),
                "-nologo",
                "-nullable:annotations",
                f"@{_REFERENCES}",
                _USINGS,
            ]
            command.append("-preferreduilang:en")
        else:
            command = [self._tool("mcs", or_else="dotnet")]
        alone = [*command, "-codepage:65001", *self.flags, f"-out:{_ASSEMBLY}", launch.path_to(launch.main)]
        texts = self._own_texts(project)
        parts = [
            path for path in texts if path != launch.main and not (_is_a_program(texts[path]) or is_side_work(path))
        ]
        return [[*alone, *map(launch.path_to, parts)], alone] if parts else [alone]

    def run_command(self, launch: Launch, project: Project, limits: Limits) -> list[str]:
        sdk = _find_sdk()
        return [str(sdk.dotnet) if sdk else self._tool("mono", or_else="dotnet"), _ASSEMBLY]


def _is_a_program(text: str) -> bool:
    """It has a `Main`, or it starts with statements."""
    code = code_of(text)
    start = _HEADING.sub("", code).lstrip()
    return bool(_MAIN.search(code) or (start and not _DECLARATION.match(start)))


def _find_sdk() -> _Sdk | None:
    """The newest. A `dotnet` without one can only run programs."""
    if not (found := shutil.which("dotnet")):
        return None
    root = Path(found).resolve().parent
    compilers = sorted(root.glob("sdk/*/Roslyn/bincore/csc.dll"), key=_numbers_in)
    libraries = sorted(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*"), key=_numbers_in)
    return _Sdk(Path(found).absolute(), compilers[-1], libraries[-1]) if compilers and libraries else None


def _numbers_in(path: Path) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", str(path))]
