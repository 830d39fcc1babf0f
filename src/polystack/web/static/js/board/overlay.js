// The words over a board: that its agent is being prepared, that it is paused, how its game ended, and the like.

import { find, set } from "../dom.js";
import { controllerName, judgesWords, number, t } from "../language/i18n.js";
import { personsSide, state } from "../store.js";

/** @typedef {{kind?: "wait" | "small" | "note" | "fault" | "won" | "count", heading?: string, detail?: string}} Words */

/** @param {string} controller */
function isBuiltIn(controller) {
  return state.hello?.agents.some(({ name, kind }) => name === controller && ["built_in", "effort"].includes(kind));
}

/** @param {number} side @param {Match} match @param {Frame} frame @returns {Words} */
function endingOf(side, match, frame) {
  const board = frame.boards[side];
  const score = t(`score.${match.score}`, { n: number(board[match.score]) });
  const isWinningGame = frame.result?.winner === side && frame.finishers?.[side].score === board[match.score];
  if (isWinningGame) return { kind: "won", heading: t("winner"), detail: score };
  return { kind: "note", heading: t(`end.${board.end}`), detail: board.end === "untended" ? "" : score };
}

/** @param {number} side @param {Match} match @param {Frame} frame @returns {Words} */
function wordsFor(side, match, frame) {
  const { status, end, fault, translations, controller } = frame.boards[side];
  if (state.draft?.board === side) return {};
  if (status === "loading") {
    const heading = t("loading", { name: controllerName(controller, match, side) });
    return { kind: "wait", heading, detail: t(isBuiltIn(controller) ? "loadingDetail" : "loadingOwn") };
  }
  if (status === "thinking") return { kind: "small", heading: t("thinking") };
  if (status === "waiting") return { kind: "note", heading: t("waiting"), detail: t("waitingDetail") };
  if (fault !== null) return { kind: "fault", heading: t(`end.${end}`), detail: judgesWords(fault, translations) };
  if (status === "over") return endingOf(side, match, frame);
  if (frame.countdown) return controller === "manual" ? { kind: "count", heading: number(frame.countdown) } : {};
  if (frame.started && frame.paused && controller === "manual") return { kind: "small", heading: t("paused") };
  if (frame.started || match.replay || state.draft || side !== (personsSide() ?? state.focus)) return {};
  const isTouched = matchMedia("(pointer: coarse)").matches;
  return { kind: "note", heading: t("ready"), detail: t(isTouched ? "readyTouch" : "readyDetail") };
}

/** @param {HTMLElement} overlay @param {number} side @param {Match} match @param {Frame} frame */
export function drawOverlay(overlay, side, match, frame) {
  const { kind = "", heading = "", detail = "" } = wordsFor(side, match, frame);
  set(overlay, { hidden: !kind });
  if (overlay.dataset.kind !== kind) overlay.dataset.kind = kind;
  set(find("b", HTMLElement, overlay), { textContent: heading });
  set(find("span", HTMLElement, overlay), { textContent: detail });
}
