// Playing a game for the session when a board has the pupil's bot: by the program, or from a file of its answers.

import { t } from "../language/i18n.js";
import { showProblem } from "../notices/problems.js";
import { send } from "../server/connection.js";
import { onMessage } from "../server/messages.js";
import { update } from "../store.js";
import { runInSandbox } from "./sandbox.js";

/** These keep the requests within the server's limits on their size and their rate. */
const SENDING_MS = 20;
const REPLY_LENGTH = 200;
const BATCH_LENGTH = 600;
const ERRORS_SENT = 400;
const ERRORS_SHOWN = 1 << 17;

export const entry = {
  /** @type {Program | null} */ program: null,
  /** A file of answers, with the judge's lines that it is for. @type {{input: string, replies: string[]} | null} */
  answers: null,
  /** The latest run. @type {{number: number, moves: number | null, errors: string, report: EntryReport | null} | null} */
  shown: null,
};

/** @type {Map<number, Run>} */
const runs = new Map();

class Run {
  /** @type {string[]} */ unsent = [];
  /** @type {string | undefined} */ stop;
  /** `moves` is null until the program has started. @type {NonNullable<typeof entry.shown>} */ shown;
  running = new AbortController();

  /** @param {EntryRun} game */
  constructor(game) {
    this.game = game;
    this.shown = { number: game.run, moves: null, errors: "", report: null };
    this.sending = setInterval(() => this.sendSome(), SENDING_MS);
  }

  /** @param {RunNews} news */
  hear({ started, reply, errors, stop }) {
    if (this.stop) return;
    if (started) this.shown.moves ??= 0;
    if (errors) this.shown.errors = (this.shown.errors + errors).slice(-ERRORS_SHOWN);
    if (reply !== undefined) {
      this.unsent.push(reply.trim().slice(0, REPLY_LENGTH));
      this.shown.moves = (this.shown.moves ?? 0) + 1;
    }
    if (stop || (this.shown.moves ?? 0) > this.game.lines.length) {
      this.stop = stop ?? "flooded";
      this.running.abort();
    }
    update();
  }

  sendSome() {
    let length = 0;
    const overflowing = this.unsent.findIndex((reply) => {
      length += reply.length + 1;
      return length > BATCH_LENGTH;
    });
    const replies = this.unsent.splice(0, overflowing < 0 ? this.unsent.length : overflowing);
    const ending = this.stop &&
      !this.unsent.length && { stop: this.stop, errors: this.shown.errors.slice(-ERRORS_SENT) };
    if (replies.length || ending) send("entry_output", { run: this.game.run, replies, ...ending });
    if (ending) this.close();
  }

  close() {
    clearInterval(this.sending);
    this.running.abort();
    runs.delete(this.game.run);
  }
}

/** @param {EntryRun} game */
function begin(game) {
  const run = new Run(game);
  runs.set(game.run, run);
  entry.shown = run.shown;
  if (entry.answers?.input === `${game.lines.join("\n")}\n`) {
    for (const reply of entry.answers.replies) run.hear({ reply });
    run.hear({ stop: "file_ended" });
  } else if (entry.program) {
    runInSandbox(entry.program, game, run.hear.bind(run), run.running.signal).catch((error) => {
      showProblem(() => t(error.cause ? `error.${error.cause}` : "entry.noPython"));
      run.hear({ stop: "not_run" });
    });
  } else {
    run.hear({ stop: "not_run" });
  }
  update();
}

/** Stop every program that is running. Each loses its game. */
export function stopRuns() {
  for (const run of runs.values()) run.hear({ stop: "stopped" });
}

export function isRunning() {
  return runs.size > 0;
}

export function setUpRuns() {
  onMessage("entry_run", begin);
  onMessage("entry_stop", ({ run }) => {
    runs.get(run)?.close();
    update();
  });
  onMessage("entry_report", (/** @type {EntryReport} */ report) => {
    if (entry.shown?.number === report.run) entry.shown.report = report;
    update();
  });
}
