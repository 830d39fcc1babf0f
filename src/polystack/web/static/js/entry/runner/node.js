// Within the sandbox: the part of Node that a contest entry uses, which is its ways to read and write lines.

/** A program that listens for input, and has been silent and idle this long, will not answer. */
const IDLE_MS = 1000;
/** `process.exit` throws this, to stop the program. */
const EXIT = Symbol("exit");

class Emitter {
  /** @type {Record<string, ((value?: any) => void)[]>} */
  listeners = {};

  /** @param {string} event @param {(value?: any) => void} listener */
  on(event, listener) {
    this.listeners[event] = [...(this.listeners[event] ?? []), listener];
    return this;
  }

  /** @param {string} event @param {(value?: any) => void} listener */
  off(event, listener) {
    this.listeners[event] = this.listeners[event]?.filter((each) => each !== listener);
    return this;
  }

  /** @param {string} event @param {(value?: any) => void} listener */
  once(event, listener) {
    const first = (/** @type {unknown} */ value) => {
      this.off(event, first);
      listener(value);
    };
    return this.on(event, first);
  }

  /** @param {string} event @param {unknown} [value] */
  emit(event, value) {
    for (const listener of this.listeners[event] ?? []) listener(value);
  }

  /** Return the values of an event from now on, for `for await`. @param {string} event */
  valuesOf(event) {
    const start = (/** @type {ReadableStreamDefaultController} */ queue) => {
      this.on(event, (value) => queue.enqueue(value));
      this.once("close", () => queue.close());
    };
    const reader = new ReadableStream({ start }).getReader();
    const values = { next: () => reader.read(), [Symbol.asyncIterator]: () => values };
    return values;
  }
}

class Input extends Emitter {
  fd = 0;
  unread = "";
  setEncoding = () => this;
  resume = () => this;
  pause = () => this;
  [Symbol.asyncIterator] = () => this.valuesOf("data");

  read() {
    const text = this.unread;
    this.unread = "";
    return text || null;
  }
}

class Lines extends Emitter {
  [Symbol.asyncIterator] = () => this.valuesOf("line");
  close = () => this.emit("close");

  /** @param {Input} input @param {(text: string) => void} print */
  constructor(input, print) {
    super();
    this.print = print;
    input.on("data", (text) => this.emit("line", text.trimEnd()));
    input.on("close", this.close);
  }

  /** @param {string} prompt @param {(line: string) => void} [take] */
  question(prompt, take) {
    this.print(prompt);
    return take ? this.once("line", take) : new Promise((resolve) => this.once("line", resolve));
  }
}

class Buffer extends Uint8Array {
  static alloc = (/** @type {number} */ size) => new Buffer(size);
  static allocUnsafe = Buffer.alloc;

  /** @param {string} [_] @param {number} [start] @param {number} [end] */
  toString(_, start, end) {
    return new TextDecoder().decode(this.subarray(start, end));
  }
}

/** Return the text that `console.log` makes of its arguments. @param {unknown[]} values */
function format(...values) {
  const [first, ...others] = values.map((value) =>
    value && typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value),
  );
  return [first?.replace(/%[sdif]/g, (mark) => others.shift() ?? mark), ...others].join(" ");
}

/** Let all that is waiting run. A timer would wait 4 ms. */
function nextTurn() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).then(() => port1.close());
}

/** @param {Streams} streams */
function fileSystem(streams) {
  let unread = "";
  const readLine = () => {
    if (streams.awaitsAnswer) streams.waitsInVain();
    const line = streams.nextLine();
    return line === null ? "" : `${line}\n`;
  };
  const openSync = (/** @type {unknown} */ file) => {
    if (file !== 0 && file !== "/dev/stdin") throw new Error(`ENOENT: no such file or directory, open '${file}'`);
    return 0;
  };
  return {
    openSync,
    readFileSync(/** @type {unknown} */ file) {
      openSync(file);
      let text = "";
      for (let line = readLine(); line; line = readLine()) text += line;
      return text;
    },
    /** @param {number} _ @param {Uint8Array} buffer */
    readSync(_, buffer, offset = 0, length = buffer.length - offset) {
      unread ||= readLine();
      const { read, written } = new TextEncoder().encodeInto(unread, buffer.subarray(offset, offset + length));
      unread = unread.slice(read);
      return written;
    },
    /** @param {number} file @param {unknown} text */
    writeSync: (file, text) => (file === 2 ? streams.printError : streams.print)(`${text}`),
  };
}

/** Give the input to a program that listens for it, a line at a time.
 * @param {Streams} streams @param {Input} stdin @param {Promise<unknown>} loading */
async function feed(streams, stdin, loading) {
  let hasLoaded = false;
  loading.then(() => {
    hasLoaded = true;
  });
  const isListening = () => stdin.listeners.data?.length || stdin.listeners.readable?.length;
  do await nextTurn();
  while (!hasLoaded && !isListening());
  for (let line = streams.nextLine(); line !== null && isListening(); line = streams.nextLine()) {
    stdin.unread = `${line}\n`;
    stdin.emit("data", stdin.unread);
    stdin.emit("readable");
    await nextTurn();
    for (let waited = 0; streams.awaitsAnswer; waited += 10) {
      if (waited >= IDLE_MS) return streams.waitsInVain();
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  streams.ends(false);
}

/** @param {Streams} streams */
export function nodeFor(streams) {
  const stdin = new Input();
  const outputTo = (/** @type {(text: string) => void} */ print, /** @type {number} */ fd) => ({
    fd,
    write: (/** @type {unknown} */ text) => print(`${text}`) ?? true,
  });
  const process = {
    stdin,
    stdout: outputTo(streams.print, 1),
    stderr: outputTo(streams.printError, 2),
    argv: ["node", "bot.js"],
    env: {},
    on: () => process,
    nextTick: queueMicrotask.bind(globalThis),
    exit(status = 0) {
      streams.ends(status !== 0);
      throw EXIT;
    },
  };
  const readline = {
    createInterface: (/** @type {{output?: typeof process.stdout}} */ { output }) =>
      new Lines(stdin, (text) => output?.write(text)),
  };
  /** @type {Record<string, object>} */
  const modules = { fs: fileSystem(streams), process, readline, "readline/promises": readline, util: { format } };
  const module = { exports: {} };
  const require = (/** @type {string} */ name) => {
    const found = modules[name.replace(/^node:/, "")];
    if (!found) throw new Error(`Cannot find module '${name}'; the page has ${Object.keys(modules).join(", ")}`);
    return found;
  };
  require.main = module;
  const log = (/** @type {unknown[]} */ ...values) => streams.print(`${format(...values)}\n`);
  const error = (/** @type {unknown[]} */ ...values) => streams.printError(`${format(...values)}\n`);
  const console = { log, info: log, debug: log, error, warn: error };
  return {
    globals: { Buffer, console, exports: module.exports, global: globalThis, module, process, require },
    modules,
    feedInput: (/** @type {Promise<unknown>} */ loading) => feed(streams, stdin, loading),
    fail(/** @type {unknown} */ thrown) {
      if (thrown === EXIT) return;
      error(thrown);
      streams.ends(true);
    },
  };
}
