// Within the sandbox: running a Python program as `python bot.py` would, between two pipes.

// Standard output is opened again so that it is buffered as a pipe is. A program that does not flush then fails here too.
const MAIN = `
import io, linecache, sys, traceback, types

class Buffer(io.BufferedWriter):
    def write(self, data):
        note_write(len(data))
        return super().write(data)

def run(source):
    """Return whether the program failed."""
    sys.stdout = sys.__stdout__ = io.TextIOWrapper(Buffer(io.FileIO(1, "w", False)), "utf-8", write_through=True)
    sys.argv = ["bot.py"]
    linecache.cache["bot.py"] = (len(source), None, source.splitlines(True), "bot.py")
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = "bot.py"
    try:
        exec(compile(source, "bot.py", "exec"), vars(main))
    except SystemExit as exit:
        if isinstance(exit.code, str):
            print(exit.code, file=sys.stderr)
        return bool(exit.code)
    except BaseException as error:
        traceback.print_exception(error.with_traceback(error.__traceback__.tb_next))
        return True
    finally:
        sys.stderr.flush()
        if not sys.stdout.closed:
            sys.stdout.flush()
    return False
`;

/** @param {(text: string) => void} take */
function writerTo(take) {
  const decoder = new TextDecoder();
  const write = (/** @type {Uint8Array} */ bytes) => {
    take(decoder.decode(bytes, { stream: true }));
    return bytes.length;
  };
  return { write, isatty: false };
}

/** Start Python, and return what runs a program. @param {Streams} streams @param {Files} files @param {Load} load */
export async function prepare(streams, files, load) {
  const { startPython } = /** @type {typeof import("../../site/python.js")} */ (await load("site/python.js"));
  const pyodide = await startPython(files);
  let isUnflushed = false;
  const noteWrite = (/** @type {number} */ bytes) => {
    isUnflushed ||= bytes > 0;
  };
  const print = (/** @type {string} */ text) => {
    isUnflushed = false;
    streams.print(text);
  };
  const globals = pyodide.toPy({ note_write: noteWrite });
  pyodide.runPython(MAIN, { globals });
  let unread = new Uint8Array();
  const read = (/** @type {Uint8Array} */ buffer) => {
    if (!unread.length) {
      if (streams.awaitsAnswer) streams.waitsInVain(isUnflushed);
      const line = streams.nextLine();
      unread = new TextEncoder().encode(line === null ? "" : `${line}\n`);
    }
    const part = unread.subarray(0, buffer.length);
    buffer.set(part);
    unread = unread.subarray(part.length);
    return part.length;
  };
  pyodide.setStdin({ read, isatty: false });
  pyodide.setStdout(writerTo(print));
  pyodide.setStderr(writerTo(streams.printError));
  return async (/** @type {string} */ source) => streams.ends(globals.get("run")(source));
}
