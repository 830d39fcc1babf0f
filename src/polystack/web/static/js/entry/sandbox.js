// Running a program in `sandbox.html`, and stopping it when its time is up. Nothing that comes from there is trusted.

import { make } from "../dom.js";
import { download, pageFiles } from "../site/downloads.js";
import { FIRST_RULES } from "../site/engine.js";
import { PYTHON_FILES } from "../site/python.js";

const RUNNER = ["judge", "javascript", "node", "python"].map((name) => `entry/runner/${name}.js`);
const SCRIPTS = [...RUNNER, "site/python.js"];
/** The sandbox has this long to start Python, which is not the program's time. */
const START_SECONDS = 120;
/** Time is counted in ticks, so that a moment in which the whole browser stands still is not held against the program. */
const TICK_SECONDS = 0.1;

/** The server's policy would forbid the script of an inline frame, and a site with no connection can load no other. */
async function openFrame() {
  const frame = make("iframe", { hidden: true });
  frame.sandbox.add("allow-scripts");
  if (FIRST_RULES) frame.srcdoc = await (await pageFiles(["../sandbox.html"]))["../sandbox.html"].text();
  else frame.src = "sandbox.html";
  const loading = new Promise((resolve) => frame.addEventListener("load", resolve));
  document.body.append(frame);
  await loading;
  return frame;
}

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : undefined;
}

/** Run the program until it stops or `signal` aborts. It fails if Python cannot be had.
 * @param {Program} program @param {EntryRun} game @param {(news: RunNews) => void} tell @param {AbortSignal} signal */
export async function runInSandbox(program, game, tell, signal) {
  const python = program.language === "python" ? await download(PYTHON_FILES) : {};
  const files = { ...python, ...(await pageFiles(SCRIPTS)) };
  const frame = await openFrame();
  if (signal.aborted) return frame.remove();
  const { port1, port2 } = new MessageChannel();
  let secondsLeft = START_SECONDS;
  let hasStarted = false;
  const watchdog = setInterval(() => {
    secondsLeft -= TICK_SECONDS;
    if (secondsLeft < 0) tell({ stop: hasStarted ? "busy" : "not_run" });
  }, 1000 * TICK_SECONDS);
  signal.addEventListener("abort", () => {
    clearInterval(watchdog);
    port1.close();
    frame.remove();
  });
  port1.onmessage = ({ data }) => {
    const reply = asText(data?.reply);
    if (reply !== undefined) secondsLeft = game.limits.move_seconds;
    else if (!hasStarted) secondsLeft = game.limits.first_seconds;
    hasStarted = true;
    tell({ started: true, reply, errors: asText(data?.errors), stop: asText(data?.stop) });
  };
  frame.contentWindow?.postMessage({ game, program, files }, "*", [port2]);
}
