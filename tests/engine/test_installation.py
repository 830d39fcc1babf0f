"""The package as it is installed: its files, its requirements and its start-up."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def imported_by(*arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "polystack", *arguments]
    run = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_help_imports_neither_numba_nor_numpy():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {"numba", "numpy"}


@pytest.mark.slow
def test_the_player_imports_only_what_it_needs():
    modules = imported_by("player", stdin="start 10\nitem o\n")
    assert "polystack.agents.external.contest_protocol" in modules
    assert not modules & {"rich.console", "psutil", "PIL", "matplotlib", "scipy.special", "starlette", "sqlite3"}


def test_the_requirements_exclude_versions_that_are_known_not_to_serve():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pinned = (ROOT / "constraints.txt").read_text("utf-8").splitlines()

    def admits(lines, name, version, **platform):
        found = [each for each in map(Requirement, lines) if each.name == name]
        return all(version in each.specifier for each in found if not each.marker or each.marker.evaluate(platform))

    assert admits(listed, "uvicorn", "0.52.1") and not admits(listed, "uvicorn", "0.52.0")  # no flow control
    intel_mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    assert admits(listed + pinned, "numba", "0.62.1", **intel_mac) and not admits(listed, "numba", "0.63", **intel_mac)


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    files = [path.relative_to(ROOT / "src") for path in (ROOT / "src/polystack").rglob("*") if path.is_file()]
    wanted = {path.as_posix() for path in files if "__pycache__" not in path.parts and not path.name.startswith(".")}
    assert "polystack/py.typed" in wanted
    assert wanted <= packed
