"""The package as it is installed: its files, its start-up, and its cache of machine code."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import polystack

ROOT = Path(__file__).parents[2]
PACKAGE = Path(polystack.__file__).parent

# A kernel in one file whose callee stands in another. It compiles far faster than the real ones.
CALLEE = "from polystack.kernels.jit import helper\n@helper\ndef callee(): return {}\n"
CALLER = (
    "from polystack.kernels.callee import callee\nfrom polystack.kernels.jit import kernel\n"
    "@kernel\ndef caller(): return callee()\n"
)
CALL = "from polystack.kernels.caller import caller; print(caller(), len(caller.stats.cache_hits))"


def python(code, **environment):
    unset = {name: value for name, value in os.environ.items() if name not in ("POLYSTACK_CACHE", "NUMBA_CACHE_DIR")}
    run = subprocess.run([sys.executable, "-B", "-c", code], env=unset | environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


@pytest.fixture
def kernels(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "polystack", ignore=shutil.ignore_patterns("__pycache__"))
    folder = tmp_path / "polystack/kernels"
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def test_a_changed_callee_leaves_no_stale_cache(kernels, tmp_path):
    environment = {"PYTHONPATH": str(tmp_path), "POLYSTACK_CACHE": str(tmp_path / "cache")}
    assert [python(CALL, **environment) for _ in range(2)] == ["1 0", "1 1"]
    (kernels / "callee.py").write_text(CALLEE.format(2))
    assert python(CALL, **environment) == "2 0"


def test_kernels_run_where_nothing_can_be_written(kernels, tmp_path):
    blocked = kernels / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even root
    environment = {"PYTHONPATH": str(tmp_path), "HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    check = "; from polystack.kernels.cache import cache_folder; print(cache_folder())"
    assert python(CALL + check, **environment).split() == ["1", "0", "None"]


def imported_by(*arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "polystack", *arguments]
    run = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_help_imports_neither_numba_nor_numpy():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {"numba", "numpy"}


def test_the_player_imports_only_what_it_needs():
    modules = imported_by("player", stdin="start 10\nitem o\n")
    assert "polystack.agents.external.contest_protocol" in modules
    assert not modules & {"rich.console", "psutil", "PIL", "matplotlib", "scipy.special", "starlette", "sqlite3"}


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    files = [path.relative_to(ROOT / "src") for path in (ROOT / "src/polystack").rglob("*") if path.is_file()]
    wanted = {path.as_posix() for path in files if "__pycache__" not in path.parts and not path.name.startswith(".")}
    assert "polystack/py.typed" in wanted
    assert wanted <= packed
