"""Building the library of the kernels as WebAssembly."""

import json
import tempfile
from pathlib import Path

from polystack.arena.running.executors import count_workers, executor_for
from polystack.kernels.wasm import emit, runtime
from polystack.web.site import tour
from polystack.web.site.tools import cached, check_installed, run

_PACKAGE = Path(__file__).parents[2]
# The kernels, and the code that decides the types of their arguments.
_SOURCES = (
    "kernels/**/*.py",
    "game/**/*.py",
    "agents/*.py",
    "agents/builtin/*.py",
    "agents/learned/*.py",
    "agents/linear/*.py",
)
_LINKER = ["wasm-ld", "-shared", "--experimental-pic", "--export-dynamic", "--allow-undefined", "--strip-all"]


def compiled_kernels() -> Path:
    """A folder with the two files that `runtime` reads."""
    sources = [path for pattern in _SOURCES for path in _PACKAGE.glob(pattern)]
    return cached("wasm", [Path(__file__), Path(tour.__file__), *sources], _compile)


def _compile(folder: Path) -> None:
    check_installed("ziglang")
    with tempfile.TemporaryDirectory() as workshop, executor_for(count_workers()) as executor:
        parts = executor.map(lambda number: _compile_part(number, Path(workshop, str(number))), range(tour.PARTS))
        objects = {path.stem: path for part in parts for path in part.glob("*.o")}  # some are in several parts
        library = folder / runtime.LIBRARY.name
        run("link the kernels", "ziglang", *_LINKER, "-o", library, *sorted(objects.values()))
        results = {name: json.loads(path.with_suffix(".json").read_bytes()) for name, path in sorted(objects.items())}
        (folder / runtime.RESULTS.name).write_text(json.dumps(results))


def _compile_part(number: int, folder: Path) -> Path:
    """The process gets an empty cache, since a kernel that is read from one no longer has its LLVM code."""
    folder.mkdir()
    settings = emit.ENVIRONMENT | {"POLYSTACK_CACHE": str(folder / "cache")}
    run("compile the kernels", tour.__name__, number, folder, environment=settings)
    return folder
