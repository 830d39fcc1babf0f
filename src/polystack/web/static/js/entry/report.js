// The card that tells how a pupil's bot did: the verdict, likely causes, the yardsticks, and its standard error.

import { changeDetector, find, make, set } from "../dom.js";
import { judgesWords, number, t } from "../language/i18n.js";
import { reviewGame } from "../replay/review.js";
import { send } from "../server/connection.js";
import { onRender, state } from "../store.js";
import { MY_BOT, openDialog } from "./dialog.js";
import { entry, isRunning, stopRuns } from "./runs.js";

/** A fault's further lines repeat the standard error, which the card shows whole. */
const VERDICT_LINES = 3;

function botsSide() {
  return state.frame?.boards.findIndex(({ controller }) => controller === MY_BOT) ?? -1;
}

/** @param {NonNullable<typeof entry.shown>} run */
function headingOf({ moves, report }) {
  if (report) return t("entry.verdict", { end: t(`end.${report.end}`), n: number(report.pieces) });
  return moves === null ? t("entry.starting") : t("entry.running", { n: number(moves) });
}

/** @param {EntryReport} report @param {Match} match */
function scoreTable(report, match) {
  const scores = Object.entries({ [MY_BOT]: report.score, ...report.yardsticks });
  const measure = t(match.score === "score" ? "points" : match.score);
  const row = (/** @type {"th" | "td"} */ cell, /** @type {string[]} */ texts) =>
    make("tr", {}, ...texts.map((text) => make(cell, {}, text)));
  const names = row("th", ["", ...scores.map(([name]) => name)]);
  return make("table", {}, names, row("td", [measure, ...scores.map(([, score]) => number(score))]));
}

/** @param {EntryReport | null} report @param {Match} match */
function findingsOf(report, match) {
  if (!report) return [];
  const translated = (/** @type {string} */ text) => judgesWords(text, report.translations);
  const causes = report.causes.map((cause) =>
    make("p", {}, make("b", {}, t("entry.likelyCause")), ` ${translated(cause)}`),
  );
  const verdict = translated(report.fault ?? "")
    .split("\n")
    .slice(0, VERDICT_LINES)
    .join("\n");
  return [...causes, verdict ? make("pre", {}, verdict) : scoreTable(report, match)];
}

export function setUpEntryReport() {
  const card = find("#entry-report");
  const changed = changeDetector();
  find("#entry-edit").onclick = openDialog;
  find("#entry-stop").onclick = stopRuns;
  find("#entry-to-end").onclick = () => {
    send("speed", { speed: "max" });
    send("pause", { paused: false });
  };
  find("#entry-review").onclick = () => reviewGame(botsSide());
  onRender((match, frame) => {
    const run = entry.shown;
    const board = frame.boards[botsSide()];
    set(card, { hidden: !run || !board });
    if (!run || !board) return;
    set(find("h2", HTMLElement, card), { textContent: headingOf(run) });
    if (changed(run.report, state.language)) find("#entry-findings").replaceChildren(...findingsOf(run.report, match));
    set(find("#entry-errors"), { hidden: !run.errors });
    set(find("#entry-errors pre"), { textContent: run.errors });
    set(find("#entry-stop"), { hidden: !isRunning() });
    set(find("#entry-to-end"), { hidden: isRunning() || board.end !== null });
    set(find("#entry-review"), { hidden: board.end === null || !board.recorded });
  });
}
