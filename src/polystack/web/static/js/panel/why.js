// The panel "why this move" asks the server for an agent's best placements, and shows the values that ranked them.

import { changeDetector, find, findAll, set } from "../dom.js";
import { t } from "../language/i18n.js";
import { toggleHints } from "../match/actions.js";
import { setUpAdviserMenu } from "../match/advisers.js";
import { send } from "../server/connection.js";
import { currentAdvice, focusedBoard, onRender, SIDES, sideOf, state } from "../store.js";
import { tableOf, valueName } from "./why-table.js";

/** @param {Board} board */
function playsItself({ controller }) {
  return controller !== "manual" && controller !== "replay";
}

/** @param {Advice | null} advice @param {Board} board @param {boolean} wanted */
function sentence(advice, board, wanted) {
  if (state.draft?.problem) return t("why.noPosition");
  if (board.status === "over") return t("why.over");
  if (!wanted) return t(playsItself(board) ? "why.idle" : "why.idleHint");
  if (!advice) return "";
  const name = advice.agent;
  if (advice.status === "failed") return `${t("end.crash")}: ${advice.fault}`;
  if (advice.status !== "done") return t(`why.${advice.status}`, { name });
  const choice = advice.candidates?.find(({ chosen }) => chosen);
  if (!choice || !Object.keys(choice.values).length) return t("why.silent", { name });
  const value = valueName(advice.decided_by ?? "");
  const values = { name, value, n: `${advice.weighed}`, rank: `${choice.rank}`, tied: `${advice.tied}` };
  if (choice.rank > 1) return t("why.overlooked", values);
  if (!advice.decided_by) return t("why.only", values);
  return t(advice.tied ? "why.tie" : "why.decided", values);
}

/** Scroll the table alone. `scrollIntoView` would move the page too. */
function showDecidingRow() {
  const table = find("#why-table");
  const row = table.querySelector(".decisive");
  if (row) table.scrollTop += Math.max(0, row.getBoundingClientRect().bottom - table.getBoundingClientRect().bottom);
}

export function setUpWhy() {
  const menu = find("#adviser", HTMLSelectElement);
  const newQuestion = changeDetector();
  const newAnswer = changeDetector();
  find("#hint").onclick = toggleHints;
  setUpAdviserMenu(menu);
  new ResizeObserver(showDecidingRow).observe(find("#why-table"));

  onRender((match, frame) => {
    const board = focusedBoard();
    if (!board) return;
    const own = playsItself(board);
    const agent = own ? board.controller : state.adviser;
    const slow = (!own && !match.replay) || Number(frame.speed) <= 4 || frame.speed === "you";
    const stopped = frame.paused && (frame.started || own || state.draft !== null || match.replay !== null);
    const wanted = board.status !== "over" && (stopped || (state.hints && slow));
    if (newQuestion(match, state.focus, wanted && board.version, agent) && wanted) {
      send("advise", { board: state.focus, agent });
    }

    const advice = wanted ? currentAdvice() : null;
    const awaited = wanted && !advice && !state.draft?.problem;
    find("#why").dataset.side = `${sideOf(state.focus)}`;
    set(find("#why-title"), { textContent: t(own ? "why" : "whatWould", { side: SIDES[sideOf(state.focus)] }) });
    set(find("#hint"), { ariaPressed: `${state.hints}` });
    set(menu, { hidden: own });
    if (awaited) return; // The last answer stays up, so that nothing flickers.
    const className = advice?.fault ? "problem" : "";
    set(find("#why-text"), { textContent: sentence(advice, board, wanted), className });
    if (newAnswer(advice, state.language, state.theme)) {
      find("#why-table").replaceChildren(...(advice?.candidates ? [tableOf(advice, match, board)] : []));
      showDecidingRow();
    }
    findAll("#why-table button").forEach((button, index) => {
      set(button, { ariaPressed: `${index === state.candidate}` });
    });
  });
}
