"""The static site, built by its command and served under a sub-path by `python -m http.server`."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support import POLYSTACK

SUB_PATH = "class/9b/tetris"


class Hosted(NamedTuple):
    address: str
    folder: Path
    process: subprocess.Popen
    log: Path

    def paths_served(self):
        """Within the site, and with repeats. A file that the browser already had does not count."""
        return re.findall(rf'"GET /{SUB_PATH}/([^ ?]*)\S* HTTP/1.1" 200', self.log.read_text())


def build_site(root, *options):
    folder = root / SUB_PATH
    build = subprocess.run([*POLYSTACK, "site", "--out", folder, *options], capture_output=True, text=True)
    assert build.returncode == 0, build.stderr
    return root


@contextmanager
def hosting(root, log):
    command = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", root, "0"]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            port = re.search(r"port (\d+)", process.stdout.readline())[1]
            yield Hosted(f"http://127.0.0.1:{port}/{SUB_PATH}/", root / SUB_PATH, process, log)
        finally:
            process.kill()
