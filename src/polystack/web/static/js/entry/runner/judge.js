// Within the sandbox: the judge's end of a program's standard streams. A line is given only once the last is answered.
// The scripts in this folder import nothing, since the sandbox can fetch nothing.

/** This much of the standard error is passed on as it comes, and then only its end. */
const ERRORS_TOLD = 1 << 16;
const ERRORS_KEPT = 2000;

/** @param {EntryRun} game @param {(news: RunNews) => void} post @returns {Streams} */
function streamsFor({ lines, limits }, post) {
  let given = 0;
  let printed = "";
  let isAnswered = true;
  let errorsTold = 0;
  let lastErrors = "";
  let hasStopped = false;
  const tell = (/** @type {RunNews} */ news) => hasStopped || post(news);
  const hasWholeLine = () => /\S.*\n/s.test(printed);
  const passReply = () => {
    if (isAnswered || !hasWholeLine()) return;
    tell({ reply: printed });
    printed = "";
    isAnswered = true;
  };
  const stop = (/** @type {string} */ how) => {
    tell({ errors: lastErrors, stop: how });
    hasStopped = true;
  };
  return {
    get awaitsAnswer() {
      return !isAnswered && !hasWholeLine();
    },
    nextLine() {
      passReply();
      if (hasStopped || given === lines.length) return null;
      isAnswered = given === 0; // The first line takes no answer.
      return lines[given++];
    },
    print(text) {
      if (hasStopped) return;
      printed += text;
      if (printed.length <= limits.output_bytes) return;
      passReply();
      stop("flooded");
    },
    printError(text) {
      const told = text.slice(0, ERRORS_TOLD - errorsTold);
      errorsTold += told.length;
      if (told) tell({ errors: told });
      lastErrors = (lastErrors + text.slice(told.length)).slice(-ERRORS_KEPT);
    },
    waitsInVain(isUnflushed) {
      if (isUnflushed) stop("unflushed");
      else stop(printed.trim() ? "no_newline" : "reads_ahead");
    },
    ends(hasFailed) {
      passReply();
      stop(hasFailed ? "crashed" : "exited");
    },
  };
}

/** @param {{game: EntryRun, program: Program, files: Files}} job @param {MessagePort} port @param {Load} load */
export async function run({ game, program, files }, port, load) {
  const post = port.postMessage.bind(port);
  const streams = streamsFor(game, post);
  try {
    const language = /** @type {typeof import("./python.js")} */ (await load(`entry/runner/${program.language}.js`));
    const start = await language.prepare(streams, files, load);
    post({ started: true });
    await start(program.source);
  } catch (error) {
    streams.printError(`${error}\n`);
    streams.ends(true);
  }
}
