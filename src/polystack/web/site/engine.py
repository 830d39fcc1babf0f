"""The engine's files: Python for the browser, its libraries, polystack and its kernels. Each part is made once, and kept.

pyodide.mjs, pyodide.asm.mjs, pyodide.asm.wasm      Pyodide, which is Python as WebAssembly
python_stdlib.zip, libraries.zip, polystack.zip     Python code, compiled by Pyodide so that no browser has to
"""

import gzip
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from polystack.agents.learned import shipped
from polystack.web.site.kernels import compiled_kernels
from polystack.web.site.tools import cache_root, cached, check_installed, run

MANIFEST = "files.json"

# The wheels must be for the platform of the Pyodide that `pack.js` names.
_PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--ignore-requires-python"]
_LIBRARIES = [
    "beautifulsoup4==4.15.0",
    "msgspec==0.23.0",
    "numpy==2.6.0rc1",
    "py-fumen==0.1.11",
    "soupsieve==4.1.6",
    "typing_extensions==4.16.0",
]
_UNUSED_IN_LIBRARIES = ("bin", "tests", "f2py", "fft", "testing", "include", "*.dist-info", "*.pyi", "*.a", "*_tests.*")
_UNUSED_IN_POLYSTACK = (
    "__pycache__",
    "cli",
    "course",
    "export",
    "gym",
    "learn",
    "server",
    "site",
    "static",
    "*.zip",
    "*.html",
    "*.po",
)
_PYODIDE_NOTICE = (
    "Pyodide is under the Mozilla Public License 2.0, and its source is at https://github.com/pyodide/pyodide."
)

_PACKAGE = Path(__file__).parents[2]
_PACK = Path(__file__).with_name("pack.js")
_RECIPE = [Path(__file__), _PACK]


def _pack(purpose: str, *arguments: object) -> None:
    check_installed("deno")
    options = ["--allow-all", "--quiet", "--no-config", "--no-lock", "--node-modules-dir=none"]
    settings = {
        "DENO_DIR": str(cache_root() / "deno"),
        "DENO_TLS_CA_STORE": "system,mozilla",
        "DENO_NO_UPDATE_CHECK": "1",
    }
    run(purpose, "deno", "run", *options, _PACK, *arguments, environment=settings | {"NO_COLOR": "1"})


def python() -> Path:
    return cached("pyodide", _RECIPE, lambda folder: _pack("fetch Pyodide", "python", folder))


def libraries() -> Path:
    return cached("libraries", _RECIPE, _make_libraries)


def _make_libraries(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as workshop:
        wheels = Path(workshop, "wheels")
        options = ["--quiet", "--no-deps", "--no-compile", "--only-binary", ":all:", *_PLATFORM]
        run("fetch the libraries", "pip", "install", *options, "--target", wheels, *_LIBRARIES)
        used = shutil.copytree(wheels, Path(workshop, "used"), ignore=shutil.ignore_patterns(*_UNUSED_IN_LIBRARIES))
        _pack("pack the libraries", "folder", used, folder / "libraries.zip")
        licences = sorted(path for path in wheels.glob("*.dist-info/licenses/**/*") if path.is_file())
        texts = [f"== {path.relative_to(wheels).as_posix()}\n\n".encode() + path.read_bytes() for path in licences]
        (folder / "licences.txt").write_bytes(b"\n\n".join([_PYODIDE_NOTICE.encode(), *texts]))


def package() -> Path:
    return cached("package", [_PACK, *_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.mo")], _make_package)


def _make_package(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as workshop:
        copy = Path(workshop, "polystack")
        shutil.copytree(_PACKAGE, copy, ignore=shutil.ignore_patterns(*_UNUSED_IN_POLYSTACK))
        shutil.copytree(compiled_kernels(), copy / "kernels" / "wasm", dirs_exist_ok=True)
        for model in shipped.FOLDER.glob("*.zip"):  # each is empty until it is needed
            (copy / model.relative_to(_PACKAGE)).touch()
        _pack("pack polystack", "folder", workshop, folder / "polystack.zip")


def for_the_web(paths: list[Path]) -> dict[str, bytes]:
    """The files as the folder `engine/` has them, with the manifest that `downloads.js` reads.

    They are compressed here, since not every host would. They do not end in .gz, since some hosts would unpack them.
    """
    files = {}
    manifest: dict[str, Any] = {}
    for path in paths:
        name = f"{path.name}.bin"
        files[name] = data = gzip.compress(path.read_bytes(), compresslevel=6, mtime=0)
        manifest[path.name] = {"address": f"{name}?{hashlib.sha256(data).hexdigest()[:12]}", "bytes": len(data)}
    return files | {MANIFEST: json.dumps(manifest, indent=1).encode()}


@cache
def python_for_the_browser() -> dict[str, bytes]:
    """The part of `engine/` that the served page has too."""
    return for_the_web(sorted(python().iterdir()))


STEPS: dict[str, Callable[[], Path]] = {
    "fetching Python for the browser": python,
    "fetching its libraries": libraries,
    "compiling the kernels to WebAssembly, which takes a few minutes the first time": compiled_kernels,
    "packing polystack": package,
}
