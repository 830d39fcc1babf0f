"""Building and running exported programs."""

import random
import subprocess

import pytest
from support import BARE_PYTHON, needs

from polystack.export.entry import entry_for
from polystack.export.languages import ExportLanguage
from polystack.export.source import source_code

needs_compiler = needs("g++")
LANGUAGES = [ExportLanguage.PYTHON, pytest.param(ExportLanguage.CPP, marks=needs_compiler)]


class Program:
    def __init__(self, folder, source, language):
        self.source = source
        path = folder / ("entry.cpp" if language == ExportLanguage.CPP else "entry.py")
        path.write_text(source, "ascii")
        self.command = [*BARE_PYTHON, str(path)]
        if language == ExportLanguage.CPP:
            self.command = [str(folder / "entry.exe")]
            flags = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror", "-D_GLIBCXX_ASSERTIONS"]
            subprocess.run(["g++", *flags, "-o", *self.command, path], check=True)

    @classmethod
    def of(cls, folder, agent, rules, language):
        return cls(folder, source_code(entry_for(agent, rules), language), language)

    def run(self, data):
        return subprocess.run(self.command, input=data, capture_output=True)

    def moves(self, width, letters):
        run = self.run("".join([f"start {width}\n", *(f"item {letter}\n" for letter in letters)]).encode())
        assert (run.returncode, run.stderr) == (0, b"")
        answers = [line.split() for line in run.stdout.decode().splitlines()]
        assert [word for word, _, _ in answers] == ["pos"] * len(letters)
        return [(int(column), int(degrees)) for _, column, degrees in answers]


def some_pieces(rules, count):
    return random.Random(rules.width).choices(rules.letters, k=count)
