"""From a project, and one way to start it, to a command that runs in a copy of its files."""

import re
from dataclasses import replace

from polystack.agents.external.prepared import Prepared
from polystack.agents.external.processes.commands import describe_status
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.processes.process import Process
from polystack.agents.external.processes.scratch import ScratchFolder
from polystack.agents.external.submissions.languages import language_of
from polystack.agents.external.submissions.languages.language import Language
from polystack.agents.external.submissions.portability import make_portable
from polystack.agents.external.submissions.project import Launch, Project
from polystack.agents.identity import FILES_AND_FLAGS, Identity
from polystack.errors import AgentError, InputError
from polystack.text import phrase, printable

BUILD_SECONDS = 60.0  # of CPU time
BUILD_MEMORY_MB = 2048

_HEARD_BYTES = 1 << 20
_LOG_CHARACTERS = 8000
# How the compilers and the linker mark an error. A line of quoted source starts with a space.
_ERROR_LINE = re.compile(
    r"^(?:\S.{0,300}?[:)] )?(?:(?:fatal )?error(?: CS\d+)?:|Error:|Fatal:|undefined reference|multiple definition).*",
    re.MULTILINE,
)


class _CompilerRefusal(InputError):
    """The compiler ran to its end, and found an error."""


def _language_of(launch: Launch) -> Language:
    language = language_of(launch.main)
    assert language is not None
    return language


def digest_of(launch: Launch, project: Project) -> str:
    elsewhere = [] if launch.folder == launch.main.parent else [f"in {launch.folder}"]
    return project.digest_with([str(launch.main), *_language_of(launch).flags, *elsewhere])


def build(launch: Launch, project: Project, limits: Limits) -> Prepared:
    """Build the program in a copy of the project. Whatever keeps it from running is an `InputError`."""
    language = _language_of(launch)
    command = language.run_command(launch, project, limits)
    files = project.files.copy()
    files.start = files.root / launch.folder
    make_portable(project, files.root)
    for name, text in language.support_files().items():
        (files.start / name).write_bytes(text.encode())
    log = _first_that_builds(language.build_commands(launch, project, limits), files, limits)
    identity = Identity({FILES_AND_FLAGS: digest_of(launch, project)})
    return Prepared(files, command, identity, log, language.variables(launch, limits))


def _first_that_builds(commands: list[list[str]], files: ScratchFolder, limits: Limits) -> str:
    refusals = []
    for command in commands:
        try:
            return _run_compiler(command, files, limits)
        except _CompilerRefusal as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return ""


def _run_compiler(command: list[str], files: ScratchFolder, limits: Limits) -> str:
    """Return the start of what the compiler printed. It is asked for English, in which its errors are recognised."""
    output = bytearray()

    def hear(data: bytes) -> None:
        output.extend(data[: _HEARD_BYTES - len(output)])

    allowed = replace(limits, memory_mb=BUILD_MEMORY_MB, game_seconds=None)
    process = Process(
        command, allowed, hear, files=files, keeps_changes=True, variables={"LANGUAGE": "en"}, noun="the compiler"
    )
    try:
        process.start_clock(BUILD_SECONDS)
        status = process.run_to_end()
        problem = phrase("the compiler took more than {seconds:g} s", seconds=BUILD_SECONDS)
    except AgentError as error:
        status = None
        problem = str(error)
    finally:
        process.stop()
    log = printable("\n".join(output.decode(errors="replace").expandtabs().splitlines()).strip())
    if status == 0:
        return log[:_LOG_CHARACTERS]
    if status is None:
        raise InputError(_failure(problem, log))
    first_error = _ERROR_LINE.search(log)
    problem = first_error[0][:300] if first_error else phrase("the compiler {did}", did=describe_status(status))
    begins = first_error.start() if first_error and first_error.end() > _LOG_CHARACTERS else 0  # after many warnings
    raise _CompilerRefusal(_failure(problem, log[begins:]))


def _failure(problem: str, log: str) -> str:
    return "\n".join([phrase("it does not build: {problem}", problem=problem), log[:_LOG_CHARACTERS]]).rstrip()
