"""Writing the site's folder: the served page's own files, told to start the engine, and the engine."""

import hashlib
import html
import json
from pathlib import Path

from polystack.agents.learned import shipped
from polystack.files import make_folder
from polystack.game.rules import Rules, rules_to_json
from polystack.saving import FileKind, check_replaceable, saving
from polystack.web.site import engine

_STATIC = Path(__file__).parents[1] / "static"
_PAGE = "index.html"
_SERVICE_WORKER = "service-worker.js"
_PLACE_FOR_RULES = b"<title>"
_SITE_FILE = FileKind("a file of the site")


def site_files(rules: Rules, language: str | None = None) -> dict[str, bytes]:
    """Every file by its path. The page comes last, so that it is never written before what it needs.

    Without a `language`, the page opens in the browser's.
    """
    parts = [
        *sorted(engine.python().iterdir()),
        engine.libraries() / "libraries.zip",
        engine.package() / "polystack.zip",
    ]
    models = sorted(shipped.FOLDER.glob("*.zip"))
    files = {f"engine/{name}": data for name, data in engine.for_the_web(parts + models).items()}
    files["licences.txt"] = (engine.libraries() / "licences.txt").read_bytes()
    page = {path.relative_to(_STATIC).as_posix(): path.read_bytes() for path in _page_paths()}
    settings = {"site": json.dumps(rules_to_json(rules))} | ({"language": language} if language else {})
    tags = (f'<meta name="polystack-{name}" content="{html.escape(value)}">\n  ' for name, value in settings.items())
    mark = "".join(tags).encode()
    page[_PAGE] = page.pop(_PAGE).replace(_PLACE_FOR_RULES, mark + _PLACE_FOR_RULES, 1)
    manifest = f"engine/{engine.MANIFEST}"
    return files | {_SERVICE_WORKER: _service_worker(page | {manifest: files[manifest]})} | page


def _page_paths() -> list[Path]:
    return sorted(path for path in _STATIC.rglob("*") if path.is_file() and not path.name.endswith(".d.ts"))


def _service_worker(kept: dict[str, bytes]) -> bytes:
    """The digest makes its text change with any of the files, so that browsers fetch those again."""
    digest = hashlib.sha256(b"".join(kept.values())).hexdigest()[:12]
    heading = f"// Version {digest}\nconst PAGE_FILES = {json.dumps(['./', *kept])};\n\n"
    return heading.encode() + Path(__file__).with_name(_SERVICE_WORKER).read_bytes()


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds another page, before the long work."""
    make_folder(folder)
    check_replaceable(folder / _PAGE, _SITE_FILE)


def write_site(folder: Path, rules: Rules) -> int:
    """Return the bytes written. Nothing is written if any file in the way is not an earlier build's."""
    files = {folder / name: data for name, data in site_files(rules).items()}
    for path in files:
        make_folder(path.parent)
        check_replaceable(path, _SITE_FILE)
    for path, data in files.items():
        with saving(path, _SITE_FILE) as file:
            file.write(data)
    return sum(map(len, files.values()))
