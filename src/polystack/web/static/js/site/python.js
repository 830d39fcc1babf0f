// Starting Python in a Web Worker, from files that the page has already fetched.

export const PYTHON_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"];
export const PACKAGE_FILES = ["libraries.zip", "polystack.zip"];

/** Return Pyodide. While it starts, its `fetch` is answered from these files. @param {Files} files */
export async function startPython(files) {
  const script = (/** @type {string} */ name) =>
    import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const usualFetch = globalThis.fetch;
  globalThis.fetch = async (address) =>
    new Response(files[`${address}`.split("/").pop() ?? ""], { headers: { "Content-Type": "application/wasm" } });
  const [loader, runtime] = await Promise.all([script("pyodide.mjs"), script("pyodide.asm.mjs")]);
  const pyodide = await loader.loadPyodide({
    indexURL: "file:///",
    createPyodideModule: runtime.default,
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
  });
  globalThis.fetch = usualFetch;
  return pyodide;
}

/** Start Python, and return one of polystack's modules with Pyodide. @param {Files} files @param {string} name */
export async function startPolystack(files, name) {
  const pyodide = await startPython(files);
  for (const archive of PACKAGE_FILES) pyodide.unpackArchive(await files[archive].arrayBuffer(), "zip");
  return pyodide.pyimport(name);
}

/** Return a copy of Python's bytes, and let Python free them. @param {any} bytes @returns {Uint8Array<ArrayBuffer>} */
export function takeBytes(bytes) {
  const copy = bytes.toJs();
  bytes.destroy();
  return copy;
}
