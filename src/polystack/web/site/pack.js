// Deno runs this, and fetches Pyodide for it. Only Pyodide can compile Python code for its own version of Python.
//
//   pack.js python FOLDER       copies Pyodide there, with its standard library compiled
//   pack.js folder FOLDER ZIP   packs a folder, with its Python code compiled

import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { loadPyodide } from "npm:pyodide@314.0.8";

// The zip is not compressed, because a browser unpacks gzip much faster than Python in it unpacks a zip.
const PYTHON = `
import pathlib, py_compile, zipfile

def pack(folder):
    with zipfile.ZipFile("/tmp/packed.zip", "w") as archive:
        for path in sorted(pathlib.Path(folder).rglob("*")):
            name = path.relative_to(folder).as_posix()
            if path.suffix == ".py":
                mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
                compiled = py_compile.compile(path, "/tmp/code", name, doraise=True, optimize=2, invalidation_mode=mode)
                archive.writestr(zipfile.ZipInfo(name + "c"), pathlib.Path(compiled).read_bytes())
            elif path.is_file():
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes())

def unpack_standard_library(folder):
    zipfile.ZipFile(zipfile.__loader__.archive).extractall(folder)
`;

const [job, folder, zip] = argv.slice(2);
const pyodide = await loadPyodide();
pyodide.runPython(PYTHON);
if (job === "python") {
  const home = import.meta.resolve("npm:pyodide@314.0.8");
  for (const name of ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"]) {
    copyFileSync(new URL(name, home), join(folder, name));
  }
  pyodide.runPython("unpack_standard_library('/code')");
} else {
  pyodide.mountNodeFS("/code", folder);
}
pyodide.runPython("pack('/code')");
writeFileSync(zip ?? join(folder, "python_stdlib.zip"), pyodide.FS.readFile("/tmp/packed.zip"));
