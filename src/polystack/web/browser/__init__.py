"""The transport of the static site, where Python runs in the browser's Web Workers under Pyodide.

    the page  <-- messages -->  `connection`: the session  <-- jobs -->  `host`: the agents
                                one worker                               one or two more, so keys never wait for them

The scripts in `static/js/site/` start the workers. Importing this package puts the WebAssembly kernels in place.
"""

import sys

if sys.platform == "emscripten":
    from polystack.kernels.wasm import runtime

    runtime.install()
