"""From what someone handed in to a command that runs in a copy of their files."""

import hashlib
import os
import re
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from polystack.agents.external.commands import describe_status
from polystack.agents.external.limits import Limits
from polystack.agents.external.process import Process
from polystack.agents.external.process_agent import Prepared
from polystack.agents.external.scratch import ScratchFolder
from polystack.agents.external.submissions.languages import LANGUAGE_NAMES, Language, Texts, language_of
from polystack.agents.external.submissions.unpacking import MOODLE_PREFIX, Unpacker
from polystack.agents.identity import Identity
from polystack.agents.named_files import files_named_in
from polystack.errors import AgentError, InputError
from polystack.files import parse_file, write_text
from polystack.text import printable

BUILD_SECONDS = 60.0  # of CPU time
BUILD_MEMORY_MB = 2048

_LOG_BYTES = 8000
_SOURCE_BYTES = 1 << 24
_ZIP_DEPTH = 3  # a zip in a zip in a zip
_USUAL_MAINS = ("main", "bot", "player", "solution", "program", "index")

_built: weakref.WeakValueDictionary[tuple[str, Limits], Prepared] = weakref.WeakValueDictionary()  # one for all widths
_guard = threading.Lock()


def prepare_submission(path: Path, limits: Limits) -> Prepared:
    """Of a source file, a zip or a folder. Whatever keeps it from running is an `InputError`."""
    files = ScratchFolder(path.absolute().parent)
    language, main, texts = _choose_main(files.root, _gather(path, files.root, limits.sandbox))
    digest = _digest_of(files.root, [main.relative_to(files.root).as_posix(), *language.flags])
    with _guard:
        if known := _built.get((digest, limits)):
            return known
    files.start = main.parent
    command, build = language.run_command(main, texts[main], limits), language.build_command(main, texts)
    log = _run_build(build, files, limits) if build else ""
    prepared = Prepared(files, command, Identity({"its files, or the compiler's flags,": digest}), log)
    with _guard:
        return _built.setdefault((digest, limits), prepared)


def prepare_command(command: Sequence[str], folder: Path, whole_folder: bool, identity: Identity) -> Prepared:
    """A copy of the folder, or else of those files and folders in it that the command names."""
    files, folder = ScratchFolder(folder), folder.resolve()
    unpacker, words = Unpacker(files.root), list(command)
    if whole_folder:
        unpacker.add(folder)
    for index, word in enumerate([] if whole_folder else command):
        is_found_elsewhere = index == 0 and (Path(word).is_absolute() or os.sep not in word)
        if not is_found_elsewhere and (named := _named_by(word, folder)):
            name = named.relative_to(folder).as_posix() if named.is_relative_to(folder) else named.name
            unpacker.add(named, name)
            words[index] = f"./{name}"
    return Prepared(files, words, identity)


def _named_by(word: str, folder: Path) -> Path | None:
    """Never the folder itself, or one above it."""
    try:
        path = (folder / word).resolve(strict=True)
    except (OSError, ValueError):
        return None
    return path if path.is_file() or folder in path.parents else None


def _gather(path: Path, root: Path, sandbox: bool) -> Path | None:
    """Copy the files. Return the main one, if it is known already."""
    unpacker, main = Unpacker(root), None
    if not os.path.exists(path):  # noqa: PTH110 (`Path` raises on a name that is too long)
        raise InputError("there is no such file or folder")
    if path.is_dir():
        unpacker.add(path)
    elif moodle := MOODLE_PREFIX.match(path.name):
        for each in sorted(path.parent.iterdir()):
            if each.name.startswith(moodle[0]) and each.is_file():
                unpacker.add(each, each.name.removeprefix(moodle[0]) or each.name)
    elif language_of(path):
        # In a sandbox, naming a classmate's file must not bring it in.
        for each in [path, *([] if sandbox else files_named_in(path))]:
            unpacker.add(each, each.relative_to(path.parent).as_posix())
        main = root / path.name
    else:
        unpacker.add(path, path.stem + ".zip")
    for _ in range(_ZIP_DEPTH):
        if not any(map(language_of, root.rglob("*"))):  # beside source files, a zip is data
            unpacker.unzip_all()
    return main


def _choose_main(root: Path, main: Path | None) -> tuple[Language, Path, Texts]:
    by_language: dict[Language, dict[Path, str]] = {}
    for path in sorted(root.rglob("*")):
        if (language := language_of(path)) and path.is_file():
            proper, text = _make_plain(path, language)
            by_language.setdefault(language, {})[proper] = text
            main = proper if path == main else main
    if not by_language:
        raise InputError(_why_no_program(root))
    if main is None:
        mains = [path for language, texts in by_language.items() for path in texts if language.is_main(path, texts)]
        main = _only_main(mains or [path for texts in by_language.values() for path in texts], root)
    language = language_of(main)
    assert language is not None
    return language, main, by_language[language]


def _make_plain(path: Path, language: Language) -> tuple[Path, str]:
    """Save a source file as compilers want it: in UTF-8, and under its proper name."""
    try:
        text = parse_file(path, "file", str, _SOURCE_BYTES)
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None
    text = re.sub(r"\A((?:#.*\n)?#.*coding[:=][ \t]*)[-\w.]+", r"\1utf-8", text)  # as Python declares it
    proper = path.with_name(language.proper_name(path, text)[-200:])
    proper = path if proper.exists() and not proper.samefile(path) else path.replace(proper)
    write_text(proper, text)
    return proper, text


def _only_main(mains: list[Path], root: Path) -> Path:
    def preference(path: Path) -> tuple[int, int]:
        stem = path.stem.lower()
        return _USUAL_MAINS.index(stem) if stem in _USUAL_MAINS else len(_USUAL_MAINS), len(path.parts)

    first = min(map(preference, mains))
    best = [path for path in mains if preference(path) == first]
    if len(best) > 1:
        raise InputError(f"it holds several programs ({_listed(best, root)}); keep one, or name one of them main")
    return best[0]


def _why_no_program(root: Path) -> str:
    held = [path for path in sorted(root.rglob("*")) if path.is_file()]
    if not held:
        return "it is empty"
    problem = f"it has no source file in {LANGUAGE_NAMES}, only {_listed(held, root)}"
    if any(path.suffix in (".pth", ".pkl", ".h5", ".npy") for path in held):
        return (
            f"{problem}. If it is another library's model, call that from a Python function, and name FILE.py:FUNCTION"
        )
    return problem


def _listed(paths: list[Path], root: Path) -> str:
    names = [printable(path.relative_to(root).as_posix()[:80]) for path in paths[:5]]
    return ", ".join([*names, "..."] if len(paths) > 5 else names)


def _digest_of(root: Path, words: list[str]) -> str:
    digest = hashlib.sha256(ascii(words).encode())
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()):
        digest.update(ascii(name).encode() + hashlib.sha256((root / name).read_bytes()).digest())
    return digest.hexdigest()


def _run_build(command: list[str], files: ScratchFolder, limits: Limits) -> str:
    """Return the start of what the compiler printed."""
    output = bytearray()

    def hear(data: bytes) -> None:
        output.extend(data[: _LOG_BYTES - len(output)])

    allowed = replace(limits, memory_mb=BUILD_MEMORY_MB, game_seconds=None)
    process = Process(command, allowed, hear, scratch=files, noun="the compiler")
    try:
        process.start_clock(BUILD_SECONDS)
        status = process.run_to_end()
        problem = f"the compiler took more than {BUILD_SECONDS:g} s" if status is None else None
    except AgentError as error:
        status, problem = None, str(error)
    finally:
        process.stop()
    log = printable("\n".join(output.decode(errors="replace").expandtabs().splitlines()).strip())
    if status != 0:
        errors = [line.strip()[:200] for line in log.splitlines() if re.search("error|fatal", line, re.IGNORECASE)]
        problem = problem or (errors[0] if errors else f"the compiler {describe_status(status or 0)}")
        raise InputError(f"it does not build: {problem}\n{log}".rstrip())
    return log
